// Editing finished nodes.
#include "lib/c_api/graph/objects.h"
#include "lib/c_api/messages.h"

using namespace keen;
using namespace keen::c_api;

void TF_UpdateEdge(TF_Graph* graph, TF_Output new_src, TF_Input dst, TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(graph);
    return graph->value->SetInput(Unwrap(dst), Unwrap(new_src));
  });
}

void TF_AddWhileInputHack(TF_Graph* graph, TF_Output new_src, TF_Operation* dst,
                          TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(graph);
    KEEN_REQUIRE_NON_NULL(dst);
    const std::string& op = Unwrap(dst)->def.op();
    if (op != "While" && op != "StatelessWhile") {
      return Error(absl::StatusCode::kInternal, "dst is a ", op, " node; expected While");
    }
    return graph->value->AppendInput(Unwrap(dst), Unwrap(new_src));
  });
}

void TF_AddOperationControlInput(TF_Graph* graph, TF_Operation* oper, TF_Operation* input) {
  Guard(nullptr, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(graph);
    return graph->value->AddControlInput(Unwrap(oper), Unwrap(input));
  });
}

void TF_RemoveAllControlInputs(TF_Graph* graph, TF_Operation* oper) {
  Guard(nullptr, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(graph);
    return graph->value->ClearControlInputs(Unwrap(oper));
  });
}

void TF_SetRequestedDevice(TF_Graph* graph, TF_Operation* oper, const char* device_name) {
  Guard(nullptr, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(graph);
    KEEN_REQUIRE_NON_NULL(device_name);
    return graph->value->EditDef(Unwrap(oper), [&](proto::NodeDef& def) {
      def.set_device(device_name);
      if (def.device().empty()) def.clear_device();
    });
  });
}

void TF_SetAttr(TF_Graph* graph, TF_Operation* oper, const char* attr_name, TF_Buffer* attr_value,
                TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(graph);
    KEEN_REQUIRE_NON_NULL(attr_name);
    KEEN_ASSIGN_OR_RETURN(const auto value, ReadMessage<proto::AttrValue>(attr_value));
    return graph->value->SetAttr(Unwrap(oper), attr_name, &value);
  });
}

void TF_ClearAttr(TF_Graph* graph, TF_Operation* oper, const char* attr_name, TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(graph);
    KEEN_REQUIRE_NON_NULL(attr_name);
    return graph->value->SetAttr(Unwrap(oper), attr_name, nullptr);
  });
}

void TF_SetFullType(TF_Graph* graph, TF_Operation* oper, const TF_Buffer* full_type) {
  Guard(nullptr, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(graph);
    KEEN_ASSIGN_OR_RETURN(const auto type, ReadMessage<proto::FullTypeDef>(full_type));
    return graph->value->EditDef(
        Unwrap(oper), [&](proto::NodeDef& def) { *def.mutable_experimental_type() = type; });
  });
}
