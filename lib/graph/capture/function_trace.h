// A function that is being traced: TF_CreateFunction.
#ifndef KEEN_LIB_GRAPH_CAPTURE_FUNCTION_TRACE_H_
#define KEEN_LIB_GRAPH_CAPTURE_FUNCTION_TRACE_H_

#include <memory>
#include <string>
#include <vector>

#include "lib/graph/capture/graph_tracer.h"
#include "lib/graph/capture/traced_function.h"
#include "lib/graph/to_function.h"

namespace keen {

// Both record a graph, which is what runs. kMlir also writes it in the keen dialect.
enum class TracingEngine : uint8_t { kGraphDef, kMlir };

// A larger tensor is captured instead of being copied into a constant.
inline constexpr int64_t kMaxConstantElements = 1024;

class FunctionTrace : public GraphTracer {
 public:
  // Gives the context that traces. `enclosing` may be null.
  static absl::StatusOr<Ref<Context>> Start(const OpRegistry& ops, Ref<Context> enclosing,
                                            std::string name, TracingEngine engine);
  // Null unless the context is one of those.
  static FunctionTrace* Of(const Context& context) {
    return dynamic_cast<FunctionTrace*>(context.tracer());
  }

  FunctionTrace(const OpRegistry& ops, std::string name, TracingEngine engine)
      : GraphTracer(std::make_shared<graph::Graph>(ops), ""),
        name_(std::move(name)),
        engine_(engine) {}

  absl::StatusOr<Ref<Handle>> AddParameter(DType dtype, PartialShape shape);
  absl::StatusOr<TracedFunction> Finish(HandleSpan results);

  // Captures variables, large tensors and the values of enclosing traces.
  absl::Status Record(const CallSite& site, const OpCall& call, Handles& outputs) override;

 private:
  absl::StatusOr<graph::Port> AddPlaceholder(DType dtype, PartialShape shape,
                                             absl::string_view name);
  absl::StatusOr<graph::Port> AddCapture(Capture capture, const ValueInfo& info);
  bool IsInside(const graph::Graph& other) const;
  // Replaces each value that has to be captured by its placeholder.
  absl::StatusOr<Handles> CaptureAll(HandleSpan values);
  absl::Status RecordRead(const CallSite& site, const OpCall& call, Handles& outputs);
  absl::StatusOr<Functions> FindCallees(const proto::FunctionDef& def);
  absl::StatusOr<std::string> ToIr(const graph::FunctionSpec& spec) const;

  const std::string name_;
  const TracingEngine engine_;
  Context* context_ = nullptr;  // owns this
  // Under the graph's lock.
  std::vector<graph::Port> parameters_;
  std::vector<Capture> captures_;
  std::vector<graph::Port> capture_ports_;
  absl::flat_hash_map<const void*, size_t> capture_indices_;  // by Capture::identity
  Handles snapshotted_;  // kept so that no other handle gets the identity of one
  // The latest read of each captured variable, while no other op has touched state.
  absl::flat_hash_map<graph::Port, graph::Port> reads_;
};

}  // namespace keen

#endif  // KEEN_LIB_GRAPH_CAPTURE_FUNCTION_TRACE_H_
