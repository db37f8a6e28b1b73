// What the checks need beside the wrappers of the unit tests.
#ifndef KEEN_TEST_API_CHECKS_SUPPORT_H_
#define KEEN_TEST_API_CHECKS_SUPPORT_H_

#include <atomic>
#include <string>

#include "unittests/runtime/eager/support.h"

namespace keen::test {

inline Handle Matrix() { return Array({2, 0, 1, 3}, {2, 2}); }
inline std::vector<float> MatrixSquared() { return {4, 0, 5, 9}; }

inline Variable Assigned(Variable variable, const Handle& value) {
  variable.Assign(value);
  return variable;
}

bool HasDevice(TFE_Context* context, const std::string& name);
Status TryCopy(TFE_Context* context, const Handle& value, const std::string& device);

// The bytes of data/NAME.pb.
std::string FunctionDef(const std::string& name);
Status TryAddFunction(TFE_Context* context, const std::string& function_def);
void AddFunctions(TFE_Context* context, const std::vector<std::string>& names);

}  // namespace keen::test

#endif  // KEEN_TEST_API_CHECKS_SUPPORT_H_
