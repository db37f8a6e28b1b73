#include "unittests/ops/testing.h"

#include "absl/strings/str_join.h"
#include "lib/ir/interpreter/interpreter.h"

namespace keen::ops {

HostTensor MakeTensor(const TensorType& type, const std::vector<double>& numbers) {
  return {type, Unwrap(HostTensor::FromValues<double>(StoredType(type), numbers)).buffer};
}

std::vector<double> NumbersOf(const HostTensor& tensor) {
  const HostTensor stored{StoredType(tensor.type), tensor.buffer};
  std::vector<double> numbers(stored.type.element_count());
  for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = stored.At<double>(i);
  return numbers;
}

const OpRegistry& TensorOps() {
  static OpRegistry registry;
  if (registry.ops().empty()) DefineTensorOps(registry);
  return registry;
}

const OpDef& FindOp(absl::string_view name) { return *TensorOps().Find(name); }

AttrValues MakeAttrs(const OpDef& op, const NamedValues& values) {
  AttrValues attrs(op.attrs.size());
  for (const auto& [name, value] : values) attrs.at(op.FindAttr(name)) = value;
  return attrs;
}

std::vector<HostTensor> Evaluate(const Expansion& expansion,
                                 const std::vector<HostTensor>& operands) {
  std::vector<HostTensor> computed;
  const auto buffer_of = [&](Source source) {
    if (source.kind == Source::kOperand) return operands[source.index].buffer;
    return (source.kind == Source::kLiteral ? expansion.literals : computed)[source.index].buffer;
  };
  std::vector<Buffer*> inputs;
  inputs.reserve(expansion.inputs.size());
  for (Source source : expansion.inputs) inputs.push_back(buffer_of(source).get());
  computed = Unwrap(Interpret(expansion.program, inputs));
  std::vector<HostTensor> results;
  results.reserve(expansion.results.size());
  for (const Expansion::Result& result : expansion.results)
    results.push_back({result.type, buffer_of(result.source)});
  return results;
}

std::string Mnemonics(const Program& program) {
  return absl::StrJoin(program.instructions, " ", [](std::string* text, const Instruction& each) {
    text->append(InfoOf(each.opcode).mnemonic);
  });
}

}  // namespace keen::ops
