#include "lib/graph/folding.h"

#include <algorithm>

#include "lib/ir/interpreter/interpreter.h"

namespace keen::graph {
namespace {

// Bound the time of a fold, such as a matmul's, which its sizes alone do not.
constexpr double kNanosecondsPerElement = 100;
constexpr double kSpareNanoseconds = 1e6;

// Whether each element of a result is a fixed element of an input, or a constant.
bool OnlyMovesElements(const Program& program) {
  return std::ranges::all_of(program.instructions, [](const Instruction& instruction) {
    switch (instruction.opcode) {
      case Opcode::kConstant:
      case Opcode::kConvert:
      case Opcode::kBroadcast:
      case Opcode::kReshape:
      case Opcode::kTranspose:
      case Opcode::kSlice:
      case Opcode::kDynamicSlice:
      case Opcode::kGather:  // Its indices have a ValueCheck, so they are known.
      case Opcode::kPad:
      case Opcode::kConcatenate:
        return true;
      default:
        return false;
    }
  });
}

bool IsAffordable(const Program& program, int64_t max_elements) {
  for (ValueId value = 0; value < program.value_count(); ++value) {
    if (program.TypeOf(value).element_count() > max_elements) return false;
  }
  return InterpretationCost(program) <=
         kSpareNanoseconds + kNanosecondsPerElement * static_cast<double>(max_elements);
}

absl::StatusOr<std::vector<HostTensor>> Run(const Expansion& expansion,
                                            absl::Span<const ValueInfo> inputs, int64_t filler) {
  std::vector<HostTensor> arguments;
  std::vector<Buffer*> buffers;
  for (const Source& source : expansion.inputs) {
    if (source.kind == Source::kLiteral) {
      arguments.push_back(expansion.literals[source.index]);
    } else if (const ValueInfo& input = inputs[source.index]; input.value && input.is_constant()) {
      arguments.push_back(*input.value);
    } else {
      KEEN_ASSIGN_OR_RETURN(arguments.emplace_back(), Complete(input, filler));
    }
    buffers.push_back(arguments.back().buffer.get());
  }
  return Interpret(expansion.program, buffers);
}

// One for each of the program's results, or none.
std::vector<ValueInfo> Compute(const Expansion& expansion, absl::Span<const ValueInfo> inputs,
                               int64_t max_elements) {
  bool is_partial = false;
  for (const Source& source : expansion.inputs) {
    if (source.kind == Source::kLiteral || inputs[source.index].is_constant()) continue;
    if (!CouldBeSizes(inputs[source.index].dtype, inputs[source.index].shape)) return {};
    is_partial = true;
  }
  if (is_partial && !OnlyMovesElements(expansion.program)) return {};
  if (expansion.program.results.empty() || !IsAffordable(expansion.program, max_elements))
    return {};

  // The elements that change with the filler are those that come from unknown ones.
  const auto first = Run(expansion, inputs, 0);
  const auto second = is_partial ? Run(expansion, inputs, 1) : first;
  if (!first.ok() || !second.ok()) return {};
  std::vector<ValueInfo> results;
  for (size_t i = 0; i < first->size(); ++i) {
    ValueInfo& result = results.emplace_back(ValueInfo::Of((*first)[i]));
    if (is_partial && !CouldBeSizes(result.dtype, result.shape)) result.value.reset();
    if (is_partial) KeepCommonElements(result, (*second)[i]);
  }
  return results;
}

}  // namespace

std::vector<ValueInfo> Fold(const Expansion& expansion, absl::Span<const ValueInfo> inputs,
                            int64_t max_elements) {
  const bool passes_checks = std::ranges::all_of(expansion.checks, [&](const ValueCheck& check) {
    const ValueInfo& input = inputs[check.operand];
    return input.value && input.is_constant() && check.test(*input.value).ok();
  });
  std::vector<ValueInfo> computed;
  if (passes_checks) computed = Compute(expansion, inputs, max_elements);

  std::vector<ValueInfo> outputs;
  for (const Expansion::Result& result : expansion.results) {
    const TensorType& type = result.type;
    const Source source = result.source;
    ValueInfo origin;
    if (source.kind == Source::kOperand) origin = inputs[source.index];
    if (source.kind == Source::kLiteral) origin.value = expansion.literals[source.index];
    if (source.kind == Source::kComputed && !computed.empty()) origin = computed[source.index];
    ValueInfo& output = outputs.emplace_back(ValueInfo{type.dtype, {true, type.shape}});
    if (!passes_checks || !origin.value) continue;
    if (!origin.is_constant() && origin.dtype != type.dtype) continue;
    output.value = HostTensor{type, origin.value->buffer};
    output.unknown_elements = std::move(origin.unknown_elements);
  }
  return outputs;
}

absl::StatusOr<HostTensor> Complete(const ValueInfo& info, int64_t filler) {
  Dims elements(ElementCount(info.shape.sizes), filler);
  for (int64_t i = 0; info.value && i < elements.size(); ++i) {
    if (info.IsElementKnown(i)) elements[i] = info.value->At<int64_t>(i);
  }
  return HostTensor::FromValues<int64_t>({info.dtype, info.shape.sizes}, elements);
}

void KeepCommonElements(ValueInfo& info, const HostTensor& other) {
  if (!info.value) return;
  const int64_t count = other.type.element_count();
  for (int64_t i = 0; i < count; ++i) {
    if (info.value->At<int64_t>(i) == other.At<int64_t>(i)) continue;
    info.unknown_elements.resize(count);
    info.unknown_elements[i] = true;
  }
  if (count == 0 || std::ranges::count(info.unknown_elements, true) < count) return;
  info.value.reset();
  info.unknown_elements.clear();
}

bool CouldBeSizes(DType dtype, const PartialShape& shape) {
  return kIndexTypes.Contains(dtype) && IsStatic(shape) && ElementCount(shape.sizes) <= kMaxRank;
}

}  // namespace keen::graph
