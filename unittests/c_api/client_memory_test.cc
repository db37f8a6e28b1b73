// Memory that a client holds, has lent or has been given.
#include "unittests/c_api/support/harness.h"
#include "unittests/c_api/support/loan.h"

namespace keen::test {
namespace {

class ClientMemory : public TierTest {
 protected:
  // Runs each kind of op on `x`, which holds ones, lets `overwrite` change it, and only then reads.
  void ExpectWriteUnseen(const Handle& x, const std::function<void()>& overwrite) const {
    const Variable assigned(context);
    const Variable updated(context);
    const Handle sum = context.Run("AddV2", {x, context.Run("Square", {x})});
    const Handle reshaped = context.Run("Reshape", {x, Vector<int>({1, -1})});
    const Handle negated = context.Run("Neg", {reshaped});
    assigned.Assign(x);
    updated.Assign(sum);
    updated.Add(x);
    overwrite();
    EXPECT_THAT(sum, IsFilled(2.0F, size));
    EXPECT_THAT(negated, IsFilled(-1.0F, size));
    EXPECT_THAT(assigned.Read(), IsFilled(1.0F, size));
    EXPECT_THAT(updated.Read(), IsFilled(3.0F, size));
  }

  Handle PendingOnes() const { return context.Run("Neg", {Repeat(-1.0F, size)}); }
  void Spoil(void* data) const { std::fill_n(static_cast<float*>(data), size, 100); }

  // Leaves the op as the only owner of `x`, so that its memory could be taken for the result.
  Handle NegateLastUse(Handle x) const {
    Op op(context, "Neg", {x});
    x.reset();
    return op.Run();
  }
};
KEEN_TEST_IN_BOTH_TIERS(ClientMemory, kSmall, kLarge);

TEST_P(ClientMemory, HeldTensorIsNotReadAfterExecute) {
  const Tensor held = Tensor::Of(std::vector(size, 1.0F), {size});
  ExpectWriteUnseen(Handle(held), [&] { Spoil(held.data()); });
}

TEST_P(ClientMemory, LentTensorIsNotReadAfterExecute) {
  Loan loan(size, 1);
  ExpectWriteUnseen(Handle(loan.AsTensor()), [&] { loan.Fill(100); });
}

TEST_P(ClientMemory, DeviceMemoryOfAnyAlignmentIsNotReadAfterExecute) {
  for (size_t misalignment : {0, 1, 4}) {
    Loan loan(size, 1, misalignment);
    const Handle x = loan.AsHandle(context, ExpectOk());
    EXPECT_THAT(Op(context, "CheckNumerics", {x}).String("message", "").Try(), IsOk());
    ExpectWriteUnseen(x, [&] { loan.Fill(100); });
  }
}

TEST_P(ClientMemory, ResolvedTensorIsNotReadAfterExecute) {
  const Handle x = PendingOnes();
  const Tensor resolved = x.Resolve();
  ExpectWriteUnseen(x, [&] { Spoil(resolved.data()); });
}

TEST_P(ClientMemory, DevicePointerIsNotReadAfterExecute) {
  const Handle x = PendingOnes();
  void* data = TFE_TensorHandleDevicePointer(x, ExpectOk());
  ExpectWriteUnseen(x, [&] { Spoil(data); });
}

TEST_P(ClientMemory, ResolvingAnInputDetachesItsPendingReadersOnEveryThread) {
  const Handle x = Repeat(1.0F, size);
  const Handle here = context.Run("Neg", {x});
  Handle elsewhere;
  InThreads(1, [&](int) { elsewhere = context.Run("AddV2", {x, x}); });
  Spoil(x.Resolve().data());
  EXPECT_THAT(here, IsFilled(-1.0F, size));
  EXPECT_THAT(elsewhere, IsFilled(2.0F, size));
}

TEST_P(ClientMemory, EachOpSeesTheMemoryAsItWasThen) {
  Loan loan(size, 0);
  const Handle x = loan.AsHandle(context, ExpectOk());
  Handle sum = Scalar(0.0F);
  for (float value : {1, 10, 100}) {
    loan.Fill(value);
    sum = context.Run("AddV2", {sum, x});
  }
  EXPECT_THAT(sum, IsFilled(111.0F, size));
}

TEST_P(ClientMemory, WritingToAShapeDoesNotChangeTheNextOne) {
  const Handle x = PendingOnes();
  *context.Run("Shape", {x}).Resolve().data<int>() = -1;
  EXPECT_THAT(context.Run("Shape", {x}).values<int>(), ElementsAre(size));
}

TEST_P(ClientMemory, IsNeverTakenForAResult) {
  const Tensor held = Tensor::Of(std::vector(size, 1.0F), {size});
  EXPECT_THAT(NegateLastUse(Handle(held)), IsFilled(-1.0F, size));
  EXPECT_THAT(held, IsFilled(1.0F, size));

  Loan loan(size, 1);
  EXPECT_THAT(NegateLastUse(loan.AsHandle(context, ExpectOk())), IsFilled(-1.0F, size));
  EXPECT_THAT(loan, IsFilled(1.0F, size));
  EXPECT_THAT(loan.releases(), OnceOnThisThread());

  const Variable variable(context);
  variable.Assign(PendingOnes());
  const Tensor resolved = variable.Read().Resolve();
  variable.Add(PendingOnes());
  EXPECT_THAT(variable.Read(), IsFilled(2.0F, size));
  EXPECT_THAT(resolved, IsFilled(1.0F, size));
}

TEST_P(ClientMemory, AnyAliasKeepsAValueFromBeingOverwritten) {
  const std::function<Handle(const Handle&)> ways_to_alias[] = {
      [&](const Handle& x) { return context.Run("Identity", {x}); },
      [&](const Handle& x) { return context.Run("ExpandDims", {x, Scalar(0)}); },
      [&](const Handle& x) { return Handle(x.Resolve()); },
      [&](const Handle& x) { return Handle(TFE_TensorHandleCopySharingTensor(x, ExpectOk())); },
      [&](const Handle& x) {
        return Handle(TFE_TensorHandleCopyToDevice(x, context, "CPU:0", ExpectOk()));
      },
  };
  for (const auto& alias_of : ways_to_alias) {
    Handle x = Repeat(1.0F, size);
    const Handle alias = alias_of(x);
    EXPECT_THAT(NegateLastUse(std::move(x)), IsFilled(-1.0F, size));
    EXPECT_THAT(alias, IsFilled(1.0F, size));
  }
}

TEST_P(ClientMemory, DeallocatorRunsInTheCallThatDropsTheLastHandle) {
  const ScopedOption threads("KEEN_NUM_THREADS", "4");
  Loan loan(size, 1);
  const Variable variable(context);
  Handle x(loan.AsTensor());
  Handle unread;
  InThreads(1, [&](int) {
    unread = context.Run("Tanh", {x});
    variable.Assign(x);
  });
  EXPECT_THAT(loan.releases(), IsEmpty());
  x.reset();
  EXPECT_THAT(loan.releases(), OnceOnThisThread());
}

TEST_P(ClientMemory, DeallocatorMayCallTheLibrary) {
  Handle made;
  std::function<void()> callback = [&] { made = Handle(PendingOnes().Resolve()); };
  const auto release = [](void*, size_t, void* call) {
    (*static_cast<std::function<void()>*>(call))();
  };
  Loan loan(size, 1);
  NegateLastUse(Handle(
      Tensor(TF_NewTensor(TF_FLOAT, &size, 1, loan.data(), loan.bytes(), release, &callback))));
  EXPECT_THAT(made, IsFilled(1.0F, size));
}

}  // namespace
}  // namespace keen::test
