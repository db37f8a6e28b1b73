// Null for each pointer argument of each exported function.
#include "unittests/c_api/support/harness.h"
#include "unittests/c_api/support/null_arguments.h"

namespace keen::test {
namespace {

class Null : public testing::Test {
 protected:
  const Context context;
  const Tensor tensor = Tensor::Of<float>({1}, {1});
  const Handle handle{tensor};
  Op op{context, "Squeeze", {handle}};
  const int64_t size = 1;
  const int64_t* dims = &size;
  const int rank = 1;
};

TEST_F(Null, IsRefusedByContextCalls) {
  const Owned<TFE_ContextOptions, TFE_DeleteContextOptions> options(TFE_NewContextOptions());
  const Owned<TF_DeviceList, TF_DeleteDeviceList> list(TFE_ContextListDevices(context, nullptr));
  EXPECT_NULL_REFUSED(TFE_ContextOptionsSetConfig, options, "\x38\x01", 2);
  EXPECT_NULL_REFUSED(TFE_NewContext, options);
  EXPECT_NULL_REFUSED(TFE_ContextAsyncWait, context);
  EXPECT_NULL_REFUSED(TFE_ContextListDevices, context);
  EXPECT_NULL_REFUSED(TFE_ContextSetSoftDevicePlacement, context, 1);
  EXPECT_NULL_REFUSED(TF_DeviceListName, list, 0);
  EXPECT_NULL_REFUSED(TF_DeviceListType, list, 0);
  EXPECT_NULL_REFUSED(TF_DeviceListMemoryBytes, list, 0);
  EXPECT_NULL_REFUSED(TF_DeviceListIncarnation, list, 0);
  EXPECT_NULL_REFUSED(KEEN_SetOption, "KEEN_JIT", nullptr);
}

TEST_F(Null, IsRefusedByTensorAndHandleCalls) {
  EXPECT_NULL_REFUSED(TFE_AllocateHostTensor, context, TF_FLOAT, dims, 1);
  EXPECT_NULL_REFUSED(TF_TensorBitcastFrom, tensor, TF_INT32, tensor, dims, 1);
  EXPECT_NULL_REFUSED(TFE_NewTensorHandle, tensor);
  EXPECT_NULL_REFUSED(TFE_NewTensorHandleFromTensor, context, tensor);
  EXPECT_NULL_REFUSED(TFE_NewTensorHandleFromDeviceMemory, context, "CPU:0", TF_FLOAT, dims, 1,
                      tensor.data(), 4, nullptr, nullptr);
  EXPECT_NULL_REFUSED(TFE_TensorHandleBackingDeviceName, handle);
  EXPECT_NULL_REFUSED(TFE_TensorHandleCopySharingTensor, handle);
  EXPECT_NULL_REFUSED(TFE_TensorHandleCopyToDevice, handle, context, "CPU:0");
  EXPECT_NULL_REFUSED(TFE_TensorHandleDeviceID, handle);
  EXPECT_NULL_REFUSED(TFE_TensorHandleDeviceMemorySize, handle);
  EXPECT_NULL_REFUSED(TFE_TensorHandleDeviceName, handle);
  EXPECT_NULL_REFUSED(TFE_TensorHandleDevicePointer, handle);
  EXPECT_NULL_REFUSED(TFE_TensorHandleDeviceType, handle);
  EXPECT_NULL_REFUSED(TFE_TensorHandleDim, handle, 0);
  EXPECT_NULL_REFUSED(TFE_TensorHandleGetStatus, handle);
  EXPECT_NULL_REFUSED(TFE_TensorHandleNumDims, handle);
  EXPECT_NULL_REFUSED(TFE_TensorHandleNumElements, handle);
  EXPECT_NULL_REFUSED(TFE_TensorHandleResolve, handle);
  EXPECT_NULL_REFUSED(TFE_TensorHandleTensorDebugInfo, handle);
}

TEST_F(Null, IsRefusedByOpCalls) {
  TFE_TensorHandle* slot = nullptr;
  int capacity = 1;
  unsigned char is_list = 0;
  EXPECT_NULL_REFUSED(TFE_NewOp, context, "Neg");
  EXPECT_NULL_REFUSED(TFE_Execute, op, &slot, &capacity);
  EXPECT_NULL_REFUSED(TFE_OpAddInput, op, handle);
  EXPECT_NULL_REFUSED(TFE_OpAddInputList, op, &slot, 1);
  EXPECT_NULL_REFUSED(TFE_OpGetAttrType, op, "T", &is_list);
  EXPECT_NULL_REFUSED(TFE_OpGetContext, op);
  EXPECT_NULL_REFUSED(TFE_OpGetDevice, op);
  EXPECT_NULL_REFUSED(TFE_OpGetFlatInput, op, 0);
  EXPECT_NULL_REFUSED(TFE_OpGetFlatInputCount, op);
  EXPECT_NULL_REFUSED(TFE_OpGetInputLength, op, "input");
  EXPECT_NULL_REFUSED(TFE_OpGetName, op);
  EXPECT_NULL_REFUSED(TFE_OpGetOutputLength, op, "output");
  EXPECT_NULL_REFUSED(TFE_OpNameGetAttrType, context, "Neg", "T", &is_list);
  EXPECT_NULL_REFUSED(TFE_OpReset, op, "Neg", nullptr);
  EXPECT_NULL_REFUSED(TFE_OpSetAttrShape, op, "a", dims, 1);
  EXPECT_NULL_REFUSED(TFE_OpSetAttrShapeList, op, "a", &dims, &rank, 1);
  EXPECT_NULL_REFUSED(TFE_OpSetAttrTensor, op, "a", tensor);
  EXPECT_NULL_REFUSED(TFE_OpSetDevice, op, nullptr);
  const Status status;
  TFE_OpAddInputList(Op(context, "AddN"), &slot, 1, status);
  EXPECT_THAT(status, IsInvalid());
}

TEST_F(Null, StatusDoesNotStopACall) {
  TFE_TensorHandle* output = nullptr;
  int capacity = 1;
  TFE_Execute(op, &output, &capacity, nullptr);
  EXPECT_THAT(Handle(output).values(), ElementsAre(1));
}

TEST_F(Null, OpOrNameMakesASetterDoNothing) {
  for (const auto& [target, name] :
       {std::pair<TFE_Op*, const char*>{nullptr, "T"}, {op, nullptr}}) {
    TFE_OpSetAttrBool(target, name, 1);
    TFE_OpSetAttrBoolList(target, name, nullptr, 0);
    TFE_OpSetAttrFloat(target, name, 1);
    TFE_OpSetAttrFloatList(target, name, nullptr, 0);
    TFE_OpSetAttrFunction(target, name, op);
    TFE_OpSetAttrFunctionList(target, name, nullptr, 0);
    TFE_OpSetAttrFunctionName(target, name, "f", 1);
    TFE_OpSetAttrInt(target, name, 1);
    TFE_OpSetAttrIntList(target, name, nullptr, 0);
    TFE_OpSetAttrString(target, name, "s", 1);
    TFE_OpSetAttrStringList(target, name, nullptr, nullptr, 0);
    TFE_OpSetAttrType(target, name, TF_INT32);
    TFE_OpSetAttrTypeList(target, name, nullptr, 0);
  }
  EXPECT_THAT(op.Try(), IsOk());
}

TEST_F(Null, AttributeValueFailsTheOp) {
  const std::function<void(TFE_Op*, const char*)> setters[] = {
      [](auto... to) { TFE_OpSetAttrBoolList(to..., nullptr, 1); },
      [](auto... to) { TFE_OpSetAttrFloatList(to..., nullptr, 1); },
      [](auto... to) { TFE_OpSetAttrFunction(to..., nullptr); },
      [](auto... to) { TFE_OpSetAttrFunctionList(to..., nullptr, 1); },
      [](auto... to) { TFE_OpSetAttrFunctionName(to..., nullptr, 1); },
      [](auto... to) { TFE_OpSetAttrIntList(to..., nullptr, 1); },
      [](auto... to) { TFE_OpSetAttrString(to..., nullptr, 1); },
      [](auto... to) { TFE_OpSetAttrStringList(to..., nullptr, nullptr, 1); },
      [](auto... to) { TFE_OpSetAttrTypeList(to..., nullptr, 1); },
  };
  for (const auto& set : setters) {
    Op squeeze(context, "Squeeze", {handle});
    set(squeeze, "squeeze_dims");
    EXPECT_THAT(squeeze.Try(), IsInvalid());
  }
}

TEST_F(Null, GivesAHarmlessAnswer) {
  EXPECT_EQ(TF_GetCode(nullptr), TF_INVALID_ARGUMENT);
  EXPECT_NE(TF_Message(nullptr), nullptr);
  EXPECT_EQ(TF_GetBuffer(nullptr).length, 0);
  EXPECT_EQ(TF_NewBufferFromString(nullptr, 1), nullptr);
  EXPECT_EQ(TF_AllocateTensor(TF_FLOAT, nullptr, 1, 4), nullptr);
  EXPECT_EQ(TF_NewTensor(TF_FLOAT, nullptr, 1, tensor.data(), 4, nullptr, nullptr), nullptr);
  EXPECT_EQ(TF_NewTensor(TF_FLOAT, dims, 1, nullptr, 4, nullptr, nullptr), nullptr);
  EXPECT_EQ(TF_TensorMaybeMove(nullptr), nullptr);
  EXPECT_EQ(TF_TensorType(nullptr), 0);
  EXPECT_EQ(TF_NumDims(nullptr), -1);
  EXPECT_EQ(TF_Dim(nullptr, 0), -1);
  EXPECT_EQ(TF_TensorElementCount(nullptr), 0);
  EXPECT_EQ(TF_TensorByteSize(nullptr), 0);
  EXPECT_EQ(TF_TensorData(nullptr), nullptr);
  EXPECT_FALSE(TF_TensorIsAligned(nullptr));
  EXPECT_EQ(TF_StringGetDataPointer(nullptr), nullptr);
  EXPECT_EQ(TF_StringGetType(nullptr), TF_TSTR_SMALL);
  EXPECT_EQ(TF_StringGetSize(nullptr), 0);
  EXPECT_EQ(TF_StringGetCapacity(nullptr), 0);
  EXPECT_EQ(TF_DeviceListCount(nullptr), -1);
  EXPECT_EQ(TFE_ContextGetDevicePlacementPolicy(nullptr), TFE_DEVICE_PLACEMENT_SILENT);
  EXPECT_EQ(TFE_TensorHandleDataType(nullptr), 0);
  EXPECT_EQ(TFE_TensorHandleNumDims(nullptr, nullptr), -1);
  EXPECT_EQ(TFE_TensorHandleDim(nullptr, 0, nullptr), -1);
  EXPECT_EQ(TFE_TensorHandleNumElements(nullptr, nullptr), -1);
  EXPECT_EQ(TFE_TensorHandleResolve(nullptr, nullptr), nullptr);
  EXPECT_EQ(TFE_TensorHandleDeviceName(nullptr, nullptr), nullptr);
  EXPECT_EQ(TFE_TensorHandleCopySharingTensor(nullptr, nullptr), nullptr);
  EXPECT_EQ(TFE_TensorDebugInfoOnDeviceNumDims(nullptr), -1);
  EXPECT_EQ(TFE_TensorDebugInfoOnDeviceDim(nullptr, 0), -1);
}

TEST_F(Null, MakesTheOtherCallsDoNothing) {
  const auto call_with_null = [](auto... functions) { (functions(nullptr), ...); };
  call_with_null(TF_DeleteBuffer, TF_DeleteDeviceList, TF_DeleteFunction, TF_DeleteGraph,
                 TF_DeleteStatus, TF_DeleteTensor, TF_StringDealloc, TF_StringInit,
                 TFE_ContextClearCaches, TFE_DeleteCancellationManager, TFE_DeleteContext,
                 TFE_DeleteContextOptions, TFE_DeleteExecutor, TFE_DeleteOp,
                 TFE_DeleteTensorDebugInfo, TFE_DeleteTensorHandle);
  TF_SetStatus(nullptr, TF_ABORTED, "");
  TF_SetStatusFromIOError(nullptr, 1, nullptr);
  TF_SetPayload(nullptr, "key", "value");
  TF_ForEachPayload(nullptr, nullptr, nullptr);
  TF_SetShape(nullptr, dims, 1);
  TF_StringCopy(nullptr, "a", 1);
  TF_StringAssignView(nullptr, "a", 1);
  TFE_ContextOptionsSetAsync(nullptr, 1);
  TFE_ContextOptionsSetDevicePlacementPolicy(nullptr, TFE_DEVICE_PLACEMENT_WARN);
  TFE_ContextSetThreadLocalDevicePlacementPolicy(nullptr, TFE_DEVICE_PLACEMENT_WARN);
  TFE_HostAddressSpace(nullptr, nullptr);
  TFE_HostAddressSpace(context, nullptr);

  const Status status;
  TF_SetStatus(status, TF_ABORTED, nullptr);
  TF_SetPayload(status, nullptr, "value");
  TF_SetPayload(status, "key", nullptr);
  TF_ForEachPayload(status, nullptr, nullptr);
  EXPECT_THAT(status, HasCode(TF_ABORTED));
  TF_SetShape(tensor, nullptr, 2);
  EXPECT_EQ(TF_NumDims(tensor), 1);
  TF_TString cell;
  TF_StringInit(&cell);
  TF_StringCopy(&cell, nullptr, 1);
  TF_StringAssignView(&cell, nullptr, 1);
  EXPECT_EQ(TF_StringGetSize(&cell), 0);
}

}  // namespace
}  // namespace keen::test
