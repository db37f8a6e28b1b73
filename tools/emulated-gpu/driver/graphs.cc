// Graphs, built node by node or captured from a stream.
#include <utility>

#include "tools/emulated-gpu/driver/state.h"

namespace keen::emu {
namespace {

constinit thread_local CUstreamCaptureMode thread_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

// Of the nodes that may run, the newest goes first, so that a missing edge shows.
std::vector<Work> Order(const Graph& graph) {
  std::vector<size_t> unmet(graph.nodes.size());
  std::vector<std::vector<size_t>> dependents(graph.nodes.size());
  std::set<size_t, std::greater<>> ready;
  for (size_t node = 0; node < graph.nodes.size(); ++node) {
    unmet[node] = graph.nodes[node].dependencies.size();
    for (const size_t dependency : graph.nodes[node].dependencies)
      dependents[dependency].push_back(node);
    if (unmet[node] == 0) ready.insert(node);
  }
  std::vector<Work> order;
  while (!ready.empty()) {
    const size_t node = ready.extract(ready.begin()).value();
    order.push_back(graph.nodes[node].work);
    for (const size_t dependent : dependents[node]) {
      if (--unmet[dependent] == 0) ready.insert(dependent);
    }
  }
  return order;
}

}  // namespace

void FailCapture(Stream& stream, CUresult code, const char* reason) {
  if (stream.capture) stream.capture->is_invalid = true;
  Fail(code, "a stream's capture is spoiled: %s", reason);
}

void ForbidCapturing(Stream& stream) {
  if (stream.capture)
    FailCapture(stream, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "this call cannot be captured");
}

void ForbidDuringCapture() {
  if (thread_mode == CU_STREAM_CAPTURE_MODE_RELAXED) return;
  for (const auto& stream : state().queues) {
    const std::optional<Capture>& capture = stream->capture;
    if (!capture || capture->mode == CU_STREAM_CAPTURE_MODE_RELAXED) continue;
    const bool are_global = capture->mode == CU_STREAM_CAPTURE_MODE_GLOBAL &&
                            thread_mode == CU_STREAM_CAPTURE_MODE_GLOBAL;
    if (are_global || capture->thread == std::this_thread::get_id()) {
      FailCapture(*stream, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "this call is unsafe meanwhile");
    }
  }
}

}  // namespace keen::emu

using namespace keen::emu;

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
  return Call(__func__, [&] { std::swap(Out(mode), thread_mode); });
}

CUresult cuStreamBeginCapture(CUstream hStream, CUstreamCaptureMode mode) {
  return Call(__func__, [&] {
    Stream& stream = StreamOf(hStream);
    if (&stream == stream.device.legacy_stream.get())
      Fail(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "the legacy stream cannot be captured");
    if (stream.capture) Fail(CUDA_ERROR_ILLEGAL_STATE, "the stream is being captured already");
    stream.capture = Capture{mode, std::this_thread::get_id()};
  });
}

CUresult cuStreamEndCapture(CUstream hStream, CUgraph* phGraph) {
  return Call(__func__, [&] {
    Out(phGraph) = nullptr;
    std::optional<Capture> capture = std::exchange(StreamOf(hStream).capture, std::nullopt);
    if (!capture) Fail(CUDA_ERROR_ILLEGAL_STATE, "the stream is not being captured");
    if (capture->mode != CU_STREAM_CAPTURE_MODE_RELAXED &&
        capture->thread != std::this_thread::get_id()) {
      Fail(CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD, "another thread began the capture");
    }
    if (capture->is_invalid) throw Error{CUDA_ERROR_STREAM_CAPTURE_INVALIDATED};
    *phGraph = state().graphs.Add(std::move(capture->graph));
  });
}

CUresult cuStreamIsCapturing(CUstream hStream, CUstreamCaptureStatus* captureStatus) {
  return Call(__func__, [&] {
    const std::optional<Capture>& capture = StreamOf(hStream).capture;
    Out(captureStatus) = !capture              ? CU_STREAM_CAPTURE_STATUS_NONE
                         : capture->is_invalid ? CU_STREAM_CAPTURE_STATUS_INVALIDATED
                                               : CU_STREAM_CAPTURE_STATUS_ACTIVE;
  });
}

CUresult cuGraphCreate(CUgraph* phGraph, unsigned flags) {
  return Call(__func__, [&] {
    Require(phGraph && flags == 0, "a result, and no flags");
    *phGraph = state().graphs.Add(Graph{});
  });
}

CUresult cuGraphAddKernelNode(CUgraphNode* phGraphNode, CUgraph hGraph,
                              const CUgraphNode* dependencies, size_t numDependencies,
                              const CUDA_KERNEL_NODE_PARAMS* nodeParams) {
  return Call(__func__, [&] {
    Require(phGraphNode && (dependencies || numDependencies == 0),
            "a result, and the dependencies");
    Graph& graph = *state().graphs.Get(hGraph);
    Graph::Node node{PrepareLaunch(Out(nodeParams), CurrentDevice())};
    for (CUgraphNode dependency : std::span(dependencies, numDependencies)) {
      Require(graph.indices.contains(dependency), "dependencies on nodes of this graph");
      node.dependencies.push_back(graph.indices[dependency]);
    }
    *phGraphNode = std::bit_cast<CUgraphNode>(NewHandle());
    graph.indices[*phGraphNode] = graph.nodes.size();
    graph.nodes.push_back(std::move(node));
  });
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* phGraphExec, CUgraph hGraph,
                                     unsigned long long flags) {
  return Call(__func__, [&] {
    CurrentDevice();
    Require(phGraphExec && flags == 0, "a result, and no flags");
    *phGraphExec = state().graph_execs.Add(Order(*state().graphs.Get(hGraph)));
  });
}

CUresult cuGraphLaunch(CUgraphExec hGraphExec, CUstream hStream) {
  return Call(__func__, [&] {
    Stream& stream = StreamOf(hStream);
    ForbidCapturing(stream);
    Enqueue(stream, [order = state().graph_execs.Get(hGraphExec)] {
      for (const Work& work : *order) work();
    });
  });
}

CUresult cuGraphDestroy(CUgraph hGraph) {
  return Call(__func__, [&] { state().graphs.Remove(hGraph); });
}

// Its queued launches still run.
CUresult cuGraphExecDestroy(CUgraphExec hGraphExec) {
  return Call(__func__, [&] { state().graph_execs.Remove(hGraphExec); });
}
