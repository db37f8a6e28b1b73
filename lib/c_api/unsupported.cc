// The entry points that Keen exports only so that every binding loads. docs/compatibility.md lists
// them. Each that has a status sets it to UNIMPLEMENTED, and the others do nothing.
#include "lib/c_api/boundary.h"
#include "tensorflow/c/c_api_experimental.h"

namespace {

constexpr char kUseSessions[] = "use TF_NewSession and TF_SessionRun";
constexpr char kNoQueues[] = "it has no queues";
constexpr char kNoPlugins[] = "TensorFlow's plug-ins need its C++ library";

std::nullptr_t Refuse(const char* name, TF_Status* status, const char* reason) {
  keen::c_api::Guard(status, [&] {
    return keen::Error(absl::StatusCode::kUnimplemented, "Keen does not support ", name, ": ",
                       reason);
  });
  return nullptr;
}

}  // namespace

TF_DeprecatedSession* TF_NewDeprecatedSession(const TF_SessionOptions*, TF_Status* status) {
  return Refuse(__func__, status, kUseSessions);
}
void TF_CloseDeprecatedSession(TF_DeprecatedSession*, TF_Status* status) {
  Refuse(__func__, status, kUseSessions);
}
void TF_DeleteDeprecatedSession(TF_DeprecatedSession*, TF_Status* status) {
  Refuse(__func__, status, kUseSessions);
}
TF_DeviceList* TF_DeprecatedSessionListDevices(TF_DeprecatedSession*, TF_Status* status) {
  return Refuse(__func__, status, kUseSessions);
}
void TF_ExtendGraph(TF_DeprecatedSession*, const void*, size_t, TF_Status* status) {
  Refuse(__func__, status, kUseSessions);
}
void TF_Run(TF_DeprecatedSession*, const TF_Buffer*, const char**, TF_Tensor**, int, const char**,
            TF_Tensor**, int, const char**, int, TF_Buffer*, TF_Status* status) {
  Refuse(__func__, status, kUseSessions);
}
void TF_PRunSetup(TF_DeprecatedSession*, const char**, int, const char**, int, const char**, int,
                  const char**, TF_Status* status) {
  Refuse(__func__, status, kUseSessions);
}
void TF_PRun(TF_DeprecatedSession*, const char*, const char**, TF_Tensor**, int, const char**,
             TF_Tensor**, int, const char**, int, TF_Status* status) {
  Refuse(__func__, status, kUseSessions);
}
void TF_Reset(const TF_SessionOptions*, const char**, int, TF_Status* status) {
  Refuse(__func__, status, "a session's variables end with it");
}

void TF_EnqueueNamedTensor(TF_Session*, int, TF_Tensor*, TF_Status* status) {
  Refuse(__func__, status, kNoQueues);
}
TF_Tensor* TF_DequeueNamedTensor(TF_Session*, int, TF_Status* status) {
  return Refuse(__func__, status, kNoQueues);
}

TF_AttrBuilder* TF_NewAttrBuilder(const char*) { return nullptr; }
void TF_DeleteAttrBuilder(TF_AttrBuilder*) {}
void TF_AttrBuilderSetType(TF_AttrBuilder*, const char*, TF_DataType) {}
void TF_AttrBuilderSetTypeList(TF_AttrBuilder*, const char*, const TF_DataType*, int) {}
void TF_AttrBuilderCheckCanRunOnDevice(TF_AttrBuilder*, const char*, TF_Status* status) {
  Refuse(__func__, status, "use TF_GetRegisteredKernelsForOp");
}

TF_Library* TF_LoadLibrary(const char*, TF_Status* status) {
  return Refuse(__func__, status, kNoPlugins);
}
void TF_DeleteLibraryHandle(TF_Library*) {}
TF_Buffer TF_GetOpList(TF_Library*) { return {}; }
TF_Library* TF_LoadPluggableDeviceLibrary(const char*, TF_Status* status) {
  return Refuse(__func__, status, kNoPlugins);
}
void TF_DeletePluggableDeviceLibraryHandle(TF_Library*) {}
void TF_RegisterFilesystemPlugin(const char*, TF_Status* status) {
  Refuse(__func__, status, kNoPlugins);
}

void TF_EnableXLACompilation(TF_SessionOptions*, unsigned char) {}
unsigned char TF_SetXlaEnableLazyCompilation(unsigned char) { return 0; }
unsigned char TF_SetTfXlaCpuGlobalJit(unsigned char) { return 0; }
void TF_SetXlaAutoJitMode(const char*) {}
unsigned char TF_GetXlaAutoJitEnabled() { return 0; }
void TF_SetXlaMinClusterSize(int) {}
void TF_SetXlaConstantFoldingDisabled(unsigned char) {}
unsigned char TF_GetXlaConstantFoldingDisabled() { return 0; }
