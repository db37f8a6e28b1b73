// Computes x * x + x on the logging device. The ops name no device: they follow their inputs.
#include <stdlib.h>

#include "keen/statistics.h"
#include "logging_device.h"

static void Check(const TF_Status* status) {
  if (TF_GetCode(status) == TF_OK) return;
  fprintf(stderr, "%s\n", TF_Message(status));
  exit(1);
}

static TFE_TensorHandle* Scalar(float value, TF_Status* status) {
  TF_Tensor* tensor = TF_AllocateTensor(TF_FLOAT, NULL, 0, sizeof value);
  *(float*)TF_TensorData(tensor) = value;
  TFE_TensorHandle* handle = TFE_NewTensorHandle(tensor, status);
  Check(status);
  TF_DeleteTensor(tensor);
  return handle;
}

static TFE_TensorHandle* Run(TFE_Context* context, const char* name, TFE_TensorHandle* a,
                             TFE_TensorHandle* b, TF_Status* status) {
  TFE_Op* op = TFE_NewOp(context, name, status);
  Check(status);
  TFE_OpAddInput(op, a, status);
  Check(status);
  TFE_OpAddInput(op, b, status);
  Check(status);
  TFE_TensorHandle* result = NULL;
  int count = 1;
  TFE_Execute(op, &result, &count, status);
  Check(status);
  TFE_DeleteOp(op);
  return result;
}

int main(void) {
  TF_Status* status = TF_NewStatus();
  TFE_ContextOptions* options = TFE_NewContextOptions();
  TFE_Context* context = TFE_NewContext(options, status);
  Check(status);
  TFE_DeleteContextOptions(options);
  RegisterLoggingDevice(context, stdout, status);
  Check(status);

  TFE_TensorHandle* x = Scalar(3, status);
  TFE_TensorHandle* logged = TFE_TensorHandleCopyToDevice(x, context, LOGGING_DEVICE, status);
  Check(status);
  TFE_TensorHandle* square = Run(context, "Mul", logged, logged, status);
  TFE_TensorHandle* sum = Run(context, "AddV2", square, x, status);
  TF_Tensor* value = TFE_TensorHandleResolve(sum, status);
  Check(status);
  printf("%g on %s\n", *(float*)TF_TensorData(value), TFE_TensorHandleDeviceName(sum, status));
  // The device saw the ops one by one, and they still ran together.
  printf("flushes: %d\n", (int)KEEN_GetCounter(KEEN_COUNTER_FLUSHES));

  TF_DeleteTensor(value);
  TFE_DeleteTensorHandle(sum);
  TFE_DeleteTensorHandle(square);
  TFE_DeleteTensorHandle(logged);
  TFE_DeleteTensorHandle(x);
  TFE_DeleteContext(context);
  TF_DeleteStatus(status);
  return 0;
}
