#include "lib/ops/gradient_program.h"

#include <numeric>

#include "lib/ops/builder/differentiate.h"
#include "lib/ops/builder/elementwise.h"
#include "lib/ops/builder/require.h"
#include "lib/ops/inline_expansion.h"

namespace keen {
namespace {

using ops::Value;

Program Derive(const Program& forward, DimSpan wanted) {
  ops::Builder builder;
  Program backward;
  const auto add_input = [&](const TensorType& type) {
    backward.inputs.push_back(type);
    return builder.Operand(backward.value_count() - 1, type);
  };
  std::vector<Value> values;
  values.reserve(forward.value_count());
  for (const TensorType& type : forward.inputs) values.push_back(add_input(type));
  for (const Instruction& instruction : forward.instructions) {
    std::vector<Value> operands;
    for (ValueId operand : instruction.operands) operands.push_back(values[operand]);
    values.push_back(builder.Emit(instruction, operands));
  }

  std::vector<ops::Seed> seeds;
  for (ValueId result : forward.results) {
    if (IsFloat(values[result].dtype()))
      seeds.push_back({values[result], add_input(values[result].type())});
  }
  std::vector<Value> sources;
  for (int64_t input : wanted) {
    ops::Require(IsFloat(values[input].dtype()), "argument ", input, " is ", values[input].type(),
                 "; expected floats");
    sources.push_back(values[input]);
  }
  std::vector<Value> results;
  for (const std::optional<Value>& gradient : Differentiate(seeds, sources)) {
    results.push_back(gradient.value_or(FullLike(sources[results.size()], 0)));
  }

  std::vector<ValueId> operands(backward.inputs.size());
  std::iota(operands.begin(), operands.end(), 0);
  backward.results = ops::Unwrap(InlineExpansion(builder.Finish(results), operands, backward));
  return backward;
}

}  // namespace

absl::StatusOr<Program> GradientProgram(const Program& forward, DimSpan wanted) {
  try {
    return Derive(forward, wanted);
  } catch (const ops::Failure& failure) {
    return failure.status;
  }
}

}  // namespace keen
