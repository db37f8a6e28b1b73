// A graph as a whole, and what is known of its tensors.
#include <cstring>

#include "lib/c_api/attr_arguments.h"
#include "lib/c_api/graph/objects.h"
#include "lib/c_api/messages.h"
#include "lib/catalog/builtin_ops.h"
#include "lib/formats/serialization/op_def_proto.h"
#include "lib/formats/serialization/tensor_proto.h"
#include "lib/graph/debug_string.h"
#include "lib/graph/evaluation.h"
#include "lib/graph/graph_def.h"
#include "tensorflow/c/c_api_experimental.h"

using namespace keen;
using namespace keen::c_api;

namespace {

absl::StatusOr<ValueInfo> ReadInfo(TF_Graph* graph, TF_Output output) {
  KEEN_REQUIRE_NON_NULL(graph);
  const auto lock = graph->value->Lock();
  KEEN_RETURN_IF_ERROR(graph->value->CheckOutput(Unwrap(output)));
  return InfoOf(Unwrap(output));
}

// A copy of what `describe` gives, for free().
template <typename Describer>
char* NewDebugString(const void* object, size_t* length, Describer describe) {
  if (length != nullptr) *length = 0;
  return Guard<char*>(nullptr, nullptr, [&]() -> absl::StatusOr<char*> {
    KEEN_REQUIRE_NON_NULL(object);
    char* text = strdup(describe().c_str());
    if (text != nullptr && length != nullptr) *length = std::strlen(text);
    return text;
  });
}

}  // namespace

TF_Graph* TF_NewGraph() {
  return Guard<TF_Graph*>(nullptr, nullptr, []() -> absl::StatusOr<TF_Graph*> {
    auto value = std::make_shared<graph::Graph>(BuiltinOps());
    return new TF_Graph{std::move(value)};
  });
}

void TF_DeleteGraph(TF_Graph* graph) { delete graph; }

TF_Operation* TF_GraphOperationByName(TF_Graph* graph, const char* name) {
  return graph == nullptr || name == nullptr ? nullptr : Wrap(graph->value->Find(name));
}

TF_Operation* TF_GraphNextOperation(TF_Graph* graph, size_t* position) {
  if (graph == nullptr || position == nullptr || *position >= graph->value->node_count()) {
    return nullptr;
  }
  return Wrap(&graph->value->node(static_cast<int>((*position)++)));
}

void TF_GraphToGraphDef(TF_Graph* graph, TF_Buffer* graph_def, TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(graph);
    return WriteMessage(ToGraphDef(*graph->value), graph_def);
  });
}

void TF_GraphVersions(TF_Graph* graph, TF_Buffer* version_def, TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(graph);
    const auto lock = graph->value->Lock();
    return WriteMessage(graph->value->versions(), version_def);
  });
}

void TF_GraphGetOpDef(TF_Graph* graph, const char* op_name, TF_Buffer* op_def, TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(graph);
    KEEN_REQUIRE_NON_NULL(op_name);
    const auto lock = graph->value->Lock();
    if (const auto function = graph->value->functions().Find(op_name)) {
      return WriteMessage(function->def.signature(), op_def);
    }
    KEEN_ASSIGN_OR_RETURN(const auto op, graph->value->FindOp(op_name));
    KEEN_ASSIGN_OR_RETURN(const proto::OpDef message, ToProto(*op));
    return WriteMessage(message, op_def);
  });
}

int TF_GraphGetTensorNumDims(TF_Graph* graph, TF_Output output, TF_Status* status) {
  return Guard(status, -1, [&]() -> absl::StatusOr<int> {
    KEEN_ASSIGN_OR_RETURN(const ValueInfo info, ReadInfo(graph, output));
    return info.shape.has_rank ? static_cast<int>(info.shape.sizes.size()) : -1;
  });
}

void TF_GraphGetTensorShape(TF_Graph* graph, TF_Output output, int64_t* dims, int num_dims,
                            TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_ASSIGN_OR_RETURN(const ValueInfo info, ReadInfo(graph, output));
    if (num_dims != (info.shape.has_rank ? std::ssize(info.shape.sizes) : -1)) {
      return InvalidArgument("num_dims is ", num_dims, ", but the shape is ", ToString(info.shape));
    }
    if (num_dims > 0) KEEN_REQUIRE_NON_NULL(dims);
    std::ranges::copy(info.shape.sizes, dims);
    return absl::OkStatus();
  });
}

void TF_GraphSetTensorShape(TF_Graph* graph, TF_Output output, const int64_t* dims, int num_dims,
                            TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(graph);
    KEEN_ASSIGN_OR_RETURN(const PartialShape shape, ReadShape(dims, num_dims));
    for (int64_t size : shape.sizes) {
      if (size < -1) return InvalidArgument("a size is ", size, "; expected -1 or more");
    }
    return graph->value->DeclareShape(Unwrap(output), shape);
  });
}

// Every op has shape inference, if only one that finds nothing, so there is no error to waive.
void TF_SetRequireShapeInferenceFns(TF_Graph* /*graph*/, bool /*require*/) {}

TF_Buffer* TF_GetHandleShapeAndType(TF_Graph* graph, TF_Output output) {
  return Guard<TF_Buffer*>(nullptr, nullptr, [&]() -> absl::StatusOr<TF_Buffer*> {
    KEEN_ASSIGN_OR_RETURN(const ValueInfo info, ReadInfo(graph, output));
    proto::HandleData message;
    message.set_is_set(!info.contents.empty());
    for (const HeldType& held : info.contents) {
      proto::HandleData::ShapeAndType& item = *message.add_shape_and_type();
      *item.mutable_shape() = ToProto(held.shape);
      item.set_dtype(static_cast<int>(held.dtype));
      if (!held.full_type.empty()) item.mutable_type()->ParseFromString(held.full_type);
    }
    return NewBuffer(message);
  });
}

void TF_SetHandleShapeAndType(TF_Graph* graph, TF_Output output, const void* proto,
                              size_t proto_length, TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(graph);
    KEEN_ASSIGN_OR_RETURN(const auto message, Parse<keen::proto::HandleData>(proto, proto_length));
    std::vector<HeldType> contents;
    for (const auto& item : message.shape_and_type()) {
      KEEN_ASSIGN_OR_RETURN(PartialShape shape, FromProto(item.shape()));
      contents.push_back({DType{item.dtype()}, std::move(shape), item.type().SerializeAsString()});
    }
    return graph->value->DeclareContents(Unwrap(output), std::move(contents));
  });
}

unsigned char TF_TryEvaluateConstant(TF_Graph* graph, TF_Output output, TF_Tensor** result,
                                     TF_Status* status) {
  return Guard(status, false, [&]() -> absl::StatusOr<bool> {
    KEEN_REQUIRE_NON_NULL(result);
    *result = nullptr;
    KEEN_REQUIRE_NON_NULL(graph);
    KEEN_ASSIGN_OR_RETURN(const auto value, EvaluateConstant(*graph->value, Unwrap(output)));
    if (!value) return false;
    KEEN_ASSIGN_OR_RETURN(HostTensor copy, value->Clone());
    *result = new TF_Tensor(std::move(copy));
    return true;
  });
}

const char* TF_GraphDebugString(TF_Graph* graph, size_t* length) {
  return NewDebugString(graph, length,
                        [&] { return graph::DebugString(ToGraphDef(*graph->value)); });
}

char* TF_FunctionDebugString(TF_Function* function, size_t* length) {
  return NewDebugString(function, length, [&] { return graph::DebugString(function->def); });
}
