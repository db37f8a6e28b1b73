#include "logging_device.h"

#include <string.h>

#include "tensorflow/c/eager/c_api_experimental.h"

// The data behind a value on this device is a handle on the CPU.

static int NumDims(void* data, TF_Status* status) { return TFE_TensorHandleNumDims(data, status); }

static int64_t Dim(void* data, int index, TF_Status* status) {
  return TFE_TensorHandleDim(data, index, status);
}

static void Deallocate(void* data) { TFE_DeleteTensorHandle(data); }

static bool IsOk(const TF_Status* status) { return TF_GetCode(status) == TF_OK; }

// Takes over `on_cpu`.
static TFE_TensorHandle* Wrap(TFE_Context* context, TFE_TensorHandle* on_cpu, TF_Status* status) {
  const TFE_CustomDeviceTensorHandle methods = {
      .version = TFE_CUSTOM_DEVICE_VERSION,
      .num_dims = NumDims,
      .dim = Dim,
      .deallocator = Deallocate,
  };
  return TFE_NewCustomDeviceTensorHandle(context, LOGGING_DEVICE, TFE_TensorHandleDataType(on_cpu),
                                         on_cpu, methods, status);
}

// An op's other inputs arrive as they are.
static TFE_TensorHandle* Unwrap(TFE_TensorHandle* handle, TF_Status* status) {
  if (strcmp(TFE_TensorHandleDeviceName(handle, status), LOGGING_DEVICE) != 0) return handle;
  return TFE_TensorHandleDevicePointer(handle, status);
}

static TFE_TensorHandle* CopyOn(TFE_Context* context, TFE_TensorHandle* handle, TF_Status* status,
                                void* log) {
  fprintf(log, "copy on\n");
  TFE_TensorHandle* on_cpu =
      TFE_TensorHandleCopyToDevice(Unwrap(handle, status), context, "CPU:0", status);
  return IsOk(status) ? Wrap(context, on_cpu, status) : NULL;
}

static TFE_TensorHandle* CopyOff(TFE_Context* context, TFE_TensorHandle* handle, const char* target,
                                 TF_Status* status, void* log) {
  fprintf(log, "copy off\n");
  return TFE_TensorHandleCopyToDevice(Unwrap(handle, status), context, target, status);
}

static void Execute(const TFE_Op* op, int* num_outputs, TFE_TensorHandle** outputs,
                    TF_Status* status, void* log) {
  TFE_Context* context = TFE_OpGetContext(op, status);
  const char* name = TFE_OpGetName(op, status);
  const int num_inputs = TFE_OpGetFlatInputCount(op, status);
  fprintf(log, "%s with %d inputs\n", name, num_inputs);

  TFE_Op* clone = TFE_NewOp(context, name, status);
  if (!IsOk(status)) return;
  TFE_OpAddAttrs(clone, TFE_OpGetAttrs(op));
  TFE_OpSetDevice(clone, "/device:CPU:0", status);
  for (int i = 0; i < num_inputs && IsOk(status); ++i)
    TFE_OpAddInput(clone, Unwrap(TFE_OpGetFlatInput(op, i, status), status), status);
  if (IsOk(status)) TFE_Execute(clone, outputs, num_outputs, status);
  TFE_DeleteOp(clone);
  for (int i = 0; i < *num_outputs && IsOk(status); ++i)
    outputs[i] = Wrap(context, outputs[i], status);
}

static void Delete(void* log) { fprintf(log, "deleted\n"); }

void RegisterLoggingDevice(TFE_Context* context, FILE* log, TF_Status* status) {
  const TFE_CustomDevice device = {
      .version = TFE_CUSTOM_DEVICE_VERSION,
      .copy_tensor_to_device = CopyOn,
      .copy_tensor_from_device = CopyOff,
      .execute = Execute,
      .delete_device = Delete,
  };
  TFE_RegisterCustomDevice(context, device, LOGGING_DEVICE, log, status);
}
