// Reading a node's attributes.
#include <algorithm>

#include "lib/c_api/graph/objects.h"
#include "lib/c_api/messages.h"
#include "lib/formats/serialization/attr_proto.h"

using namespace keen;
using namespace keen::c_api;
using graph::Node;

namespace {

using List = proto::AttrValue::ListValue;

// Runs `read` on the attribute, under the graph's lock.
template <typename Reader>
void WithAttr(TF_Operation* oper, const char* attr_name, TF_Status* status, Reader read) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(oper);
    KEEN_REQUIRE_NON_NULL(attr_name);
    const Node& node = *Unwrap(oper);
    const auto lock = node.graph->Lock();
    const auto found = node.def.attr().find(attr_name);
    const absl::Status outcome =
        found == node.def.attr().end() ? InvalidArgument("it is not set") : read(found->second);
    return WithContext(absl::StrCat("attribute ", attr_name, " of node \"", node.name(), "\""),
                       outcome);
  });
}

// `read` writes up to `capacity` items at `out`.
template <typename Item, typename Reader>
void GetAttr(TF_Operation* oper, const char* attr_name, AttrType type, const Item* out,
             int64_t capacity, TF_Status* status, Reader read) {
  WithAttr(oper, attr_name, status, [&](const proto::AttrValue& value) -> absl::Status {
    const AttrType actual = TypeOf(value).value_or(AttrType{type.kind, true});
    if (actual != type)
      return InvalidArgument("it is ", ToString(actual), ", not ", ToString(type));
    KEEN_RETURN_IF_ERROR(CheckArray("the result", out, capacity));
    if constexpr (std::is_void_v<decltype(read(value))>) {
      read(value);
      return absl::OkStatus();
    } else {
      return read(value);
    }
  });
}

template <typename Items, typename Out>
void CopyNumbers(const Items& items, Out* out, int capacity) {
  for (int i = 0; i < std::min(items.size(), capacity); ++i) out[i] = static_cast<Out>(items[i]);
}

// An imported node may have any int for a dtype, which C++ does not let one store as the enum.
void StoreDType(int number, TF_DataType* out) { std::memcpy(out, &number, sizeof number); }

void CopySizes(const proto::TensorShapeProto& shape, int64_t* out, int capacity) {
  for (int i = 0; i < std::min(shape.dim_size(), capacity); ++i) out[i] = shape.dim(i).size();
}

// Makes all the objects, or none.
template <typename Messages, typename Object, typename Maker>
absl::Status MakeEach(const Messages& messages, Object** out, int capacity, Maker make,
                      void (*destroy)(Object*)) {
  std::vector<std::unique_ptr<Object, decltype(destroy)>> made;
  for (int i = 0; i < std::min(messages.size(), capacity); ++i) {
    KEEN_ASSIGN_OR_RETURN(Object * object, make(messages[i]));
    made.emplace_back(object, destroy);
  }
  for (auto& object : made) *out++ = object.release();
  return absl::OkStatus();
}

absl::StatusOr<TF_Tensor*> NewTensor(const proto::TensorProto& message) {
  KEEN_ASSIGN_OR_RETURN(HostTensor tensor, FromProto(message));
  return new TF_Tensor(std::move(tensor));
}

// Attributes are numbered in the order of their names.
absl::StatusOr<std::string> NameAt(TF_Operation* oper, int index) {
  KEEN_REQUIRE_NON_NULL(oper);
  const auto lock = Unwrap(oper)->graph->Lock();
  std::vector<absl::string_view> names;
  for (const auto& [name, value] : Unwrap(oper)->def.attr()) names.emplace_back(name);
  if (index < 0 || index >= names.size()) {
    return Error(absl::StatusCode::kOutOfRange, "there is no attribute ", index, " among ",
                 names.size());
  }
  std::ranges::sort(names);
  return std::string(names[index]);
}

// An empty list has the kind that the op declares.
absl::StatusOr<AttrType> TypeInNode(const Node& node, const char* name,
                                    const proto::AttrValue& value) {
  if (const std::optional<AttrType> type = TypeOf(value)) return *type;
  const int attr = node.op ? node.op->FindAttr(name) : kNoAttr;
  if (attr == kNoAttr && !value.has_list()) return InvalidArgument("it has no value");
  return AttrType{attr == kNoAttr ? AttrKind::kInt : node.op->attrs[attr].kind, true};
}

TF_AttrMetadata MetadataOf(AttrType type, const proto::AttrValue& value) {
  TF_AttrMetadata metadata{type.is_list, -1, static_cast<TF_AttrType>(type.kind), -1};
  if (value.has_s()) metadata.total_size = std::ssize(value.s());
  if (value.has_shape() && !value.shape().unknown_rank()) {
    metadata.total_size = value.shape().dim_size();
  }
  if (!type.is_list) return metadata;
  const List& list = value.list();
  metadata.list_size =
      std::max({list.s_size(), list.i_size(), list.f_size(), list.b_size(), list.type_size(),
                list.shape_size(), list.tensor_size(), list.func_size()});
  if (type.kind != AttrKind::kString && type.kind != AttrKind::kShape) return metadata;
  metadata.total_size = 0;
  for (const std::string& text : list.s()) metadata.total_size += std::ssize(text);
  for (const proto::TensorShapeProto& shape : list.shape()) metadata.total_size += shape.dim_size();
  return metadata;
}

}  // namespace

int TF_OperationGetNumAttrs(TF_Operation* oper) {
  if (oper == nullptr) return 0;
  const auto lock = Unwrap(oper)->graph->Lock();
  return Unwrap(oper)->def.attr_size();
}

int TF_OperationGetAttrNameLength(TF_Operation* oper, int index) {
  return Guard(nullptr, -1, [&]() -> absl::StatusOr<int> {
    KEEN_ASSIGN_OR_RETURN(const std::string name, NameAt(oper, index));
    return static_cast<int>(name.size());
  });
}

void TF_OperationGetAttrName(TF_Operation* oper, int index, char* name, TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(name);
    KEEN_ASSIGN_OR_RETURN(const std::string found, NameAt(oper, index));
    found.copy(name, found.size());
    return absl::OkStatus();
  });
}

TF_AttrMetadata TF_OperationGetAttrMetadata(TF_Operation* oper, const char* attr_name,
                                            TF_Status* status) {
  TF_AttrMetadata metadata{};
  WithAttr(oper, attr_name, status, [&](const proto::AttrValue& value) -> absl::Status {
    KEEN_ASSIGN_OR_RETURN(const AttrType type, TypeInNode(*Unwrap(oper), attr_name, value));
    metadata = MetadataOf(type, value);
    return absl::OkStatus();
  });
  return metadata;
}

void TF_OperationGetAttrString(TF_Operation* oper, const char* attr_name, void* value,
                               size_t max_length, TF_Status* status) {
  GetAttr(oper, attr_name, {AttrKind::kString}, value, max_length == 0 ? 0 : 1, status,
          [&](const auto& attr) { attr.s().copy(static_cast<char*>(value), max_length); });
}

void TF_OperationGetAttrInt(TF_Operation* oper, const char* attr_name, int64_t* value,
                            TF_Status* status) {
  GetAttr(oper, attr_name, {AttrKind::kInt}, value, 1, status,
          [&](const auto& attr) { *value = attr.i(); });
}

void TF_OperationGetAttrIntList(TF_Operation* oper, const char* attr_name, int64_t* values,
                                int max_values, TF_Status* status) {
  GetAttr(oper, attr_name, {AttrKind::kInt, true}, values, max_values, status,
          [&](const auto& attr) { CopyNumbers(attr.list().i(), values, max_values); });
}

void TF_OperationGetAttrFloat(TF_Operation* oper, const char* attr_name, float* value,
                              TF_Status* status) {
  GetAttr(oper, attr_name, {AttrKind::kFloat}, value, 1, status,
          [&](const auto& attr) { *value = attr.f(); });
}

void TF_OperationGetAttrFloatList(TF_Operation* oper, const char* attr_name, float* values,
                                  int max_values, TF_Status* status) {
  GetAttr(oper, attr_name, {AttrKind::kFloat, true}, values, max_values, status,
          [&](const auto& attr) { CopyNumbers(attr.list().f(), values, max_values); });
}

void TF_OperationGetAttrBool(TF_Operation* oper, const char* attr_name, unsigned char* value,
                             TF_Status* status) {
  GetAttr(oper, attr_name, {AttrKind::kBool}, value, 1, status,
          [&](const auto& attr) { *value = attr.b(); });
}

void TF_OperationGetAttrBoolList(TF_Operation* oper, const char* attr_name, unsigned char* values,
                                 int max_values, TF_Status* status) {
  GetAttr(oper, attr_name, {AttrKind::kBool, true}, values, max_values, status,
          [&](const auto& attr) { CopyNumbers(attr.list().b(), values, max_values); });
}

void TF_OperationGetAttrType(TF_Operation* oper, const char* attr_name, TF_DataType* value,
                             TF_Status* status) {
  GetAttr(oper, attr_name, {AttrKind::kType}, value, 1, status,
          [&](const auto& attr) { StoreDType(attr.type(), value); });
}

void TF_OperationGetAttrTypeList(TF_Operation* oper, const char* attr_name, TF_DataType* values,
                                 int max_values, TF_Status* status) {
  GetAttr(oper, attr_name, {AttrKind::kType, true}, values, max_values, status,
          [&](const auto& attr) {
            for (int i = 0; i < std::min(attr.list().type_size(), max_values); ++i) {
              StoreDType(attr.list().type(i), values + i);
            }
          });
}

void TF_OperationGetAttrShape(TF_Operation* oper, const char* attr_name, int64_t* dims,
                              int num_dims, TF_Status* status) {
  GetAttr(oper, attr_name, {AttrKind::kShape}, dims, std::max(num_dims, 0), status,
          [&](const auto& attr) { CopySizes(attr.shape(), dims, num_dims); });
}

void TF_OperationGetAttrTensorShapeProto(TF_Operation* oper, const char* attr_name,
                                         TF_Buffer* value, TF_Status* status) {
  GetAttr(oper, attr_name, {AttrKind::kShape}, value, 1, status,
          [&](const auto& attr) { return WriteMessage(attr.shape(), value); });
}

void TF_OperationGetAttrValueProto(TF_Operation* oper, const char* attr_name, TF_Buffer* value,
                                   TF_Status* status) {
  WithAttr(oper, attr_name, status, [&](const auto& attr) { return WriteMessage(attr, value); });
}

void TF_OperationGetAttrStringList(TF_Operation* oper, const char* attr_name, void** values,
                                   size_t* lengths, int max_values, void* storage,
                                   size_t storage_size, TF_Status* status) {
  const auto read = [&](const proto::AttrValue& attr) -> absl::Status {
    KEEN_RETURN_IF_ERROR(CheckArray("lengths", lengths, max_values));
    if (storage_size != 0) KEEN_REQUIRE_NON_NULL(storage);
    size_t used = 0;
    for (int i = 0; i < std::min(attr.list().s_size(), max_values); ++i) {
      const std::string& text = attr.list().s(i);
      if (text.size() > storage_size - used) {
        return InvalidArgument("the strings do not fit in ", storage_size, " bytes");
      }
      values[i] = static_cast<char*>(storage) + used;
      used += lengths[i] = text.copy(static_cast<char*>(values[i]), text.size());
    }
    return absl::OkStatus();
  };
  GetAttr(oper, attr_name, {AttrKind::kString, true}, values, max_values, status, read);
}

void TF_OperationGetAttrShapeList(TF_Operation* oper, const char* attr_name, int64_t** dims,
                                  int* num_dims, int num_shapes, int64_t* storage, int storage_size,
                                  TF_Status* status) {
  const auto read = [&](const proto::AttrValue& attr) -> absl::Status {
    KEEN_RETURN_IF_ERROR(CheckArray("num_dims", num_dims, num_shapes));
    KEEN_RETURN_IF_ERROR(CheckArray("storage", storage, storage_size));
    int used = 0;
    for (int i = 0; i < std::min(attr.list().shape_size(), num_shapes); ++i) {
      const proto::TensorShapeProto& shape = attr.list().shape(i);
      if (shape.dim_size() > storage_size - used) {
        return InvalidArgument("the shapes do not fit in ", storage_size, " sizes");
      }
      num_dims[i] = shape.unknown_rank() ? -1 : shape.dim_size();
      dims[i] = storage + used;
      CopySizes(shape, dims[i], shape.dim_size());
      used += shape.dim_size();
    }
    return absl::OkStatus();
  };
  GetAttr(oper, attr_name, {AttrKind::kShape, true}, dims, num_shapes, status, read);
}

void TF_OperationGetAttrTensor(TF_Operation* oper, const char* attr_name, TF_Tensor** value,
                               TF_Status* status) {
  if (value != nullptr) *value = nullptr;
  GetAttr(oper, attr_name, {AttrKind::kTensor}, value, 1, status,
          [&](const auto& attr) -> absl::Status {
            KEEN_ASSIGN_OR_RETURN(*value, NewTensor(attr.tensor()));
            return absl::OkStatus();
          });
}

void TF_OperationGetAttrTensorList(TF_Operation* oper, const char* attr_name, TF_Tensor** values,
                                   int max_values, TF_Status* status) {
  GetAttr(oper, attr_name, {AttrKind::kTensor, true}, values, max_values, status,
          [&](const auto& attr) {
            return MakeEach(attr.list().tensor(), values, max_values, NewTensor, TF_DeleteTensor);
          });
}

void TF_OperationGetAttrTensorShapeProtoList(TF_Operation* oper, const char* attr_name,
                                             TF_Buffer** values, int max_values,
                                             TF_Status* status) {
  GetAttr(oper, attr_name, {AttrKind::kShape, true}, values, max_values, status,
          [&](const auto& attr) {
            return MakeEach(attr.list().shape(), values, max_values, NewBuffer, TF_DeleteBuffer);
          });
}
