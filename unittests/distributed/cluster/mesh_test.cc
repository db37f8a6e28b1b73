// Sharded tensors on a mesh whose devices are in two tasks.
#include <random>

#include "keen/sharding.h"
#include "unittests/distributed/cluster/support.h"

namespace keen::test {
namespace {

using Splits = std::array<const char*, 2>;

class MeshTest : public testing::Test {
 protected:
  MeshTest() {
    for (const int i : {0, 1}) cluster.EnableCollectives(contexts.emplace_back(3), i);
  }

  // 2x2. By default, two devices of each task.
  const KEEN_Mesh* MeshOf(int task, const Names& devices = {}) const {
    std::vector<const char*> names(devices.size());
    std::ranges::transform(devices, names.begin(), &std::string::c_str);
    return KEEN_GetMesh(contexts[task], 2, Splits{"x", "y"}.data(), Dims{2, 2}.data(),
                        names.empty() ? nullptr : names.data(), ExpectOk());
  }
  Handle Shard(int task, const KEEN_Mesh* mesh, const Handle& value, Splits splits) const {
    return Handle(KEEN_Shard(contexts[task], value, mesh, splits.data(), 2, ExpectOk()));
  }

  Cluster cluster{2};
  std::vector<Context> contexts;
};

TEST_F(MeshTest, RandomShardingsGiveTheUnshardedResult) {
  const std::vector<Splits> choices = {{"", ""},   {"x", ""},  {"", "x"},   {"y", ""},
                                       {"x", "y"}, {"y", "x"}, {"x,y", ""}, {"", "x,y"}};
  const Names lopsided = {cluster.Device(1), cluster.Device(0, 2), cluster.Device(0),
                          cluster.Device(0, 1)};
  InThreads(2, [&](int task) {
    const Context& context = contexts[task];
    // NOLINTNEXTLINE(bugprone-random-generator-seed): both tasks must draw the same.
    std::mt19937 random(7);
    for (int round = 0; round < 40; ++round) {
      const KEEN_Mesh* mesh = MeshOf(task, round % 2 == 0 ? Names() : lopsided);
      const int64_t size = 1 + random() % 7;
      std::vector<float> values(size * size);
      std::ranges::generate(values, [&] { return static_cast<float>(random() % 5); });
      const auto program = [&](const Handle& a, const Handle& b) {
        const Handle product = context.Run("MatMul", {a, b});
        return context.Run("Sub", {product, context.Run("Max", {product, Scalar(0)})}).values();
      };
      const Handle x = Array(values, {size, size});
      const std::vector<float> expected = program(x, x);
      const Handle a = Shard(task, mesh, x, choices[random() % choices.size()]);
      const Handle b = Shard(task, mesh, x, choices[random() % choices.size()]);
      EXPECT_EQ(program(a, b), expected) << "round " << round;
    }
  });
}

TEST_F(MeshTest, ATaskHoldsOnlyItsOwnShards) {
  const Handle x = Shard(1, MeshOf(1), Array<float>({1, 2, 3, 4}, {2, 2}), {"x", "y"});
  const Owned<KEEN_Shards, KEEN_DeleteShards> shards(KEEN_GetShards(x, ExpectOk()));
  EXPECT_THAT(Handle(KEEN_ShardsGet(shards, 3, ExpectOk())).values(), ElementsAre(4));
  const Status status;
  KEEN_ShardsGet(shards, 0, status);
  EXPECT_THAT(status, Fails(TF_INVALID_ARGUMENT, "another task's"));
}

TEST_F(MeshTest, TasksThatRunDifferentProgramsAreTold) {
  InThreads(2, [&](int task) {
    const Handle x = Shard(task, MeshOf(task), Array<float>({1, 2, 3, 4}, {2, 2}), {"x", ""});
    const Handle total =
        contexts[task].Run("Sum", {contexts[task].Run(task == 0 ? "Neg" : "Exp", {x}), Scalar(0)});
    EXPECT_THAT(TryResolve(total), Fails(TF_INVALID_ARGUMENT, "members disagree"));
  });
}

}  // namespace
}  // namespace keen::test
