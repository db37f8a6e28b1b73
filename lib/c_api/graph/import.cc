// Importing a GraphDef: its options and results.
#include "lib/graph/import.h"

#include "lib/c_api/graph/objects.h"
#include "lib/c_api/messages.h"
#include "tensorflow/c/c_api_experimental.h"

using namespace keen;
using namespace keen::c_api;

struct TF_ImportGraphDefOptions {
  graph::ImportOptions value;
  absl::Status error;  // the first of the setters, which the import reports
};

struct TF_ImportGraphDefResults {
  std::vector<TF_Output> outputs;
  std::vector<TF_Operation*> opers;
  std::vector<graph::NamedPort> missing;  // owns the strings of `missing_names`
  std::vector<const char*> missing_names;
  std::vector<int> missing_indices;
};

namespace {

// Runs `set`, which uses `name`.
template <typename Setter>
void SetOption(TF_ImportGraphDefOptions* options, const char* name, Setter set) {
  if (options == nullptr) return;
  options->error.Update(CatchExceptions([&]() -> absl::Status {
    if (name == nullptr) return InvalidArgument("a name in the options is null");
    set(options->value);
    return absl::OkStatus();
  }));
}

absl::StatusOr<std::unique_ptr<TF_ImportGraphDefResults>> Import(
    TF_Graph* graph, const TF_Buffer* graph_def, const TF_ImportGraphDefOptions* options) {
  KEEN_REQUIRE_NON_NULL(graph);
  KEEN_REQUIRE_NON_NULL(options);
  KEEN_RETURN_IF_ERROR(options->error);
  KEEN_ASSIGN_OR_RETURN(auto def, ReadMessage<proto::GraphDef>(graph_def));
  KEEN_ASSIGN_OR_RETURN(graph::ImportResults imported,
                        graph::Import(std::move(def), options->value, *graph->value));
  auto results = std::make_unique<TF_ImportGraphDefResults>();
  for (graph::Port output : imported.outputs) results->outputs.push_back(Wrap(output));
  for (const graph::Node* node : imported.nodes) results->opers.push_back(Wrap(node));
  results->missing = std::move(imported.missing_unused_mappings);
  for (const graph::NamedPort& key : results->missing) {
    results->missing_names.push_back(key.node.c_str());
    results->missing_indices.push_back(key.index);
  }
  return results;
}

template <typename T>
void LendArray(TF_ImportGraphDefResults* results, std::vector<T> TF_ImportGraphDefResults::* list,
               int* count, T** items) {
  if (count != nullptr) *count = results != nullptr ? static_cast<int>((results->*list).size()) : 0;
  if (items != nullptr) *items = results != nullptr ? (results->*list).data() : nullptr;
}

}  // namespace

TF_ImportGraphDefOptions* TF_NewImportGraphDefOptions() {
  return new (std::nothrow) TF_ImportGraphDefOptions;
}

void TF_DeleteImportGraphDefOptions(TF_ImportGraphDefOptions* options) { delete options; }

void TF_ImportGraphDefOptionsSetPrefix(TF_ImportGraphDefOptions* options, const char* prefix) {
  SetOption(options, prefix, [&](auto& value) { value.prefix = prefix; });
}

void TF_ImportGraphDefOptionsSetUniquifyNames(TF_ImportGraphDefOptions* options,
                                              unsigned char enable) {
  if (options != nullptr) options->value.uniquify_names = enable != 0;
}

void TF_ImportGraphDefOptionsSetUniquifyPrefix(TF_ImportGraphDefOptions* options,
                                               unsigned char enable) {
  if (options != nullptr) options->value.uniquify_prefix = enable != 0;
}

void TF_ImportGraphDefOptionsSetValidateColocationConstraints(TF_ImportGraphDefOptions* options,
                                                              unsigned char enable) {
  if (options != nullptr) options->value.validate_colocation = enable != 0;
}

void TF_ImportGraphDefOptionsSetDefaultDevice(TF_ImportGraphDefOptions* options,
                                              const char* device_name) {
  SetOption(options, device_name, [&](auto& value) { value.default_device = device_name; });
}

void TF_ImportGraphDefOptionsAddInputMapping(TF_ImportGraphDefOptions* options,
                                             const char* src_name, int src_index, TF_Output dst) {
  SetOption(options, src_name,
            [&](auto& value) { value.input_map[{src_name, src_index}] = Unwrap(dst); });
}

void TF_ImportGraphDefOptionsRemapControlDependency(TF_ImportGraphDefOptions* options,
                                                    const char* src_name, TF_Operation* dst) {
  TF_ImportGraphDefOptionsAddInputMapping(options, src_name, graph::kControlIndex,
                                          {dst, graph::kControlIndex});
}

void TF_ImportGraphDefOptionsAddControlDependency(TF_ImportGraphDefOptions* options,
                                                  TF_Operation* oper) {
  SetOption(options, "", [&](auto& value) { value.control_dependencies.push_back(Unwrap(oper)); });
}

void TF_ImportGraphDefOptionsAddReturnOutput(TF_ImportGraphDefOptions* options, const char* name,
                                             int index) {
  SetOption(options, name, [&](auto& value) { value.return_outputs.push_back({name, index}); });
}

void TF_ImportGraphDefOptionsAddReturnOperation(TF_ImportGraphDefOptions* options,
                                                const char* name) {
  SetOption(options, name, [&](auto& value) { value.return_nodes.emplace_back(name); });
}

int TF_ImportGraphDefOptionsNumReturnOutputs(const TF_ImportGraphDefOptions* options) {
  return options == nullptr ? 0 : static_cast<int>(options->value.return_outputs.size());
}

int TF_ImportGraphDefOptionsNumReturnOperations(const TF_ImportGraphDefOptions* options) {
  return options == nullptr ? 0 : static_cast<int>(options->value.return_nodes.size());
}

void TF_GraphImportGraphDef(TF_Graph* graph, const TF_Buffer* graph_def,
                            const TF_ImportGraphDefOptions* options, TF_Status* status) {
  Guard(status, [&] { return Import(graph, graph_def, options).status(); });
}

void TF_GraphImportGraphDefWithReturnOutputs(TF_Graph* graph, const TF_Buffer* graph_def,
                                             const TF_ImportGraphDefOptions* options,
                                             TF_Output* return_outputs, int num_return_outputs,
                                             TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    if (const int wanted = TF_ImportGraphDefOptionsNumReturnOutputs(options);
        num_return_outputs != wanted) {
      return InvalidArgument("num_return_outputs is ", num_return_outputs, "; expected ", wanted);
    }
    KEEN_RETURN_IF_ERROR(CheckArray("return_outputs", return_outputs, num_return_outputs));
    KEEN_ASSIGN_OR_RETURN(const auto results, Import(graph, graph_def, options));
    std::ranges::copy(results->outputs, return_outputs);
    return absl::OkStatus();
  });
}

TF_ImportGraphDefResults* TF_GraphImportGraphDefWithResults(TF_Graph* graph,
                                                            const TF_Buffer* graph_def,
                                                            const TF_ImportGraphDefOptions* options,
                                                            TF_Status* status) {
  std::unique_ptr<TF_ImportGraphDefResults> results;
  Guard(status, [&]() -> absl::Status {
    KEEN_ASSIGN_OR_RETURN(results, Import(graph, graph_def, options));
    return absl::OkStatus();
  });
  return results.release();
}

TF_ImportGraphDefResults* TF_GraphImportGraphDefWithResultsNoSerialization(
    TF_Graph* /*graph*/, const TF_Buffer* /*graph_def*/,
    const TF_ImportGraphDefOptions* /*options*/, TF_Status* status) {
  SetStatus(status, TF_UNIMPLEMENTED,
            "Keen cannot read TensorFlow's C++ objects; use TF_GraphImportGraphDefWithResults");
  return nullptr;
}

void TF_DeleteImportGraphDefResults(TF_ImportGraphDefResults* results) { delete results; }

void TF_ImportGraphDefResultsReturnOutputs(TF_ImportGraphDefResults* results, int* num_outputs,
                                           TF_Output** outputs) {
  LendArray(results, &TF_ImportGraphDefResults::outputs, num_outputs, outputs);
}

void TF_ImportGraphDefResultsReturnOperations(TF_ImportGraphDefResults* results, int* num_opers,
                                              TF_Operation*** opers) {
  LendArray(results, &TF_ImportGraphDefResults::opers, num_opers, opers);
}

void TF_ImportGraphDefResultsMissingUnusedInputMappings(TF_ImportGraphDefResults* results,
                                                        int* num_mappings, const char*** src_names,
                                                        int** src_indexes) {
  LendArray(results, &TF_ImportGraphDefResults::missing_names, num_mappings, src_names);
  LendArray(results, &TF_ImportGraphDefResults::missing_indices, num_mappings, src_indexes);
}
