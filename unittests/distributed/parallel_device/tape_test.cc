#include "keen/tape.h"

#include "unittests/distributed/parallel_device/support.h"

namespace keen::test {
namespace {

struct Tape : Owned<KEEN_Tape, KEEN_DeleteTape> {
  Tape(TFE_Context* context, const Handles& watched)
      : Owned(KEEN_NewTape(context, /*persistent=*/true, ExpectOk())) {
    for (const Handle& value : watched) KEEN_TapeWatch(*this, value, ExpectOk());
  }

  Handle Gradient(TFE_TensorHandle* target, TFE_TensorHandle* source,
                  TFE_TensorHandle* seed = nullptr, TF_Status* status = ExpectOk()) const {
    TFE_TensorHandle* gradient = nullptr;
    KEEN_TapeGradient(*this, &target, 1, &seed, &source, 1, &gradient, status);
    return Handle(gradient);
  }
};

using ParallelTape = ParallelTest;
KEEN_TEST_WITH_BOTH_CALLERS(ParallelTape);

TEST_P(ParallelTape, SeedsAndSumsOnEachReplica) {
  const Tape tape(context, {x});
  const Handle y = parallel.Run("AddV2", {parallel.Run("Mul", {x, x}), x});
  EXPECT_THAT(parallel.Values(tape.Gradient(y, x)), ElementsAre(5, 7));
  EXPECT_THAT(parallel.Values(tape.Gradient(y, x, Pair(1, 10))), ElementsAre(5, 70));
  EXPECT_THAT(parallel.Values(tape.Gradient(y, x, Scalar(2.0F))), ElementsAre(10, 14));
  const Status status;
  tape.Gradient(y, x, parallel.Pack({Scalar(1.0F), Vector({1, 2})}), status);
  EXPECT_THAT(status, AllOf(IsInvalid(), Says(Cpu(1))));
}

TEST_P(ParallelTape, FollowsComponentsOfDifferentShapes) {
  const Handle ragged = parallel.Pack({Vector({1, 2}), Vector({3})});
  const Tape tape(context, {ragged});
  const Handle mean =
      parallel.Run("Mean", {parallel.Run("Square", {ragged}), parallel.Repeat(Scalar(0))});
  EXPECT_THAT(parallel.Values(tape.Gradient(mean, ragged)), ElementsAre(1, 2, 6));
}

TEST_P(ParallelTape, PassesThroughPackingAndUnpacking) {
  const Handle a = Scalar(2.0F);
  const Handle b = Scalar(3.0F);
  const Tape tape(context, {a, b});
  const Handle packed = parallel.Pack({a, b});
  const Handles squares = parallel.Unpack(parallel.Run("Square", {packed}));
  const Handle product = context.Run("Mul", squares);
  EXPECT_THAT(tape.Gradient(product, a).values(), ElementsAre(36));
  EXPECT_THAT(tape.Gradient(product, b).values(), ElementsAre(24));
  EXPECT_THAT(parallel.Values(tape.Gradient(squares[1], packed)), ElementsAre(0, 6));
  EXPECT_THAT(parallel.Values(tape.Gradient(parallel.Unpack(packed)[0], packed)),
              ElementsAre(1, 0));
}

TEST_P(ParallelTape, SumsOverTheReplicasOfARepeatedValue) {
  const Parallel outer(context, {parallel.name, Cpu(2)}, 1);
  const Handle weight = Scalar(5.0F);
  const Tape tape(context, {weight});
  const Handle y = outer.Run("Mul", {outer.Repeat(weight), outer.Pack({x, Scalar(4.0F)})});
  EXPECT_THAT(tape.Gradient(y, weight).values(), ElementsAre(9));
}

TEST_P(ParallelTape, DifferentiatesVariables) {
  const Variable first(context, Variable::kAnonymous, Cpu(0));
  const Variable second(context, Variable::kAnonymous, Cpu(1));
  first.Assign(Scalar(4.0F));
  second.Assign(Scalar(5.0F));
  const Tape tape(context, {first.handle(), second.handle()});
  const auto square = [&](const Handle& variable) {
    return parallel.Run(
        "Square", {parallel.Placed("ReadVariableOp", {variable}).Type("dtype", TF_FLOAT).Run()});
  };
  const Handle both = parallel.Pack({first.handle(), second.handle()});
  const Handle y = square(both);
  EXPECT_THAT(parallel.Values(tape.Gradient(y, both)), ElementsAre(8, 10));
  EXPECT_THAT(tape.Gradient(y, first.handle()).values(), ElementsAre(8));
  EXPECT_THAT(tape.Gradient(y, second.handle()).values(), ElementsAre(10));
  EXPECT_THAT(tape.Gradient(square(parallel.Repeat(first.handle())), first.handle()).values(),
              ElementsAre(16));
}

TEST_P(ParallelTape, DifferentiatesFunctionsAndGradients) {
  Add(Unary("Squared", "Square"));
  const Tape outer(context, {x});
  const Tape inner(context, {x});
  const Handle slope = inner.Gradient(parallel.Run("Mul", {parallel.Run("Squared", {x}), x}), x);
  EXPECT_THAT(parallel.Values(slope), ElementsAre(12, 27));
  EXPECT_THAT(parallel.Values(outer.Gradient(slope, x)), ElementsAre(12, 18));
}

}  // namespace
}  // namespace keen::test
