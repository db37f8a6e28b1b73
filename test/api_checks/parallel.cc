#include "unittests/runtime/eager/parallel.h"

#include "test/api_checks/support.h"

namespace keen::test {
namespace {

Handle TwoAndThree(const Parallel& parallel) { return parallel.Pack({Scalar(2.0F), Scalar(3.0F)}); }

Handle Flags(const Parallel& parallel, uint8_t first, uint8_t second) {
  return parallel.Pack({Scalar(first), Scalar(second)});
}

TEST(Parallel, PacksComputesAndUnpacks) {
  Context context(2);
  Parallel parallel(context);
  Handle x = TwoAndThree(parallel);
  Handle y = parallel.Run("Mul", {x, x});
  EXPECT_EQ(y.device(), parallel.name);
  EXPECT_THAT(y.dims(), IsEmpty());
  EXPECT_THAT(parallel.Values(y), ElementsAre(4, 9));
  Handles parts = parallel.Unpack(y);
  EXPECT_EQ(parts[0].device(), Cpu(0));
  EXPECT_EQ(parts[1].device(), Cpu(1));
}

TEST(Parallel, PlainTensorsDoNotCrossByThemselves) {
  Context context(2);
  Parallel parallel(context);
  Handle x = TwoAndThree(parallel);
  EXPECT_THAT(TryCopy(context, Scalar(1.0F), parallel.name), HasCode(TF_UNIMPLEMENTED));
  EXPECT_THAT(TryCopy(context, x, Cpu(0)), HasCode(TF_UNIMPLEMENTED));
  EXPECT_THAT(TryResolve(x), HasCode(TF_UNIMPLEMENTED));
  EXPECT_THAT(context.Try("Neg", {x}), HasCode(TF_INTERNAL));  // not placed
  EXPECT_THAT(parallel.Placed("Mul", {x, Scalar(2.0F)}).Try(), IsInvalid());
  EXPECT_THAT(parallel.Values(parallel.Repeat(Scalar(5.0F))), ElementsAre(5, 5));
}

TEST(Parallel, WrongPackingIsRefused) {
  Context context(2);
  Parallel parallel(context);
  Handle x = TwoAndThree(parallel);
  EXPECT_THAT(parallel.Packing({Scalar(1.0F)}).Try(), IsInvalid());
  EXPECT_THAT(parallel.Packing({x, x}).Try(), IsInvalid());
  EXPECT_THAT(parallel.Unpacking(x, 3).Try(3), IsInvalid());
  EXPECT_THAT(parallel.Unpacking(Scalar(1.0F), 2).Try(2), IsInvalid());
  EXPECT_THAT(parallel.Packing({Scalar(1.0F), Scalar(1)}).Try(), HasCode(TF_INTERNAL));
}

TEST(Parallel, ComponentsMayDifferInShape) {
  Context context(2);
  Parallel parallel(context);
  Handle x = parallel.Run("Neg", {parallel.Pack({Array({1, 2}, {1, 2}), Array({3}, {1, 1})})});
  EXPECT_THAT(x.dims(), ElementsAre(1, -1));
  EXPECT_THAT(parallel.Values(x), ElementsAre(-1, -2, -3));
  Status status;
  TFE_TensorHandleNumElements(x, status);
  EXPECT_THAT(status, IsInvalid());
  TFE_TensorHandleNumDims(parallel.Pack({Scalar(1.0F), Vector({1})}), status);
  EXPECT_THAT(status, HasCode(TF_UNIMPLEMENTED));
}

TEST(Parallel, CollectivesDoNotDeadlock) {
  for (Mode mode : {kSync, kAsync}) {
    Context context(2, mode);
    AddFunctions(context, {"guarded_reduce"});
    Parallel parallel(context);
    Handle sum = parallel.Run("GuardedReduce", {Flags(parallel, 1, 1), TwoAndThree(parallel)});
    EXPECT_THAT(parallel.Values(sum), ElementsAre(5, 5));
  }
}

TEST(Parallel, OneFailureCancelsTheOtherReplicas) {
  Context context(2);
  AddFunctions(context, {"guarded_reduce"});
  Parallel parallel(context);
  Handle x = TwoAndThree(parallel);
  EXPECT_THAT(parallel.Placed("GuardedReduce", {Flags(parallel, 1, 0), x}).Try(), IsInvalid());
  EXPECT_THAT(parallel.Values(parallel.Run("Neg", {x})), ElementsAre(-2, -3));
}

TEST(Parallel, DevicesNest) {
  Context context(3);
  Parallel inner(context);
  Parallel outer(context, {inner.name, Cpu(2)}, 1);
  Handles parts =
      outer.Unpack(outer.Run("Square", {outer.Pack({TwoAndThree(inner), Scalar(4.0F)})}));
  EXPECT_EQ(parts[0].device(), inner.name);
  EXPECT_THAT(inner.Values(parts[0]), ElementsAre(4, 9));
  EXPECT_THAT(parts[1].values(), ElementsAre(16));
}

}  // namespace
}  // namespace keen::test
