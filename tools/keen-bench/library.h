// Calls the C API of a library that is chosen at run time.
#ifndef KEEN_TOOLS_KEEN_BENCH_LIBRARY_H_
#define KEEN_TOOLS_KEEN_BENCH_LIBRARY_H_

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <string>
#include <vector>

#include "tensorflow/c/eager/c_api.h"
#include "tensorflow/c/eager/c_api_experimental.h"

// Calls a function of the loaded library, looking it up once per call site.
#define CALL(name, ...)                                                                       \
  [] {                                                                                        \
    static auto function = reinterpret_cast<decltype(&(name))>(::keen::bench::Symbol(#name)); \
    return function;                                                                          \
  }()(__VA_ARGS__)

namespace keen::bench {

inline void* library = nullptr;
inline TF_Status* status = nullptr;

[[noreturn]] inline void Die(const std::string& message) {
  std::cerr << message << "\n";
  std::exit(1);
}

inline void* Symbol(const char* name) {
  void* symbol = dlsym(library, name);
  if (!symbol) Die(std::string("missing symbol ") + name);
  return symbol;
}

inline void OpenLibrary(const char* path) {
  library = dlopen(path, RTLD_NOW);
  if (!library) Die(dlerror());
}

// Opens one that has TensorFlow's C API.
inline void LoadLibrary(const char* path) {
  OpenLibrary(path);
  status = CALL(TF_NewStatus);
}

inline void CheckStatus() {
  if (CALL(TF_GetCode, status) != TF_OK) Die(CALL(TF_Message, status));
}

// On the host, with a copy of as many values as the shape has.
template <typename T>
TFE_TensorHandle* NewHandle(TF_DataType dtype, const std::vector<int64_t>& shape, const T* values) {
  size_t count = 1;
  for (const int64_t size : shape) count *= size;
  TF_Tensor* tensor = CALL(TF_AllocateTensor, dtype, shape.data(), shape.size(), count * sizeof(T));
  std::copy_n(values, count, static_cast<T*>(CALL(TF_TensorData, tensor)));
  TFE_TensorHandle* handle = CALL(TFE_NewTensorHandle, tensor, status);
  CheckStatus();
  CALL(TF_DeleteTensor, tensor);
  return handle;
}

// A context that has no GPU but the one which is named, so that ops go there without asking.
struct Target {
  // `name` is CPU:0 or GPU:N.
  explicit Target(const std::string& name) : is_gpu(name.starts_with("GPU:")) {
    using namespace std::string_literals;
    const std::string number = name.substr(is_gpu ? 4 : 0);
    if (is_gpu ? number.empty() || number.size() > 3 : name != "CPU:0")
      Die("the device is " + name + "; expected CPU:0 or GPU:N");
    // A ConfigProto with gpu_options.visible_device_list, or with a device_count["GPU"] of 0.
    const auto length = static_cast<char>(number.size());
    const std::string config =
        is_gpu ? std::string{0x32, static_cast<char>(length + 2), 0x2a, length} + number
               : "\x0a\x07\x0a\x03GPU\x10\x00"s;
    TFE_ContextOptions* options = CALL(TFE_NewContextOptions);
    CALL(TFE_ContextOptionsSetConfig, options, config.data(), config.size(), status);
    context = CALL(TFE_NewContext, options, status);
    CheckStatus();
    CALL(TFE_DeleteContextOptions, options);
    TF_DeviceList* devices = CALL(TFE_ContextListDevices, context, status);
    if (is_gpu && CALL(TF_DeviceListCount, devices) < 2) Die("the library finds no " + name);
    CALL(TF_DeleteDeviceList, devices);
  }

  // Takes the handle over, and gives one whose value is on the device.
  TFE_TensorHandle* Resident(TFE_TensorHandle* handle) const {
    if (!is_gpu) return handle;
    TFE_TensorHandle* copy = CALL(TFE_TensorHandleCopyToDevice, handle, context, "GPU:0", status);
    CheckStatus();
    CALL(TFE_DeleteTensorHandle, handle);
    return copy;
  }

  void Wait() const {
    CALL(TFE_ContextAsyncWait, context, status);
    CheckStatus();
  }

  bool is_gpu;
  TFE_Context* context = nullptr;
};

}  // namespace keen::bench

#endif  // KEEN_TOOLS_KEEN_BENCH_LIBRARY_H_
