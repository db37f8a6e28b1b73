// Op definitions, eager ops' attributes and tensors as messages, and questions about an op.
#include <algorithm>

#include "lib/c_api/messages.h"
#include "lib/catalog/builtin_ops.h"
#include "lib/formats/serialization/attr_proto.h"
#include "lib/formats/serialization/op_def_proto.h"
#include "lib/runtime/context/op_table.h"
#include "tensorflow/c/c_api_experimental.h"

using namespace keen;
using namespace keen::c_api;

TF_Buffer* TF_GetAllOpList() {
  return Guard<TF_Buffer*>(nullptr, nullptr, []() -> absl::StatusOr<TF_Buffer*> {
    std::map<absl::string_view, const OpDef*> sorted;
    for (const OpDef& op : BuiltinOps().ops()) sorted[op.name] = &op;
    proto::OpList list;
    for (const auto& [name, op] : sorted) {
      KEEN_ASSIGN_OR_RETURN(*list.add_op(), ToProto(*op));
    }
    return NewBuffer(list);
  });
}

int TF_OpIsStateful(const char* op_name, TF_Status* status) {
  return Guard(status, 0, [&]() -> absl::StatusOr<int> {
    KEEN_REQUIRE_NON_NULL(op_name);
    KEEN_ASSIGN_OR_RETURN(const OpRef op, FindOp(BuiltinOps(), nullptr, op_name));
    return op->is_stateful ? 1 : 0;
  });
}

const char* TF_GetNumberAttrForOpListInput(const char* op_name, int input_index,
                                           TF_Status* status) {
  return Guard<const char*>(status, nullptr, [&]() -> absl::StatusOr<const char*> {
    KEEN_REQUIRE_NON_NULL(op_name);
    KEEN_ASSIGN_OR_RETURN(const OpRef op, FindOp(BuiltinOps(), nullptr, op_name));
    if (input_index < 0 || input_index >= op->inputs.size()) {
      return InvalidArgument(op->name, ": has no input ", input_index, "; it has ",
                             op->inputs.size());
    }
    const ArgDef& argument = op->inputs[input_index];
    if (argument.count_attr != kNoAttr) return op->attrs[argument.count_attr].name.c_str();
    return Error(absl::StatusCode::kNotFound, op->name, ": no attribute counts ", argument.name);
  });
}

void TF_TensorFromProto(const TF_Buffer* from, TF_Tensor* to, TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(to);
    KEEN_ASSIGN_OR_RETURN(const auto message, ReadMessage<proto::TensorProto>(from));
    KEEN_ASSIGN_OR_RETURN(HostTensor tensor, FromProto(message));
    TF_Tensor replaced(std::move(tensor));
    std::swap(to->value, replaced.value);
    return absl::OkStatus();
  });
}

void TFE_OpSetAttrValueProto(const TFE_Op* op, const char* attr_name, const void* proto,
                             size_t proto_length, TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(op);
    KEEN_REQUIRE_NON_NULL(attr_name);
    KEEN_ASSIGN_OR_RETURN(const auto message, Parse<keen::proto::AttrValue>(proto, proto_length));
    // Setters do not validate: a message that parses but makes no value fails the op's run.
    absl::StatusOr<AttrValue> value = FromProto(message);
    if (!value.ok()) value = MalformedAttr{std::string(value.status().message())};
    Unwrap(const_cast<TFE_Op*>(op))->SetAttr(attr_name, *std::move(value));
    return absl::OkStatus();
  });
}

void TFE_OpAttrsSerialize(const TFE_OpAttrs* attrs, TF_Buffer* buffer, TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(attrs);
    const Operation& operation = *Unwrap(attrs);
    KEEN_ASSIGN_OR_RETURN(const proto::NameAttrList message,
                          ToProto(NameAttrs(operation.op(), operation.attrs())));
    return WriteMessage(message, buffer);
  });
}
