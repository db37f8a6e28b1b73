#include "lib/graph/session/session.h"

#include <ranges>

#include "absl/cleanup/cleanup.h"
#include "lib/graph/functions/function.h"
#include "lib/graph/session/run_flattener.h"
#include "lib/runtime/eager/call_observer.h"
#include "lib/runtime/trace/thread_state.h"

namespace keen::session {
namespace {

// Copies, because an op on memory that the client can write would have to run at once, unfused.
absl::StatusOr<Handles> ToHandles(const Session::Values& feeds) {
  Handles handles;
  for (const HostTensor& feed : feeds) {
    KEEN_ASSIGN_OR_RETURN(HostTensor copy, feed.Clone());
    handles.push_back(HandleFromHost(std::move(copy)));
  }
  return handles;
}

// Computes the results together, and copies those that a variable, a constant or another result
// shares.
absl::StatusOr<Session::Values> ToValues(Handles results) {
  KEEN_RETURN_IF_ERROR(ThreadState::Current().trace.Flush());
  Session::Values values;
  for (Ref<Handle>& result : results) {
    KEEN_ASSIGN_OR_RETURN(HostTensor value, result->Evaluate());
    result = nullptr;
    if (!value.buffer->HasOneReference()) {
      KEEN_ASSIGN_OR_RETURN(value, value.Clone());
    }
    values.push_back(std::move(value));
  }
  return values;
}

bool HasFixedShapes(const RunSignature& run) {
  return std::ranges::all_of(run.feeds, [](Port feed) {
    const PartialShape& shape = graph::InfoOf(feed).shape;
    return shape.has_rank && std::ranges::count(shape.sizes | std::views::drop(1), -1) == 0;
  });
}

// A run is like the inside of a call: its nodes take inputs from any device.
CallSite SiteOfRun(Context& context, Cancellation& cancellation, const FunctionTable& functions) {
  return {.context = &context, .cancellation = &cancellation, .depth = 1, .functions = &functions};
}

// The nodes of a whole run, if it makes sense and Keen has their ops.
absl::StatusOr<std::vector<const Node*>> PlanRun(const graph::Graph& graph,
                                                 const RunSignature& run) {
  if (run.fetches.empty() && run.targets.empty())
    return InvalidArgument("a run needs at least one fetch or target");
  PortSet fed;
  for (Port feed : run.feeds) {
    if (!fed.insert(feed).second) return InvalidArgument(ToString(feed), " is fed twice");
  }
  std::vector<const Node*> nodes = NeededNodes(run);
  KEEN_RETURN_IF_ERROR(CheckOpsExist(graph, nodes));
  return nodes;
}

}  // namespace

absl::Status Session::CheckOpen() const {
  return closing_->Check().ok() ? absl::OkStatus() : absl::CancelledError("the session is closed");
}

void Session::Close() {
  closing_->Cancel();
  {
    const auto lock = graph_->Lock();
    partial_runs_.clear();
    runners_.Clear();
  }
  context_->Close();
}

absl::Status Session::Extend() {
  KEEN_RETURN_IF_ERROR(CheckOpen());
  const auto lock = graph_->Lock();
  visible_nodes_ = graph_->node_count();
  return FollowGraph();
}

// New nodes change nothing that was made from older ones, but edits may.
absl::Status Session::FollowGraph() {
  if (std::exchange(revision_, graph_->revision()) != graph_->revision()) {
    runners_.Clear();
    body_maker_ = {};
  }
  const graph::GraphFunctions::Map& current = graph_->functions().by_name();
  if (current == functions_) return absl::OkStatus();
  runners_.Clear();
  std::erase_if(functions_, [&](const auto& entry) {
    return graph_->functions().Find(entry.first) != entry.second &&
           context_->functions().Remove(entry.first).ok();
  });
  for (const auto& [name, function] : current) {
    if (functions_.contains(name)) continue;
    KEEN_RETURN_IF_ERROR(AddFunction(*context_, function->def));
    functions_[name] = function;
  }
  return absl::OkStatus();
}

absl::Status Session::CheckVisible(const Node* node) const {
  KEEN_RETURN_IF_ERROR(graph_->CheckNode(node));
  if (!visible_nodes_ || node->id < *visible_nodes_) return absl::OkStatus();
  return Error(absl::StatusCode::kNotFound, "node \"", node->name(),
               "\" was added after the session was last extended");
}

void Session::Forbid(const Node& node, const absl::Status& reason) {
  const auto lock = graph_->Lock();
  forbidden_.emplace(&node, reason);
  runners_.Clear();
}

absl::Status Session::CheckAllowed(absl::Span<const Node* const> nodes) const {
  for (const Node* node : nodes) {
    if (const auto found = forbidden_.find(node); found != forbidden_.end()) return found->second;
  }
  return absl::OkStatus();
}

absl::Status Session::Admit(const RunSignature& run, const Values& feeds) {
  KEEN_RETURN_IF_ERROR(CheckOpen());
  for (const Node* target : run.targets) KEEN_RETURN_IF_ERROR(CheckVisible(target));
  for (const std::vector<Port>* outputs : {&run.feeds, &run.fetches}) {
    for (Port output : *outputs) {
      KEEN_RETURN_IF_ERROR(CheckVisible(output.node));
      if (const absl::Status status = graph_->CheckOutput(output); !status.ok())
        return InvalidArgument(status.message());
    }
  }
  for (size_t i = 0; i < feeds.size(); ++i) {
    const DType expected = graph::InfoOf(run.feeds[i]).dtype;
    if (expected == DType::kInvalid || expected == feeds[i].type.dtype) continue;
    return InvalidArgument(ToString(run.feeds[i]), " is fed ", ToString(feeds[i].type),
                           "; expected ", Name(expected));
  }
  return FollowGraph();
}

absl::StatusOr<std::shared_ptr<Runner>> Session::FindRunner(const CallSite& site,
                                                            const BodyKey& key) {
  if (std::shared_ptr<Runner> runner = runners_.Find(key)) return runner;
  const auto& [run, dtypes] = key;
  KEEN_ASSIGN_OR_RETURN(const std::vector<const Node*> nodes, PlanRun(*graph_, run));
  KEEN_RETURN_IF_ERROR(CheckAllowed(nodes));
  KEEN_ASSIGN_OR_RETURN(auto body, body_maker_.Make(site, nodes, run, dtypes));
  return runners_.Insert(key, std::make_shared<Runner>(std::move(body), HasFixedShapes(run)),
                         /*weight=*/1);
}

absl::StatusOr<Session::Values> Session::RunAsStep(Tiering tiering,
                                                   absl::FunctionRef<absl::Status(Handles&)> run) {
  Trace& trace = ThreadState::Current().trace;
  const absl::Cleanup restore = [&trace, outer = trace.StartOver({&plans_, tiering})] {
    trace.StartOver(outer);
  };
  Handles results;
  {
    const ScopedUnobserved unobserved;
    context_->StartStep();
    const absl::Cleanup end_step = [&] { context_->EndStep(); };
    KEEN_RETURN_IF_ERROR(run(results));
  }
  return ToValues(std::move(results));
}

absl::StatusOr<Session::Values> Session::RunUntilCancelled(const RunSignature& run,
                                                           const Values& feeds,
                                                           Cancellation& cancellation,
                                                           proto::StepStats* stats) {
  KEEN_ASSIGN_OR_RETURN(Handles arguments, ToHandles(feeds));
  auto lock = graph_->Lock();
  KEEN_RETURN_IF_ERROR(Admit(run, feeds));
  const Ref<FunctionTable> functions = context_->functions().Snapshot();
  const CallSite site = SiteOfRun(*context_, cancellation, *functions);
  KEEN_ASSIGN_OR_RETURN(const auto runner, FindRunner(site, {run, DTypesOf(arguments)}));
  lock.unlock();
  if (stats != nullptr) {
    return RunAsStep(Tiering::kAtOnce, [&](Handles& results) {
      return RunTimed(runner->body(), site, std::move(arguments), results, *stats);
    });
  }
  return RunAsStep(runner->NextTiering(), [&](Handles& results) {
    return runner->Run(site, std::move(arguments), results);
  });
}

absl::StatusOr<Session::Values> Session::WithTimeout(
    std::chrono::milliseconds timeout,
    absl::FunctionRef<absl::StatusOr<Values>(Cancellation&)> run) {
  Values results;
  KEEN_RETURN_IF_ERROR(RunWithTimeout(
      closing_.get(), timeout.count() > 0 ? timeout : context_->operation_timeout(),
      [&](Cancellation* cancellation) -> absl::Status {
        KEEN_ASSIGN_OR_RETURN(results, run(*cancellation));
        // As in TensorFlow, a run that ends late has failed.
        return cancellation->has_deadline() ? cancellation->Check() : absl::OkStatus();
      }));
  return results;
}

absl::StatusOr<Session::Values> Session::Run(const RunSignature& run, const Values& feeds,
                                             std::chrono::milliseconds timeout,
                                             proto::StepStats* stats) {
  return WithTimeout(timeout, [&](Cancellation& cancellation) {
    return RunUntilCancelled(run, feeds, cancellation, stats);
  });
}

absl::StatusOr<Program> Session::ToProgram(const RunSignature& run, const Values& feeds) {
  KEEN_ASSIGN_OR_RETURN(const Handles arguments, ToHandles(feeds));
  const auto lock = graph_->Lock();
  KEEN_RETURN_IF_ERROR(Admit(run, feeds));
  const Ref<FunctionTable> functions = context_->functions().Snapshot();
  CallSite site = SiteOfRun(*context_, *closing_, *functions);
  site.node_name = "";
  KEEN_ASSIGN_OR_RETURN(const auto runner, FindRunner(site, {run, DTypesOf(arguments)}));
  const auto flattener = std::make_shared<RunFlattener>();
  ObserveThisThread(flattener);
  const absl::Cleanup forget = [&] { std::erase(ThreadState::Current().observers, flattener); };
  Handles results;
  KEEN_RETURN_IF_ERROR(runner->body().Run(site, arguments, results));
  return flattener->Finish(arguments, results);
}

absl::StatusOr<std::string> Session::StartPartialRun(const RunSignature& declared) {
  const auto lock = graph_->Lock();
  KEEN_RETURN_IF_ERROR(Admit(declared, {}));
  KEEN_ASSIGN_OR_RETURN(const std::vector<const Node*> nodes, PlanRun(*graph_, declared));
  KEEN_RETURN_IF_ERROR(CheckAllowed(nodes));
  std::string name = absl::StrCat("partial run ", ++partial_run_count_);
  partial_runs_[name] = std::make_shared<PartialRun>(declared);
  return name;
}

absl::StatusOr<Session::Values> Session::RunStage(PartialRun& partial, const RunSignature& call,
                                                  const Values& feeds, Cancellation& cancellation) {
  KEEN_ASSIGN_OR_RETURN(const Handles fed, ToHandles(feeds));
  auto lock = graph_->Lock();
  KEEN_RETURN_IF_ERROR(Admit(call, feeds));
  KEEN_ASSIGN_OR_RETURN(const PartialRun::Stage stage, partial.Begin(call, fed));
  const Ref<FunctionTable> functions = context_->functions().Snapshot();
  const CallSite site = SiteOfRun(*context_, cancellation, *functions);
  KEEN_ASSIGN_OR_RETURN(const auto body,
                        body_maker_.Make(site, stage.nodes, stage.run, DTypesOf(stage.arguments)));
  lock.unlock();
  return RunAsStep(Tiering::kAtOnce, [&](Handles& results) {
    KEEN_RETURN_IF_ERROR(body->Run(site, stage.arguments, results));
    partial.End(stage, results);
    results.resize(call.fetches.size());
    return absl::OkStatus();
  });
}

absl::StatusOr<Session::Values> Session::ContinuePartialRun(const std::string& name,
                                                            const RunSignature& call,
                                                            const Values& feeds) {
  KEEN_RETURN_IF_ERROR(CheckOpen());
  auto lock = graph_->Lock();
  const auto found = partial_runs_.find(name);
  if (found == partial_runs_.end())
    return InvalidArgument("\"", name, "\" is not a partial run, or has ended");
  const std::shared_ptr<PartialRun> partial = found->second;
  lock.unlock();

  const std::scoped_lock one_call_at_a_time(partial->mutex());
  absl::StatusOr<Values> results = WithTimeout({}, [&](Cancellation& cancellation) {
    return RunStage(*partial, call, feeds, cancellation);
  });
  lock.lock();
  if (!results.ok() || partial->is_finished()) partial_runs_.erase(name);
  return results;
}

}  // namespace keen::session
