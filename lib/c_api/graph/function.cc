// Functions: making them from graphs and messages, and keeping them in graphs.
#include "lib/c_api/attr_arguments.h"
#include "lib/c_api/graph/objects.h"
#include "lib/c_api/messages.h"
#include "lib/graph/to_function.h"
#include "tensorflow/c/c_api_experimental.h"

using namespace keen;
using namespace keen::c_api;

namespace {

// None if `names` is null.
absl::StatusOr<std::vector<std::string>> ReadNames(const char* const* names, int count) {
  return ReadList<std::vector<std::string>>(true, names == nullptr ? 0 : count,
                                            [&](int i) -> absl::StatusOr<std::string> {
                                              KEEN_REQUIRE_NON_NULL(names[i]);
                                              return names[i];
                                            });
}

}  // namespace

TF_Function* TF_GraphToFunction(const TF_Graph* graph, const char* name, unsigned char append_hash,
                                int num_opers, const TF_Operation* const* opers, int num_inputs,
                                const TF_Output* inputs, int num_outputs, const TF_Output* outputs,
                                const char* const* output_names, const TF_FunctionOptions* options,
                                const char* description, TF_Status* status) {
  return TF_GraphToFunctionWithControlOutputs(
      graph, name, append_hash, num_opers, opers, num_inputs, inputs, num_outputs, outputs,
      output_names, 0, nullptr, nullptr, options, description, status);
}

TF_Function* TF_GraphToFunctionWithControlOutputs(
    const TF_Graph* graph, const char* name, unsigned char append_hash, int num_opers,
    const TF_Operation* const* opers, int num_inputs, const TF_Output* inputs, int num_outputs,
    const TF_Output* outputs, const char* const* output_names, int num_control_outputs,
    const TF_Operation* const* control_outputs, const char* const* control_output_names,
    const TF_FunctionOptions* /*options*/, const char* description, TF_Status* status) {
  return Guard<TF_Function*>(status, nullptr, [&]() -> absl::StatusOr<TF_Function*> {
    KEEN_REQUIRE_NON_NULL(graph);
    KEEN_REQUIRE_NON_NULL(name);
    graph::FunctionSpec spec{.name = name, .append_hash = append_hash != 0};
    if (description != nullptr) spec.description = description;
    if (num_opers != -1) {
      KEEN_ASSIGN_OR_RETURN(spec.body, UnwrapEach("opers", opers, num_opers));
    }
    KEEN_ASSIGN_OR_RETURN(spec.inputs, UnwrapEach("inputs", inputs, num_inputs));
    KEEN_ASSIGN_OR_RETURN(spec.outputs, UnwrapEach("outputs", outputs, num_outputs));
    KEEN_ASSIGN_OR_RETURN(spec.output_names, ReadNames(output_names, num_outputs));
    KEEN_ASSIGN_OR_RETURN(spec.control_outputs,
                          UnwrapEach("control_outputs", control_outputs, num_control_outputs));
    KEEN_ASSIGN_OR_RETURN(spec.control_output_names,
                          ReadNames(control_output_names, num_control_outputs));
    KEEN_ASSIGN_OR_RETURN(proto::FunctionDef def, ToFunction(*graph->value, spec));
    return new TF_Function{std::move(def)};
  });
}

TF_Function* TF_FunctionImportFunctionDef(const void* proto, size_t proto_length,
                                          TF_Status* status) {
  return Guard<TF_Function*>(status, nullptr, [&]() -> absl::StatusOr<TF_Function*> {
    KEEN_ASSIGN_OR_RETURN(auto def, Parse<keen::proto::FunctionDef>(proto, proto_length));
    return new TF_Function{std::move(def)};
  });
}

void TF_FunctionToFunctionDef(TF_Function* function, TF_Buffer* function_def, TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(function);
    return WriteMessage(function->def, function_def);
  });
}

void TF_DeleteFunction(TF_Function* function) { delete function; }

const char* TF_FunctionName(TF_Function* function) {
  return function == nullptr ? "" : function->def.signature().name().c_str();
}

void TF_FunctionSetAttrValueProto(TF_Function* function, const char* attr_name, const void* proto,
                                  size_t proto_length, TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(function);
    KEEN_REQUIRE_NON_NULL(attr_name);
    KEEN_ASSIGN_OR_RETURN((*function->def.mutable_attr())[attr_name],
                          Parse<keen::proto::AttrValue>(proto, proto_length));
    return absl::OkStatus();
  });
}

void TF_FunctionGetAttrValueProto(TF_Function* function, const char* attr_name, TF_Buffer* value,
                                  TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(function);
    KEEN_REQUIRE_NON_NULL(attr_name);
    const auto found = function->def.attr().find(attr_name);
    if (found != function->def.attr().end()) return WriteMessage(found->second, value);
    return InvalidArgument("function \"", function->def.signature().name(),
                           "\" has no attribute \"", attr_name, "\"");
  });
}

void TF_GraphCopyFunction(TF_Graph* graph, const TF_Function* function, const TF_Function* gradient,
                          TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(graph);
    KEEN_REQUIRE_NON_NULL(function);
    const auto lock = graph->value->Lock();
    if (gradient == nullptr) return graph->value->functions().Add(function->def);
    proto::FunctionDefLibrary library;
    *library.add_function() = function->def;
    *library.add_function() = gradient->def;
    proto::GradientDef& link = *library.add_gradient();
    link.set_function_name(function->def.signature().name());
    link.set_gradient_func(gradient->def.signature().name());
    return graph->value->functions().Add(library);
  });
}

void TF_GraphRemoveFunction(TF_Graph* graph, const char* name, TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(graph);
    KEEN_REQUIRE_NON_NULL(name);
    const auto lock = graph->value->Lock();
    return graph->value->functions().Remove(name);
  });
}

int TF_GraphNumFunctions(TF_Graph* graph) {
  if (graph == nullptr) return 0;
  const auto lock = graph->value->Lock();
  return static_cast<int>(graph->value->functions().by_name().size());
}

int TF_GraphGetFunctions(TF_Graph* graph, TF_Function** functions, int max_functions,
                         TF_Status* status) {
  int count = 0;
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(graph);
    KEEN_RETURN_IF_ERROR(CheckArray("functions", functions, max_functions));
    const auto lock = graph->value->Lock();
    for (const auto& [name, function] : graph->value->functions().by_name()) {
      if (count == max_functions) break;
      functions[count] = new TF_Function{function->def};
      ++count;
    }
    return absl::OkStatus();
  });
  return count;
}
