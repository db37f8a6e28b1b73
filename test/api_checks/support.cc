#include "test/api_checks/support.h"

#include <fstream>
#include <iterator>

namespace keen::test {

bool HasDevice(TFE_Context* context, const std::string& name) {
  const Owned<TF_DeviceList, TF_DeleteDeviceList> list(TFE_ContextListDevices(context, ExpectOk()));
  for (int i = 0; i < TF_DeviceListCount(list); ++i) {
    if (TF_DeviceListName(list, i, ExpectOk()) == name) return true;
  }
  return false;
}

Status TryCopy(TFE_Context* context, const Handle& value, const std::string& device) {
  Status status;
  CopyTo(context, value, device, status);
  return status;
}

std::string FunctionDef(const std::string& name) {
  std::ifstream file(KEEN_FUNCTION_DEFS "/" + name + ".pb", std::ios::binary);
  EXPECT_TRUE(file) << name;
  return {std::istreambuf_iterator<char>(file), {}};
}

Status TryAddFunction(TFE_Context* context, const std::string& function_def) {
  Status status;
  TFE_ContextAddFunctionDef(context, function_def.data(), function_def.size(), status);
  return status;
}

void AddFunctions(TFE_Context* context, const std::vector<std::string>& names) {
  for (const std::string& name : names)
    EXPECT_THAT(TryAddFunction(context, FunctionDef(name)), IsOk()) << name;
}

}  // namespace keen::test
