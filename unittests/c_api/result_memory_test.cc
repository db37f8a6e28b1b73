// A client may write to the memory of a result. No other tensor may change then.
#include "tensorflow/c/eager/dlpack.h"
#include "unittests/c_api/support/harness.h"

namespace keen::test {
namespace {

class ResultMemory : public TierTest {
 protected:
  using Maker = std::function<Handle(const Handle&)>;
  using Access = std::function<void(const Handle&, const std::function<void(void*)>&)>;

  Handle Ones() const {
    return context.Run("Neg", {Array(std::vector(size, -1.0F), {1, size, 1, 1})});
  }

  // Each gives what its input holds.
  std::vector<Maker> Copiers() const {
    return {
        [this](const Handle& x) { return context.Run("Snapshot", {x}); },
        [this](const Handle& x) { return context.Run("Identity", {x}); },
        [this](const Handle& x) { return context.Run("Reshape", {x, Vector<int>({-1})}); },
        [this](const Handle& x) { return context.Run("ReverseV2", {x, Vector<int>({})}); },
        [this](const Handle& x) {
          return context.Run("ResizeBilinear", {x, Vector<int>({static_cast<int>(size), 1})});
        },
        [this](const Handle& x) {
          Op concat(context, "ConcatV2");
          return concat.InputList({x, Array<float>({}, {1, 0, 1, 1})}).Input(Scalar(1)).Run();
        },
        [this](const Handle& x) {
          return Op(context, "CheckNumerics", {x}).String("message", "").Run();
        },
        [this](const Handle& x) { return Op(context, "IdentityN").InputList({x}).Run(); },
        [this](const Handle& x) {
          return Handle(TFE_TensorHandleCopyToDevice(x, context, "CPU:0", ExpectOk()));
        },
    };
  }

  // Each way for a client to get at a handle's memory.
  static std::vector<Access> Accesses() {
    return {
        [](const Handle& x, const auto& use) { use(x.Resolve().data()); },
        [](const Handle& x, const auto& use) { use(TFE_TensorHandleDevicePointer(x, ExpectOk())); },
        [](const Handle& x, const auto& use) {
          void* managed = tensorflow::TFE_HandleToDLPack(x, ExpectOk());
          use(*static_cast<void**>(managed));
          tensorflow::TFE_CallDLManagedTensorDeleter(managed);
        },
    };
  }

  const std::function<void(void*)> spoil = [this](void* data) {
    std::fill_n(static_cast<float*>(data), size, 100);
  };
};
KEEN_TEST_IN_BOTH_TIERS(ResultMemory, kSmall, kLarge);

TEST_P(ResultMemory, WritingToAResultLeavesItsSourceAloneAndViceVersa) {
  for (const Access& access : Accesses()) {
    for (const Maker& copy : Copiers()) {
      const Handle source = Ones();
      const Handle result = copy(source);
      access(copy(source), spoil);
      EXPECT_THAT(source, IsFilled(1.0F, size));
      access(source, spoil);
      EXPECT_THAT(result, IsFilled(1.0F, size));
    }
  }
}

TEST_P(ResultMemory, WritingToAResultLeavesTheClientsOwnTensorAlone) {
  for (const Access& access : Accesses()) {
    for (const Maker& copy : Copiers()) {
      const Tensor held = Tensor::Of(std::vector(size, 1.0F), {1, size, 1, 1});
      access(copy(Handle(held)), spoil);
      EXPECT_THAT(held, IsFilled(1.0F, size));
    }
  }
}

TEST_P(ResultMemory, WritingToAResultLeavesAVariableAlone) {
  const Variable variable(context);
  variable.Assign(Ones());
  for (const Access& access : Accesses()) {
    access(variable.Read(), spoil);
    for (const Maker& copy : Copiers()) access(copy(variable.Read()), spoil);
    EXPECT_THAT(variable.Read(), IsFilled(1.0F, size));
  }
}

TEST_P(ResultMemory, AResultThatNothingSharesIsNotCopied) {
  for (const Mode mode : {kSync, kAsync}) {
    const Context own(1, mode);
    for (const Access& access : Accesses()) {
      const Handle result = own.Run("Snapshot", {own.Run("Neg", {Repeat(1.0F, size)})});
      TFE_ContextAsyncWait(own, ExpectOk());
      const Counters counters;
      access(result, [&](void* /*data*/) { EXPECT_EQ(counters.live_bytes(), 0); });
    }
  }
}

TEST_P(ResultMemory, TheDevicePointerOfASharedResultStaysTheSame) {
  Handle source = Ones();
  const Handle result = context.Run("Snapshot", {source});
  const void* address = TFE_TensorHandleDevicePointer(result, ExpectOk());
  source.reset();
  EXPECT_EQ(TFE_TensorHandleDevicePointer(result, ExpectOk()), address);
}

}  // namespace
}  // namespace keen::test
