// Replacing a SavedModel so that its folder always has the old one or the new one, whole.
#ifndef KEEN_LIB_GRAPH_EXPORT_MODEL_FOLDER_H_
#define KEEN_LIB_GRAPH_EXPORT_MODEL_FOLDER_H_

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace keen::saved_model {

// `fill` writes into an empty folder, which then takes the place of `folder`. FAILED_PRECONDITION
// if `folder` holds anything but a SavedModel.
absl::Status ReplaceFolder(const std::string& folder,
                           absl::FunctionRef<absl::Status(const std::string&)> fill);

}  // namespace keen::saved_model

#endif  // KEEN_LIB_GRAPH_EXPORT_MODEL_FOLDER_H_
