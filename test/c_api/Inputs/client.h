// What the C programs of these tests share.
#ifndef KEEN_TEST_C_API_INPUTS_CLIENT_H_
#define KEEN_TEST_C_API_INPUTS_CLIENT_H_

#include <stdio.h>
#include <stdlib.h>

#include "tensorflow/c/eager/c_api.h"

static _Thread_local TF_Status* status;
static TFE_Context* context;

static inline void Check(void) {
  if (TF_GetCode(status) == TF_OK) return;
  printf("error %d: %s\n", TF_GetCode(status), TF_Message(status));
  exit(1);
}

static inline void Start(void) {
  status = TF_NewStatus();
  TFE_ContextOptions* options = TFE_NewContextOptions();
  context = TFE_NewContext(options, status);
  TFE_DeleteContextOptions(options);
  Check();
}

// A vector of `count` floats. Null if there is no memory for it.
static inline TFE_TensorHandle* Repeat(float value, int64_t count) {
  TF_Tensor* tensor = TF_AllocateTensor(TF_FLOAT, &count, 1, count * sizeof value);
  float* data = TF_TensorData(tensor);
  for (int64_t i = 0; tensor != NULL && i < count; ++i) data[i] = value;
  TFE_TensorHandle* handle = TFE_NewTensorHandle(tensor, status);
  TF_DeleteTensor(tensor);
  return handle;
}

// `y` is null for an op with one input. Leaves the outcome in `status`.
static inline TFE_TensorHandle* Run(const char* name, TFE_TensorHandle* x, TFE_TensorHandle* y) {
  TFE_Op* op = TFE_NewOp(context, name, status);
  TFE_OpAddInput(op, x, status);
  if (y != NULL) TFE_OpAddInput(op, y, status);
  Check();
  TFE_TensorHandle* result = NULL;
  int count = 1;
  TFE_Execute(op, &result, &count, status);
  TFE_DeleteOp(op);
  return result;
}

// Prints the last element, and deletes the handle.
static inline void Print(TFE_TensorHandle* handle) {
  Check();
  TF_Tensor* tensor = TFE_TensorHandleResolve(handle, status);
  Check();
  printf("value %g\n", ((float*)TF_TensorData(tensor))[TF_TensorElementCount(tensor) - 1]);
  TF_DeleteTensor(tensor);
  TFE_DeleteTensorHandle(handle);
}

#endif  // KEEN_TEST_C_API_INPUTS_CLIENT_H_
