#include "tools/keen-bench/partition_time.h"

#include "lib/compiler/partition.h"
#include "lib/ops/builder/differentiate.h"
#include "lib/ops/op_context.h"
#include "lib/runtime/mesh/stages.h"

namespace keen::bench {

std::function<void()> Partitioning(int64_t devices) {
  ops::Builder builder;
  ops::Value x = builder.Operand(0, {DType::kF32, {8192, 256}});
  std::vector<ops::Value> weights;
  for (int layer = 1; layer <= 12; ++layer)
    x = Tanh(MatMul(x, weights.emplace_back(builder.Operand(layer, {DType::kF32, {256, 256}}))));
  const auto gradients = ops::Differentiate({ops::Seed{x, x}}, weights);
  for (size_t i = 0; i < weights.size(); ++i)
    weights[i] = weights[i] - 0.1 * gradients[i].value_or(weights[i]);

  return [program = builder.Finish(weights).program, mesh = Mesh{{"data"}, {devices}}] {
    sharding::SplitIntoStages(mesh, Partition(program, mesh, {Sharding{0}}).value().local);
  };
}

}  // namespace keen::bench
