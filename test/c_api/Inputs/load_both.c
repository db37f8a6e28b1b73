// Twice over: loads two libraries, uses Keen and LLVM from them, and closes them while a thread
// that has used Keen is still to end.
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "tensorflow/c/eager/c_api.h"

#define KEEN(name) ((__typeof__(&(name)))dlsym(RTLD_DEFAULT, #name))
#define LLVM(name, ...) ((void* (*)(__VA_ARGS__))dlsym(RTLD_DEFAULT, #name))

static void UseKeen(void) {
  TF_Status* status = KEEN(TF_NewStatus)();
  TFE_Context* context = KEEN(TFE_NewContext)(KEEN(TFE_NewContextOptions)(), status);
  const int64_t count = 1 << 20;
  TF_Tensor* tensor = KEEN(TF_AllocateTensor)(TF_FLOAT, &count, 1, count * sizeof(float));
  *(float*)KEEN(TF_TensorData)(tensor) = 2;
  TFE_Op* op = KEEN(TFE_NewOp)(context, "Square", status);
  KEEN(TFE_OpAddInput)(op, KEEN(TFE_NewTensorHandle)(tensor, status), status);
  TFE_TensorHandle* result = NULL;
  int results = 1;
  KEEN(TFE_Execute)(op, &result, &results, status);
  printf("value %g\n", *(float*)KEEN(TF_TensorData)(KEEN(TFE_TensorHandleResolve)(result, status)));
}

static void UseLlvm(void) {
  void* context = LLVM(LLVMContextCreate, void)();
  const char text[] = "define void @f() { ret void }";
  void* buffer = LLVM(LLVMCreateMemoryBufferWithMemoryRangeCopy, const char*, size_t, const char*)(
      text, strlen(text), "");
  void* module = NULL;
  LLVM(LLVMParseIRInContext, void*, void*, void**, char**)(context, buffer, &module, NULL);
  printf("%.14s\n", strstr(LLVM(LLVMPrintModuleToString, void*)(module), "define"));
}

static void* Round(void* names) {
  void* libraries[2];
  for (int i = 0; i < 2; ++i) {
    libraries[i] = dlopen(((char**)names)[i], RTLD_NOW | RTLD_GLOBAL);
    if (libraries[i] == NULL) puts(dlerror());
  }
  UseKeen();
  UseLlvm();
  for (int i = 0; i < 2; ++i) dlclose(libraries[i]);
  return NULL;
}

int main(int argc, char** argv) {
  for (int round = 0; round < 2; ++round) {
    pthread_t thread;
    pthread_create(&thread, NULL, Round, argv + 1);
    pthread_join(thread, NULL);
  }
  return 0;
}
