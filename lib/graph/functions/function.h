// FunctionDefs as ops that the runtime can call.
#ifndef KEEN_LIB_GRAPH_FUNCTIONS_FUNCTION_H_
#define KEEN_LIB_GRAPH_FUNCTIONS_FUNCTION_H_

#include <memory>

#include "absl/status/statusor.h"
#include "lib/formats/protos/graph.pb.h"
#include "lib/runtime/eager/closure.h"
#include "lib/support/lru_cache.h"

namespace keen {

class Body;
class RepeatedBody;

// Any thread may use it.
class DefinedFunction : public Closure {
 public:
  // Null unless `op` is one of the site's functions.
  static std::shared_ptr<const DefinedFunction> Of(const CallSite& site, const OpDef& op);

  explicit DefinedFunction(bool is_never_inlined);

  // For a call with this signature, with the functions that the site has.
  absl::StatusOr<std::shared_ptr<const Body>> FindBody(const CallSite& site,
                                                       const Signature& signature) const;
  absl::Status Run(CompositeCall& call) const;
  std::optional<absl::Status> CallControlFlow(const CallSite& site, const OpCall& call,
                                              Handles& outputs) const override;

  const uint64_t id;
  const bool is_never_inlined;  // so all its callers share its nodes
  // The loops whose body it is, by the id of their condition.
  mutable LruCache<uint64_t, RepeatedBody> loops;

 private:
  mutable LruCache<std::string, const Body> bodies_;  // by serialised attributes
};

// Checks only the signature. The body is checked at the first call with each set of attributes.
absl::StatusOr<std::shared_ptr<const Function>> MakeFunction(const proto::FunctionDef& definition,
                                                             std::vector<Capture> captures = {});

// Whether they have equal definitions and the same captures.
bool IsSameFunction(const Function& a, const Function& b);

// FunctionLibrary::Add, and INVALID_ARGUMENT for a function that has the name of an op, or other
// captures than the one of its name.
absl::Status AddFunction(Context& context, std::shared_ptr<const Function> function);
absl::Status AddFunction(Context& context, const proto::FunctionDef& definition);

}  // namespace keen

#endif  // KEEN_LIB_GRAPH_FUNCTIONS_FUNCTION_H_
