// Describing a node and adding it to its graph.
#include <algorithm>
#include <set>

#include "lib/c_api/attr_arguments.h"
#include "lib/c_api/graph/objects.h"
#include "lib/formats/serialization/attr_proto.h"
#include "lib/formats/serialization/wire.h"

using namespace keen;
using namespace keen::c_api;

struct TF_OperationDescription {
  std::shared_ptr<graph::Graph> graph;
  graph::NodeSpec spec;
  std::vector<bool> is_list;  // for each argument
  absl::Status error;         // the first of the calls that take no status
};

namespace {

constexpr char kColocationAttr[] = "_class";

template <typename Body>
void Describe(TF_OperationDescription* desc, Body body) {
  if (desc != nullptr) desc->error.Update(CatchExceptions(body));
}

template <typename Maker>
void SetMessage(TF_OperationDescription* desc, const char* attr_name, TF_Status* status,
                Maker make) {
  const auto set = [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(desc);
    KEEN_REQUIRE_NON_NULL(attr_name);
    absl::StatusOr<proto::AttrValue> message = make();
    if (!message.ok()) return WithContext(attr_name, message.status());
    (*desc->spec.def.mutable_attr())[attr_name] = *std::move(message);
    return absl::OkStatus();
  };
  if (status == nullptr) return Describe(desc, set);
  Guard(status, set);
}

template <typename Maker>
void SetAttr(TF_OperationDescription* desc, const char* attr_name, TF_Status* status, Maker make) {
  SetMessage(desc, attr_name, status, [&]() -> absl::StatusOr<proto::AttrValue> {
    KEEN_ASSIGN_OR_RETURN(const AttrValue value, make());
    return ToProto(value);
  });
}

void SetScalar(TF_OperationDescription* desc, const char* attr_name, const AttrValue& value) {
  SetMessage(desc, attr_name, nullptr, [&] { return ToProto(value); });
}

template <typename List, typename Element>
void SetList(TF_OperationDescription* desc, const char* attr_name, bool has_values, int num_values,
             TF_Status* status, Element element) {
  SetAttr(desc, attr_name, status, [&] { return ReadList<List>(has_values, num_values, element); });
}

absl::StatusOr<PartialShape> ReadShapeProto(const void* data, size_t length) {
  KEEN_ASSIGN_OR_RETURN(const auto message, Parse<proto::TensorShapeProto>(data, length));
  return FromProto(message);
}

absl::StatusOr<HostTensor> ReadTensor(const TF_Tensor* value) {
  KEEN_REQUIRE_NON_NULL(value);
  return value->value;
}

absl::Status CheckListsMatch(const TF_OperationDescription& desc, const OpDef& op) {
  for (size_t i = 0; i < std::min(desc.is_list.size(), op.inputs.size()); ++i) {
    if (desc.is_list[i] == op.inputs[i].is_list()) continue;
    return InvalidArgument(op.name, ": ", op.inputs[i].name, " takes ",
                           desc.is_list[i] ? "TF_AddInput" : "TF_AddInputList");
  }
  return absl::OkStatus();
}

absl::StatusOr<const graph::Node*> Finish(TF_OperationDescription& desc) {
  KEEN_RETURN_IF_ERROR(desc.error);
  if (const auto op = desc.graph->FindOp(desc.spec.def.op()); op.ok()) {
    KEEN_RETURN_IF_ERROR(CheckListsMatch(desc, **op));
  }
  absl::StatusOr<const graph::Node*> node = desc.graph->Add(std::move(desc.spec));
  // libtensorflow has this one code even for an op that does not exist.
  return node.ok() ? node : InvalidArgument(node.status().message());
}

}  // namespace

TF_OperationDescription* TF_NewOperation(TF_Graph* graph, const char* op_type, const char* name) {
  auto* desc = new (std::nothrow) TF_OperationDescription;
  Describe(desc, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(graph);
    KEEN_REQUIRE_NON_NULL(op_type);
    KEEN_REQUIRE_NON_NULL(name);
    desc->graph = graph->value;
    desc->spec.def.set_op(op_type);
    desc->spec.def.set_name(name);
    return absl::OkStatus();
  });
  return desc;
}

TF_Operation* TF_FinishOperation(TF_OperationDescription* desc, TF_Status* status) {
  const std::unique_ptr<TF_OperationDescription> owned(desc);
  return Wrap(
      Guard<const graph::Node*>(status, nullptr, [&]() -> absl::StatusOr<const graph::Node*> {
        KEEN_REQUIRE_NON_NULL(desc);
        return Finish(*desc);
      }));
}

// The graph's lock nests.
TF_OperationDescription* TF_NewOperationLocked(TF_Graph* graph, const char* op_type,
                                               const char* name) {
  return TF_NewOperation(graph, op_type, name);
}

TF_Operation* TF_FinishOperationLocked(TF_OperationDescription* desc, TF_Status* status) {
  return TF_FinishOperation(desc, status);
}

void TF_SetDevice(TF_OperationDescription* desc, const char* device_name) {
  Describe(desc, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(device_name);
    desc->spec.def.set_device(device_name);
    return absl::OkStatus();
  });
}

void TF_ColocateWith(TF_OperationDescription* desc, TF_Operation* oper) {
  Describe(desc, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(oper);
    auto& list = *(*desc->spec.def.mutable_attr())[kColocationAttr].mutable_list()->mutable_s();
    std::set<std::string> groups(list.begin(), list.end());
    groups.insert("loc:@" + Unwrap(oper)->name());
    list.Assign(groups.begin(), groups.end());
    return absl::OkStatus();
  });
}

void TF_AddInput(TF_OperationDescription* desc, TF_Output input) {
  Describe(desc, [&] {
    desc->spec.inputs.push_back(Unwrap(input));
    desc->spec.argument_lengths.push_back(1);
    desc->is_list.push_back(false);
    return absl::OkStatus();
  });
}

void TF_AddInputList(TF_OperationDescription* desc, const TF_Output* inputs, int num_inputs) {
  Describe(desc, [&]() -> absl::Status {
    KEEN_ASSIGN_OR_RETURN(const auto ports, UnwrapEach("inputs", inputs, num_inputs));
    std::ranges::copy(ports, std::back_inserter(desc->spec.inputs));
    desc->spec.argument_lengths.push_back(num_inputs);
    desc->is_list.push_back(true);
    return absl::OkStatus();
  });
}

void TF_AddControlInput(TF_OperationDescription* desc, TF_Operation* input) {
  Describe(desc, [&] {
    desc->spec.control_inputs.push_back(Unwrap(input));
    return absl::OkStatus();
  });
}

void TF_SetAttrString(TF_OperationDescription* desc, const char* attr_name, const void* value,
                      size_t length) {
  SetAttr(desc, attr_name, nullptr, [&] { return ReadString(value, length); });
}

void TF_SetAttrStringList(TF_OperationDescription* desc, const char* attr_name,
                          const void* const* values, const size_t* lengths, int num_values) {
  SetList<std::vector<std::string>>(desc, attr_name, values != nullptr && lengths != nullptr,
                                    num_values, nullptr,
                                    [&](int i) { return ReadString(values[i], lengths[i]); });
}

void TF_SetAttrInt(TF_OperationDescription* desc, const char* attr_name, int64_t value) {
  SetScalar(desc, attr_name, value);
}

void TF_SetAttrIntList(TF_OperationDescription* desc, const char* attr_name, const int64_t* values,
                       int num_values) {
  SetList<Dims>(desc, attr_name, values != nullptr, num_values, nullptr,
                [&](int i) { return values[i]; });
}

void TF_SetAttrFloat(TF_OperationDescription* desc, const char* attr_name, float value) {
  SetScalar(desc, attr_name, value);
}

void TF_SetAttrFloatList(TF_OperationDescription* desc, const char* attr_name, const float* values,
                         int num_values) {
  SetList<std::vector<float>>(desc, attr_name, values != nullptr, num_values, nullptr,
                              [&](int i) { return values[i]; });
}

void TF_SetAttrBool(TF_OperationDescription* desc, const char* attr_name, unsigned char value) {
  SetScalar(desc, attr_name, value != 0);
}

void TF_SetAttrBoolList(TF_OperationDescription* desc, const char* attr_name,
                        const unsigned char* values, int num_values) {
  SetList<std::vector<bool>>(desc, attr_name, values != nullptr, num_values, nullptr,
                             [&](int i) { return values[i] != 0; });
}

void TF_SetAttrType(TF_OperationDescription* desc, const char* attr_name, TF_DataType value) {
  SetScalar(desc, attr_name, ToDType(value));
}

void TF_SetAttrTypeList(TF_OperationDescription* desc, const char* attr_name,
                        const TF_DataType* values, int num_values) {
  SetList<std::vector<DType>>(desc, attr_name, values != nullptr, num_values, nullptr,
                              [&](int i) { return ToDType(values[i]); });
}

void TF_SetAttrShape(TF_OperationDescription* desc, const char* attr_name, const int64_t* dims,
                     int num_dims) {
  SetAttr(desc, attr_name, nullptr, [&] { return ReadShape(dims, num_dims); });
}

void TF_SetAttrShapeList(TF_OperationDescription* desc, const char* attr_name,
                         const int64_t* const* dims, const int* num_dims, int num_shapes) {
  SetList<std::vector<PartialShape>>(desc, attr_name, dims != nullptr && num_dims != nullptr,
                                     num_shapes, nullptr,
                                     [&](int i) { return ReadShape(dims[i], num_dims[i]); });
}

void TF_SetAttrTensorShapeProto(TF_OperationDescription* desc, const char* attr_name,
                                const void* proto, size_t proto_length, TF_Status* status) {
  SetAttr(desc, attr_name, status, [&] { return ReadShapeProto(proto, proto_length); });
}

void TF_SetAttrTensorShapeProtoList(TF_OperationDescription* desc, const char* attr_name,
                                    const void* const* protos, const size_t* proto_lengths,
                                    int num_shapes, TF_Status* status) {
  SetList<std::vector<PartialShape>>(
      desc, attr_name, protos != nullptr && proto_lengths != nullptr, num_shapes, status,
      [&](int i) { return ReadShapeProto(protos[i], proto_lengths[i]); });
}

void TF_SetAttrTensor(TF_OperationDescription* desc, const char* attr_name, TF_Tensor* value,
                      TF_Status* status) {
  SetAttr(desc, attr_name, status, [&] { return ReadTensor(value); });
}

void TF_SetAttrTensorList(TF_OperationDescription* desc, const char* attr_name,
                          TF_Tensor* const* values, int num_values, TF_Status* status) {
  SetList<std::vector<HostTensor>>(desc, attr_name, values != nullptr, num_values, status,
                                   [&](int i) { return ReadTensor(values[i]); });
}

void TF_SetAttrFuncName(TF_OperationDescription* desc, const char* attr_name, const char* name,
                        size_t length) {
  SetMessage(desc, attr_name, nullptr, [&]() -> absl::StatusOr<proto::AttrValue> {
    proto::AttrValue message;
    KEEN_ASSIGN_OR_RETURN(*message.mutable_func()->mutable_name(), ReadString(name, length));
    return message;
  });
}

void TF_SetAttrPlaceholder(TF_OperationDescription* desc, const char* attr_name,
                           const char* placeholder) {
  SetMessage(desc, attr_name, nullptr, [&]() -> absl::StatusOr<proto::AttrValue> {
    KEEN_REQUIRE_NON_NULL(placeholder);
    proto::AttrValue message;
    message.set_placeholder(placeholder);
    return message;
  });
}

void TF_SetAttrValueProto(TF_OperationDescription* desc, const char* attr_name, const void* proto,
                          size_t proto_length, TF_Status* status) {
  SetMessage(desc, attr_name, status,
             [&] { return Parse<keen::proto::AttrValue>(proto, proto_length); });
}
