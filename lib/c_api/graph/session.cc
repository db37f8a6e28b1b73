// Sessions: making one, for a graph or a SavedModel, and running it.
#include "lib/graph/session/session.h"

#include <algorithm>
#include <cstring>

#include "lib/c_api/graph/objects.h"
#include "lib/c_api/messages.h"
#include "lib/formats/protos/config.pb.h"
#include "lib/formats/protos/run_metadata.pb.h"
#include "lib/graph/session/saved_model.h"

struct TF_SessionOptions {
  using ContextOptions = std::unique_ptr<TFE_ContextOptions, decltype(&TFE_DeleteContextOptions)>;

  ContextOptions context{TFE_NewContextOptions(), TFE_DeleteContextOptions};
  std::string target;
};

struct TF_Session {
  keen::session::Session value;
};

using namespace keen;
using namespace keen::c_api;
using session::RunSignature;
using session::Session;

namespace {

// The arguments that every kind of run has.
struct RunArguments {
  absl::StatusOr<RunSignature> ReadSignature() const {
    RunSignature run;
    KEEN_ASSIGN_OR_RETURN(run.feeds, UnwrapEach("inputs", inputs, num_inputs));
    KEEN_ASSIGN_OR_RETURN(run.fetches, UnwrapEach("outputs", outputs, num_outputs));
    KEEN_ASSIGN_OR_RETURN(run.targets, UnwrapEach("targets", targets, num_targets));
    return run;
  }

  const TF_Output* inputs;
  int num_inputs;
  const TF_Output* outputs;
  int num_outputs;
  const TF_Operation* const* targets;
  int num_targets;
};

// `runner` takes a signature and the fed values, and gives the fetched ones.
template <typename Runner>
void RunWith(const RunArguments& arguments, TF_Tensor* const* input_values,
             TF_Tensor** output_values, TF_Status* status, Runner runner) {
  Guard(status, [&]() -> absl::Status {
    KEEN_RETURN_IF_ERROR(CheckArray("output_values", output_values, arguments.num_outputs));
    std::fill_n(output_values, arguments.num_outputs, nullptr);
    KEEN_ASSIGN_OR_RETURN(const RunSignature run, arguments.ReadSignature());
    KEEN_RETURN_IF_ERROR(CheckArray("input_values", input_values, arguments.num_inputs));
    Session::Values feeds;
    for (int i = 0; i < arguments.num_inputs; ++i) {
      if (input_values[i] == nullptr) return InvalidArgument("input_values[", i, "] is null");
      feeds.push_back(input_values[i]->value);
    }
    KEEN_ASSIGN_OR_RETURN(Session::Values results, runner(run, feeds));
    std::vector<std::unique_ptr<TF_Tensor>> tensors;
    for (HostTensor& result : results)
      tensors.push_back(std::make_unique<TF_Tensor>(std::move(result)));
    for (size_t i = 0; i < tensors.size(); ++i) output_values[i] = tensors[i].release();
    return absl::OkStatus();
  });
}

absl::StatusOr<proto::RunOptions> ReadRunOptions(const TF_Buffer* buffer) {
  return buffer != nullptr ? ReadMessage<proto::RunOptions>(buffer) : proto::RunOptions();
}

absl::StatusOr<Session::Values> RunSession(Session& session, const RunSignature& run,
                                           const Session::Values& feeds,
                                           const proto::RunOptions& options,
                                           TF_Buffer* run_metadata) {
  const std::chrono::milliseconds timeout(options.timeout_in_ms());
  if (run_metadata != nullptr && run_metadata->length != 0)
    return InvalidArgument("run_metadata is not empty");
  if (run_metadata == nullptr || options.trace_level() == 0)
    return session.Run(run, feeds, timeout);
  proto::RunMetadata metadata;
  KEEN_ASSIGN_OR_RETURN(Session::Values results,
                        session.Run(run, feeds, timeout, metadata.mutable_step_stats()));
  KEEN_ASSIGN_OR_RETURN(const std::string bytes, Serialize(metadata));
  FillBuffer(*run_metadata, bytes);
  return results;
}

}  // namespace

TF_SessionOptions* TF_NewSessionOptions() { return new (std::nothrow) TF_SessionOptions; }

void TF_DeleteSessionOptions(TF_SessionOptions* options) { delete options; }

void TF_SetTarget(TF_SessionOptions* options, const char* target) {
  Guard(nullptr, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(options);
    options->target = target != nullptr ? target : "";
    return absl::OkStatus();
  });
}

void TF_SetConfig(TF_SessionOptions* options, const void* proto, size_t proto_length,
                  TF_Status* status) {
  TFE_ContextOptionsSetConfig(options != nullptr ? options->context.get() : nullptr, proto,
                              proto_length, status);
}

TF_Session* TF_LoadSessionFromSavedModel(const TF_SessionOptions* options,
                                         const TF_Buffer* run_options, const char* export_dir,
                                         const char* const* tags, int num_tags, TF_Graph* graph,
                                         TF_Buffer* meta_graph_def, TF_Status* status) {
  return Guard<TF_Session*>(status, nullptr, [&]() -> absl::StatusOr<TF_Session*> {
    KEEN_REQUIRE_NON_NULL(export_dir);
    KEEN_RETURN_IF_ERROR(CheckArray("tags", tags, num_tags));
    if (std::count(tags, tags + num_tags, nullptr) != 0) return InvalidArgument("a tag is null");
    if (meta_graph_def != nullptr && meta_graph_def->length != 0)
      return InvalidArgument("meta_graph_def is not empty");
    KEEN_ASSIGN_OR_RETURN(const proto::RunOptions init_options, ReadRunOptions(run_options));
    const std::chrono::milliseconds timeout(init_options.timeout_in_ms());
    TF_Status outcome;
    const auto close = [](TF_Session* unwanted) { TF_DeleteSession(unwanted, nullptr); };
    std::unique_ptr<TF_Session, decltype(close)> session(TF_NewSession(graph, options, &outcome));
    KEEN_RETURN_IF_ERROR(ToStatus(outcome));
    KEEN_ASSIGN_OR_RETURN(proto::SavedModel model, session::ReadSavedModel(export_dir));
    KEEN_ASSIGN_OR_RETURN(proto::MetaGraphDef meta_graph,
                          session::TakeMetaGraph(std::move(model), {tags, tags + num_tags}));
    const std::string bytes = meta_graph_def != nullptr ? meta_graph.SerializeAsString() : "";
    KEEN_RETURN_IF_ERROR(
        WithContext(export_dir, session::LoadMetaGraph(std::move(meta_graph), export_dir,
                                                       *graph->value, session->value, timeout)));
    if (meta_graph_def != nullptr) FillBuffer(*meta_graph_def, bytes);
    return session.release();
  });
}

TF_Session* TF_NewSession(TF_Graph* graph, const TF_SessionOptions* options, TF_Status* status) {
  return Guard<TF_Session*>(status, nullptr, [&]() -> absl::StatusOr<TF_Session*> {
    KEEN_REQUIRE_NON_NULL(graph);
    KEEN_REQUIRE_NON_NULL(options);
    if (!options->target.empty()) {
      return Error(absl::StatusCode::kNotFound, "the target is \"", options->target,
                   "\", but sessions run only in this process");
    }
    TF_Status outcome;
    auto context = Ref<Context>::Adopt(Unwrap(TFE_NewContext(options->context.get(), &outcome)));
    KEEN_RETURN_IF_ERROR(ToStatus(outcome));
    return new TF_Session{{graph->value, std::move(context)}};
  });
}

void TF_CloseSession(TF_Session* session, TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(session);
    session->value.Close();
    return absl::OkStatus();
  });
}

void TF_DeleteSession(TF_Session* session, TF_Status* status) {
  if (session == nullptr) return Report(status, absl::OkStatus());
  TF_CloseSession(session, status);
  delete session;
}

TF_DeviceList* TF_SessionListDevices(TF_Session* session, TF_Status* status) {
  return TFE_ContextListDevices(session != nullptr ? Wrap(&session->value.context()) : nullptr,
                                status);
}

void TF_ExtendSession(TF_Session* session, TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(session);
    return session->value.Extend();
  });
}

void TF_SessionRun(TF_Session* session, const TF_Buffer* run_options, const TF_Output* inputs,
                   TF_Tensor* const* input_values, int num_inputs, const TF_Output* outputs,
                   TF_Tensor** output_values, int num_outputs, const TF_Operation* const* targets,
                   int num_targets, TF_Buffer* run_metadata, TF_Status* status) {
  RunWith({inputs, num_inputs, outputs, num_outputs, targets, num_targets}, input_values,
          output_values, status,
          [&](const RunSignature& run,
              const Session::Values& feeds) -> absl::StatusOr<Session::Values> {
            KEEN_REQUIRE_NON_NULL(session);
            KEEN_ASSIGN_OR_RETURN(const proto::RunOptions options, ReadRunOptions(run_options));
            return RunSession(session->value, run, feeds, options, run_metadata);
          });
}

void TF_SessionPRunSetup(TF_Session* session, const TF_Output* inputs, int num_inputs,
                         const TF_Output* outputs, int num_outputs,
                         const TF_Operation* const* targets, int num_targets, const char** handle,
                         TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(handle);
    *handle = nullptr;
    KEEN_REQUIRE_NON_NULL(session);
    const RunArguments arguments{inputs, num_inputs, outputs, num_outputs, targets, num_targets};
    KEEN_ASSIGN_OR_RETURN(const RunSignature declared, arguments.ReadSignature());
    KEEN_ASSIGN_OR_RETURN(const std::string name, session->value.StartPartialRun(declared));
    *handle = std::strcpy(new char[name.size() + 1], name.c_str());
    return absl::OkStatus();
  });
}

void TF_SessionPRun(TF_Session* session, const char* handle, const TF_Output* inputs,
                    TF_Tensor* const* input_values, int num_inputs, const TF_Output* outputs,
                    TF_Tensor** output_values, int num_outputs, const TF_Operation* const* targets,
                    int num_targets, TF_Status* status) {
  RunWith({inputs, num_inputs, outputs, num_outputs, targets, num_targets}, input_values,
          output_values, status,
          [&](const RunSignature& run,
              const Session::Values& feeds) -> absl::StatusOr<Session::Values> {
            KEEN_REQUIRE_NON_NULL(session);
            KEEN_REQUIRE_NON_NULL(handle);
            return session->value.ContinuePartialRun(handle, run, feeds);
          });
}

void TF_DeletePRunHandle(const char* handle) { delete[] handle; }
