// Traced functions in a form that TensorFlow runs.
#ifndef KEEN_LIB_GRAPH_EXPORT_PORTABLE_FUNCTIONS_H_
#define KEEN_LIB_GRAPH_EXPORT_PORTABLE_FUNCTIONS_H_

#include <string>

#include "lib/graph/capture/traced_function.h"

namespace keen::saved_model {

// Adds the function and its callees under new names, and returns its own. They lose their devices,
// their sharding and the nodes that nothing needs. UNIMPLEMENTED, with their names, if ops remain
// that mean nothing outside this process.
absl::StatusOr<std::string> AddPortableFunctions(const OpRegistry& ops,
                                                 const TracedFunction& function,
                                                 proto::FunctionDefLibrary& library);

}  // namespace keen::saved_model

#endif  // KEEN_LIB_GRAPH_EXPORT_PORTABLE_FUNCTIONS_H_
