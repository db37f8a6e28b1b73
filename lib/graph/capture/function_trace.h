// A function that is being traced: TF_CreateFunction.
#ifndef KEEN_LIB_GRAPH_CAPTURE_FUNCTION_TRACE_H_
#define KEEN_LIB_GRAPH_CAPTURE_FUNCTION_TRACE_H_

#include <string>
#include <vector>

#include "lib/graph/capture/graph_tracer.h"

namespace keen {

// Both record a graph, which is what runs. kMlir also writes it in the keen dialect.
enum class TracingEngine : uint8_t { kGraphDef, kMlir };

struct TracedFunction {
  proto::FunctionDef def;
  absl::StatusOr<std::string> ir;
};

class FunctionTrace {
 public:
  static absl::StatusOr<FunctionTrace> Start(const OpRegistry& ops, std::string name,
                                             TracingEngine engine);

  const Ref<Context>& context() const { return context_; }

  absl::StatusOr<Ref<Handle>> AddParameter(DType dtype, PartialShape shape);
  absl::StatusOr<TracedFunction> Finish(HandleSpan results) const;

 private:
  FunctionTrace(Ref<Context> context, std::string name, TracingEngine engine)
      : context_(std::move(context)), name_(std::move(name)), engine_(engine) {}

  absl::StatusOr<std::string> ToIr(absl::Span<const graph::Port> results) const;

  Ref<Context> context_;
  std::string name_;
  TracingEngine engine_;
  std::vector<graph::Port> parameters_;
};

}  // namespace keen

#endif  // KEEN_LIB_GRAPH_CAPTURE_FUNCTION_TRACE_H_
