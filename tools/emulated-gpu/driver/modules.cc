// Modules and launches.
#include <cstdio>

#include "tools/emulated-gpu/driver/state.h"

namespace keen::emu {
namespace {

// A buffer for the compiler's messages, given as two options. The second gets the length back.
struct Log {
  void Write(const std::string& text) const {
    if (!buffer || !size) return;
    const auto capacity = static_cast<unsigned>(reinterpret_cast<uintptr_t>(*size));
    if (capacity == 0) return;
    std::snprintf(buffer, capacity, "%s", text.c_str());
    *size = std::bit_cast<void*>(std::strlen(buffer));
  }

  char* buffer = nullptr;
  void** size = nullptr;
};

CUmodule LoadModule(const void* image, const Log& errors) {
  Require(image != nullptr, "PTX text");
  Module module{CurrentDevice()};
  const auto place = [&](std::span<const std::byte> bytes) {
    const CUdeviceptr address =
        module.variables.emplace_back(Allocate(module.device, std::max<size_t>(bytes.size(), 1)));
    state().allocations.at(address).is_variable = true;
    std::ranges::copy(bytes, FindAnywhere(address, bytes.size()).data);
    return address;
  };
  try {
    module.kernels = ParseModule(static_cast<const char*>(image), module.device.capability, place);
  } catch (const Error& error) {
    for (const CUdeviceptr address : module.variables) Free(address);
    errors.Write(error.message);
    throw;
  }
  errors.Write("");
  return state().modules.Add(std::move(module));
}

void CheckGeometry(const Launch& launch, const Kernel& kernel, const Function& function) {
  const auto [grid, block] = std::pair(launch.grid, launch.block);
  Require(std::ranges::count(grid, 0U) == 0 && std::ranges::count(block, 0U) == 0,
          "a grid and a block that are not empty");
  Require(grid[0] <= 0x7FFF'FFFF && grid[1] <= 0xFFFF && grid[2] <= 0xFFFF,
          "a grid within (2^31 - 1, 65535, 65535)");
  Require(block[0] <= kMaxThreadsPerBlock && block[1] <= kMaxThreadsPerBlock && block[2] <= 64,
          "a block within (1024, 1024, 64)");
  Require(block[0] * block[1] * block[2] <= kernel.max_threads,
          "a block of at most 1024 threads, or the kernel's .maxntid");
  Require(kernel.required_block == Extent{} || kernel.required_block == block,
          "a block of the kernel's .reqntid");
  Require(launch.dynamic_shared_bytes <= function.max_dynamic_shared_bytes,
          "no more dynamic shared memory than the function allows");
}

}  // namespace

Work PrepareLaunch(const CUDA_KERNEL_NODE_PARAMS& parameters, const Device& device) {
  const Function& function = *state().functions.Get(parameters.func);
  if (&function.device != &device || &device != &CurrentDevice()) {
    Fail(CUDA_ERROR_INVALID_HANDLE, "the function or the stream is not of the current context");
  }
  const std::shared_ptr<const Kernel> kernel = function.kernel.lock();
  Launch launch{{parameters.gridDimX, parameters.gridDimY, parameters.gridDimZ},
                {parameters.blockDimX, parameters.blockDimY, parameters.blockDimZ},
                parameters.sharedMemBytes,
                std::vector<std::byte>(kernel->parameter_bytes)};
  CheckGeometry(launch, *kernel, function);
  Require(!parameters.extra, "kernelParams, as `extra` is not emulated");
  for (size_t i = 0; i < kernel->parameters.size(); ++i) {
    Require(parameters.kernelParams && parameters.kernelParams[i], "a pointer to each parameter");
    std::memcpy(&launch.parameters[kernel->parameters[i].offset], parameters.kernelParams[i],
                kernel->parameters[i].bytes);
  }
  return [&owner = function.device, code = function.kernel, launch = std::move(launch)] {
    const std::shared_ptr<const Kernel> loaded = code.lock();
    if (!loaded) Fail(CUDA_ERROR_LAUNCH_FAILED, "a kernel's module was unloaded before it ran");
    RunKernel(*loaded, launch, owner);
    ++owner.kernels_run;
  };
}

}  // namespace keen::emu

using namespace keen::emu;

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  return Call(__func__, [&] {
    CUmodule& result = Out(module);
    result = LoadModule(image, {});
  });
}

CUresult cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned numOptions,
                            CUjit_option* options, void** optionValues) {
  return Call(__func__, [&] {
    Require(module && (numOptions == 0 || (options && optionValues)), "a result, and the options");
    Log errors, information;
    for (unsigned i = 0; i < numOptions; ++i) {
      Require(options[i] < CU_JIT_NUM_OPTIONS, "known options");
      if (options[i] == CU_JIT_ERROR_LOG_BUFFER)
        errors.buffer = static_cast<char*>(optionValues[i]);
      if (options[i] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES) errors.size = &optionValues[i];
      if (options[i] == CU_JIT_INFO_LOG_BUFFER)
        information.buffer = static_cast<char*>(optionValues[i]);
      if (options[i] == CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES) information.size = &optionValues[i];
    }
    information.Write("");
    *module = LoadModule(image, errors);
  });
}

CUresult cuModuleUnload(CUmodule hmod) {
  return Call(__func__, [&] {
    const Module& module = *state().modules.Get(hmod);
    if (&module.device != &CurrentDevice())
      Fail(CUDA_ERROR_INVALID_HANDLE, "the module is not of the current context");
    for (const CUdeviceptr address : module.variables) Free(address);
    for (const auto& [name, function] : module.functions) state().functions.Remove(function);
    state().modules.Remove(hmod);
  });
}

CUresult cuModuleGetFunction(CUfunction* hfunc, CUmodule hmod, const char* name) {
  return Call(__func__, [&] {
    CurrentDevice();
    Require(hfunc && name, "a result and a name");
    const std::shared_ptr<Module>& module = state().modules.Get(hmod);
    const auto kernel = std::ranges::find(module->kernels, name, &Kernel::name);
    if (kernel == module->kernels.end())
      Fail(CUDA_ERROR_NOT_FOUND, "the module has no kernel '%s'", name);
    CUfunction& function = module->functions[name];
    if (!function) {
      function = state().functions.Add(Function{module->device,
                                                std::shared_ptr<const Kernel>(module, &*kernel),
                                                kMaxStaticSharedBytes - kernel->shared_bytes});
    }
    *hfunc = function;
  });
}

CUresult cuFuncSetAttribute(CUfunction hfunc, CUfunction_attribute attrib, int value) {
  return Call(__func__, [&] {
    Function& function = *state().functions.Get(hfunc);
    Require(attrib == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
            "the dynamic shared size, as no other is emulated");
    Require(value >= 0 &&
                function.kernel.lock()->shared_bytes + value <= function.device.max_shared_bytes(),
            "no more shared memory than a block can have");
    function.max_dynamic_shared_bytes = value;
  });
}

CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ,
                        unsigned blockDimX, unsigned blockDimY, unsigned blockDimZ,
                        unsigned sharedMemBytes, CUstream hStream, void** kernelParams,
                        void** extra) {
  return Call(__func__, [&] {
    Stream& stream = StreamOf(hStream);
    Enqueue(stream, PrepareLaunch({f, gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ,
                                   sharedMemBytes, kernelParams, extra},
                                  stream.device));
  });
}
