// Fits the slope of a line by gradient descent, in plain C.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "keen/tape.h"
#include "tensorflow/c/eager/c_api.h"

static TF_Status* status;
static TFE_Context* context;

static void Check(void) {
  if (TF_GetCode(status) == TF_OK) return;
  fprintf(stderr, "line_fit: %s\n", TF_Message(status));
  exit(EXIT_FAILURE);
}

static TFE_TensorHandle* Vector(const float* values, int64_t count) {
  TF_Tensor* tensor = TF_AllocateTensor(TF_FLOAT, &count, 1, count * sizeof *values);
  if (tensor != NULL) memcpy(TF_TensorData(tensor), values, count * sizeof *values);
  TFE_TensorHandle* handle = TFE_NewTensorHandle(tensor, status);
  Check();
  TF_DeleteTensor(tensor);
  return handle;
}

static TFE_TensorHandle* Run(const char* name, TFE_TensorHandle* a, TFE_TensorHandle* b) {
  TFE_Op* op = TFE_NewOp(context, name, status);
  Check();
  TFE_OpAddInput(op, a, status);
  TFE_OpAddInput(op, b, status);
  TFE_TensorHandle* result = NULL;
  int count = 1;
  TFE_Execute(op, &result, &count, status);
  Check();
  TFE_DeleteOp(op);
  return result;
}

// Returns a better slope.
static TFE_TensorHandle* Step(TFE_TensorHandle* slope, TFE_TensorHandle* x, TFE_TensorHandle* y) {
  KEEN_Tape* tape = KEEN_NewTape(context, /*persistent=*/false, status);
  KEEN_TapeWatch(tape, slope, status);
  TFE_TensorHandle* guesses = Run("Mul", slope, x);
  TFE_TensorHandle* errors = Run("SquaredDifference", guesses, y);
  TFE_TensorHandle* gradient = NULL;  // of the sum of the errors
  KEEN_TapeGradient(tape, &errors, 1, NULL, &slope, 1, &gradient, status);
  Check();
  KEEN_DeleteTape(tape);

  TFE_TensorHandle* rate = Vector((float[]){0.01F}, 1);
  TFE_TensorHandle* change = Run("Mul", rate, gradient);
  TFE_TensorHandle* better = Run("Sub", slope, change);
  TFE_TensorHandle* temporaries[] = {guesses, errors, gradient, rate, change};
  for (int i = 0; i < 5; ++i) TFE_DeleteTensorHandle(temporaries[i]);
  return better;
}

int main(void) {
  status = TF_NewStatus();
  TFE_ContextOptions* options = TFE_NewContextOptions();
  context = TFE_NewContext(options, status);
  Check();
  TFE_DeleteContextOptions(options);

  TFE_TensorHandle* x = Vector((float[]){1, 2, 3, 4}, 4);
  TFE_TensorHandle* y = Vector((float[]){2.1F, 3.9F, 6.2F, 7.9F}, 4);
  TFE_TensorHandle* slope = Vector((float[]){0}, 1);
  for (int step = 0; step < 50; ++step) {
    TFE_TensorHandle* better = Step(slope, x, y);
    TFE_DeleteTensorHandle(slope);
    slope = better;
  }
  TF_Tensor* result = TFE_TensorHandleResolve(slope, status);  // All 50 steps run here.
  Check();
  printf("slope %.3f\n", *(float*)TF_TensorData(result));

  TF_DeleteTensor(result);
  TFE_DeleteTensorHandle(slope);
  TFE_DeleteTensorHandle(y);
  TFE_DeleteTensorHandle(x);
  TFE_DeleteContext(context);
  TF_DeleteStatus(status);
  return EXIT_SUCCESS;
}
