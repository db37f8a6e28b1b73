#include "unittests/runtime/eager/foreign_tensor.h"
#include "unittests/runtime/eager/support.h"

namespace keen::test {
namespace {

using tensorflow::TFE_CallDLManagedTensorDeleter;
using tensorflow::TFE_HandleFromDLPack;
using tensorflow::TFE_HandleToDLPack;

TEST(DLPack, AnExportOutlivesItsHandleAndContext) {
  void* exported =
      TFE_HandleToDLPack(Context().Run("Neg", {Array({1, 2, 3, 4, 5, 6}, {2, 3})}), ExpectOk());
  const Managed& managed = *static_cast<Managed*>(exported);
  EXPECT_EQ(std::tuple(managed.device_type, managed.device_id, managed.lanes, managed.byte_offset),
            std::tuple(1, 0, 1, 0));
  EXPECT_THAT(Dims(managed.shape, managed.shape + managed.rank), ElementsAre(2, 3));
  EXPECT_THAT(Dims(managed.strides, managed.strides + managed.rank), ElementsAre(3, 1));
  EXPECT_EQ(static_cast<float*>(managed.data)[5], -6);
  const Counters counters;
  TFE_CallDLManagedTensorDeleter(exported);
  EXPECT_EQ(counters.live_bytes(), -24);
}

TEST(DLPack, WritingToAnExportChangesNoEarlierOp) {
  const Context context;
  const Handle x = Vector({1});
  const Handle before = context.Run("Neg", {x});
  auto* managed = static_cast<Managed*>(TFE_HandleToDLPack(x, ExpectOk()));
  const Handle after = context.Run("Neg", {x});
  *static_cast<float*>(managed->data) = 9;
  EXPECT_THAT(context.Run("AddV2", {before, after}).values(), ElementsAre(-2));
  TFE_CallDLManagedTensorDeleter(managed);
}

TEST(DLPack, EveryNumberTypeMakesTheRoundTrip) {
  const Context context;
  for (const auto& [dtype, code, bits] :
       std::vector<std::tuple<TF_DataType, int, int>>{{TF_BOOL, 6, 8},
                                                      {TF_INT8, 0, 8},
                                                      {TF_INT16, 0, 16},
                                                      {TF_INT32, 0, 32},
                                                      {TF_INT64, 0, 64},
                                                      {TF_UINT8, 1, 8},
                                                      {TF_UINT16, 1, 16},
                                                      {TF_UINT32, 1, 32},
                                                      {TF_UINT64, 1, 64},
                                                      {TF_HALF, 2, 16},
                                                      {TF_FLOAT, 2, 32},
                                                      {TF_DOUBLE, 2, 64},
                                                      {TF_BFLOAT16, 4, 16},
                                                      {TF_COMPLEX64, 5, 64},
                                                      {TF_COMPLEX128, 5, 128}}) {
    for (const Handle& x : {Scalar(1.0F), Vector({0, 1}), Array<float>({}, {2, 0})}) {
      auto* managed = static_cast<Managed*>(
          TFE_HandleToDLPack(Op(context, "Cast", {x}).Type("DstT", dtype).Run(), ExpectOk()));
      EXPECT_EQ(std::tuple(managed->code, managed->bits), std::tuple(code, bits));
      const Handle back(TFE_HandleFromDLPack(managed, ExpectOk(), context));
      EXPECT_EQ(back.dtype(), dtype);
      EXPECT_EQ(back.dims(), x.dims());
      EXPECT_EQ(Op(context, "Cast", {back}).Type("DstT", TF_FLOAT).Run().values(), x.values());
    }
  }
}

TEST(DLPack, ExportNeedsAValue) {
  const Context context;
  const ScopedExecutor executor(context);
  const Variable variable(context);
  for (const Handle& handle : {variable.handle(), DivideByZero(context).Run()}) {
    const Status status;
    EXPECT_EQ(TFE_HandleToDLPack(handle, status), nullptr);
    EXPECT_THAT(status,
                AllOf(IsInvalid(), Says(handle.dtype() == TF_RESOURCE ? "resource" : "Div")));
  }
}

TEST(DLPack, AnImportSharesEvenMisalignedMemory) {
  const Context context;
  for (const size_t misalignment : {0, 1}) {
    Foreign foreign{.memory{6, 2, misalignment}};
    Handle x = foreign.Import(context, ExpectOk());
    EXPECT_EQ(x.device(), Cpu(0));
    EXPECT_EQ(TFE_TensorHandleDevicePointer(x, ExpectOk()), foreign.memory.data());
    const Handle square = context.Run("Square", {x});
    foreign.memory.Fill(0);
    EXPECT_EQ(foreign.deletions, 0);
    x.reset();
    EXPECT_EQ(foreign.deletions, 1);
    EXPECT_THAT(square, IsFilled(4.0F, 6));
  }
}

TEST(DLPack, ARefusedImportStaysWithTheCaller) {
  const Context context;
  for (const auto spoil : std::vector<void (*)(Managed&)>{
           [](Managed& bad) { bad.strides[0] = 1; }, [](Managed& bad) { bad.byte_offset = 4; },
           [](Managed& bad) { bad.bits = 24; }, [](Managed& bad) { bad.code = 3; },
           [](Managed& bad) { bad.code = 200; }, [](Managed& bad) { bad.lanes = 4; },
           [](Managed& bad) { bad.device_type = 2; }, [](Managed& bad) { bad.rank = -1; },
           [](Managed& bad) { bad.rank = 300; }, [](Managed& bad) { bad.shape[0] = -2; },
           [](Managed& bad) { bad.shape[0] = INT64_MAX; },
           [](Managed& bad) { bad.shape = nullptr; }, [](Managed& bad) { bad.data = nullptr; }}) {
    Foreign foreign;
    spoil(foreign.managed);
    const Status status;
    EXPECT_EQ(foreign.Import(context, status), nullptr);
    EXPECT_THAT(status, IsInvalid());
    EXPECT_EQ(foreign.deletions, 0);
  }
  EXPECT_EQ(Foreign().Import(nullptr, nullptr), nullptr);
  EXPECT_EQ(TFE_HandleFromDLPack(nullptr, nullptr, context), nullptr);
}

}  // namespace
}  // namespace keen::test
