// FunctionDefs as ops that the runtime can call.
#ifndef KEEN_LIB_GRAPH_FUNCTIONS_FUNCTION_H_
#define KEEN_LIB_GRAPH_FUNCTIONS_FUNCTION_H_

#include <memory>

#include "absl/status/statusor.h"
#include "lib/formats/protos/graph.pb.h"
#include "lib/runtime/context/function_library.h"

namespace keen {

class Context;

// Checks only the signature. The body is checked at the first call with each set of attributes.
absl::StatusOr<std::shared_ptr<const Function>> MakeFunction(const proto::FunctionDef& definition);

// FunctionLibrary::Add, and INVALID_ARGUMENT for a function that has the name of an op.
absl::Status AddFunction(Context& context, const proto::FunctionDef& definition);

}  // namespace keen

#endif  // KEEN_LIB_GRAPH_FUNCTIONS_FUNCTION_H_
