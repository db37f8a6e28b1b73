// Writes traced functions, and what they have captured, as a SavedModel.
#ifndef KEEN_LIB_GRAPH_EXPORT_EXPORT_H_
#define KEEN_LIB_GRAPH_EXPORT_EXPORT_H_

#include <memory>
#include <string>
#include <vector>

#include "lib/graph/capture/traced_function.h"

namespace keen::saved_model {

struct NamedFunction {
  std::string name;
  std::shared_ptr<const TracedFunction> function;
  std::vector<std::string> input_names;
  std::vector<std::string> output_names;
};

struct NamedVariable {
  std::string name;
  Ref<Handle> handle;
};

// keen/saved_model.h explains this.
absl::Status Export(const OpRegistry& ops, const std::string& folder,
                    absl::Span<const NamedFunction> signatures,
                    absl::Span<const NamedVariable> variables);

}  // namespace keen::saved_model

#endif  // KEEN_LIB_GRAPH_EXPORT_EXPORT_H_
