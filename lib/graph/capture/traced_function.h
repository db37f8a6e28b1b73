// What a trace has made: TF_AbstractFunction.
#ifndef KEEN_LIB_GRAPH_CAPTURE_TRACED_FUNCTION_H_
#define KEEN_LIB_GRAPH_CAPTURE_TRACED_FUNCTION_H_

#include <memory>
#include <string>
#include <vector>

#include "lib/formats/protos/graph.pb.h"
#include "lib/ops/shapes/value_info.h"
#include "lib/runtime/eager/closure.h"

namespace keen {

using Functions = std::vector<std::shared_ptr<const Function>>;

struct TracedFunction {
  proto::FunctionDef def;
  absl::StatusOr<std::string> ir;
  std::vector<ValueInfo> parameters;  // without the captures, which follow them in `def`
  std::vector<ValueInfo> results;
  std::vector<Capture> captures;
  Functions callees;  // at any depth
};

// The callees, and then the function with `def` as its definition.
absl::StatusOr<Functions> MakeFunctions(const TracedFunction& function,
                                        const proto::FunctionDef& def);

// Adds all, or none.
absl::Status AddFunctions(Context& context, const Functions& functions);

// The contexts that a traced function has been added to. If it has captures, it leaves them when
// this is destroyed, so that they keep no memory alive. Any thread may use it.
class Registrations {
 public:
  explicit Registrations(std::shared_ptr<const TracedFunction> function)
      : function_(std::move(function)) {}
  Registrations(const Registrations&) = delete;
  Registrations& operator=(const Registrations&) = delete;
  ~Registrations();

  // Quick if it has been added already.
  absl::Status AddTo(Context& context);

 private:
  const std::shared_ptr<const TracedFunction> function_;
  Mutex mutex_;
  Functions functions_;
  std::vector<Ref<Context>> to_leave_;
};

}  // namespace keen

#endif  // KEEN_LIB_GRAPH_CAPTURE_TRACED_FUNCTION_H_
