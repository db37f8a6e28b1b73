#include "lib/ops/inline_expansion.h"

#include <cstring>

#include "lib/ops/builder/complex.h"

namespace keen {
namespace {

absl::StatusOr<TensorType> TypeInProgram(const TensorType& type) {
  TensorType stored = ops::StoredType(type);
  KEEN_RETURN_IF_ERROR(CheckType(stored));
  if (kMachineTypes.Contains(stored.dtype)) return stored;
  return Error(absl::StatusCode::kUnimplemented, "the keen dialect has no ", Name(type.dtype),
               " tensors");
}

}  // namespace

ValueId Reshaped(ValueId value, const TensorType& type, Program& program) {
  return program.TypeOf(value) == type ? value
                                       : program.Append({{Opcode::kReshape, type}, {value}});
}

absl::StatusOr<ValueId> AppendConstant(const HostTensor& tensor, Program& program) {
  KEEN_ASSIGN_OR_RETURN(const TensorType type, TypeInProgram(tensor.type));
  const int64_t count = type.element_count();
  if (count == 0) return program.Append({{Opcode::kEmpty, type}});
  const auto bits_at = [&, width = ByteWidth(type.dtype)](int64_t index) {
    uint64_t bits = 0;
    std::memcpy(&bits, tensor.data() + index * width, width);
    return type.dtype == DType::kBool && bits != 0 ? 1 : bits;
  };
  Instruction runs{{Opcode::kConcatenate, {type.dtype, {count}}, {0}}};
  for (int64_t start = 0, end = 0; start < count; start = end) {
    const uint64_t bits = bits_at(start);
    while (end < count && bits_at(end) == bits) ++end;
    if (end - start == count)
      return program.Append({{.opcode = Opcode::kConstant, .type = type, .bits = bits}});
    if (runs.operands.size() == kMaxConstantRuns) {
      return Error(absl::StatusCode::kResourceExhausted, "a constant of ", ToString(tensor.type),
                   " has more than ", kMaxConstantRuns,
                   " runs of equal elements; make it an argument");
    }
    runs.operands.push_back(program.Append(
        {{.opcode = Opcode::kConstant, .type = {type.dtype, {end - start}}, .bits = bits}}));
  }
  return Reshaped(program.Append(std::move(runs)), type, program);
}

absl::StatusOr<std::vector<ValueId>> InlineExpansion(const Expansion& expansion,
                                                     absl::Span<const ValueId> operands,
                                                     Program& program) {
  std::vector<ValueId> computed;
  const auto value_of = [&](Source source) -> absl::StatusOr<ValueId> {
    if (source.kind == Source::kLiteral)
      return AppendConstant(expansion.literals[source.index], program);
    return source.kind == Source::kOperand ? operands[source.index] : computed[source.index];
  };
  for (ValueId value = 0; value < expansion.program.value_count(); ++value) {
    KEEN_RETURN_IF_ERROR(TypeInProgram(expansion.program.TypeOf(value)).status());
  }
  std::vector<ValueId> arguments;
  for (Source source : expansion.inputs) {
    KEEN_ASSIGN_OR_RETURN(arguments.emplace_back(), value_of(source));
  }
  computed = program.AppendCall(expansion.program, arguments);

  std::vector<ValueId> results;
  for (const Expansion::Result& result : expansion.results) {
    KEEN_ASSIGN_OR_RETURN(const TensorType type, TypeInProgram(result.type));
    KEEN_ASSIGN_OR_RETURN(const ValueId value, value_of(result.source));
    results.push_back(Reshaped(value, type, program));
  }
  return results;
}

}  // namespace keen
