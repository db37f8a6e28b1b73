// Setting the attributes of an eager op, and asking for their kinds.
#include <algorithm>
#include <memory>

#include "lib/c_api/attr_arguments.h"
#include "lib/c_api/boundary.h"
#include "llvm/ADT/StringRef.h"

using namespace keen;
using namespace keen::c_api;

namespace {

// Sets the attribute to what `make` gives. If that fails, the op fails when it is run, too.
template <typename Maker>
void SetAttr(TFE_Op* op, const char* attr_name, TF_Status* status, Maker make) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(op);
    KEEN_REQUIRE_NON_NULL(attr_name);
    auto value = make();
    if (value.ok()) {
      Unwrap(op)->SetAttr(attr_name, *std::move(value));
      return absl::OkStatus();
    }
    if (status == nullptr)
      Unwrap(op)->SetAttr(attr_name, MalformedAttr{std::string(value.status().message())});
    return WithContext(attr_name, value.status());
  });
}

template <typename T>
void SetScalar(TFE_Op* op, const char* attr_name, T value) {
  SetAttr(op, attr_name, nullptr, [&] { return absl::StatusOr<T>(value); });
}

template <typename List, typename Element>
void SetList(TFE_Op* op, const char* attr_name, bool has_values, int num_values, TF_Status* status,
             Element element) {
  SetAttr(op, attr_name, status, [&] { return ReadList<List>(has_values, num_values, element); });
}

// A function value may hold others, and whatever compares, writes or frees it recurses over them.
constexpr int kMaxFunctionsInValue = 1024;
constexpr int kMaxFunctionDepth = 32;

// Adds the function and those in its attributes to `count`, and stops at either limit.
absl::Status CheckNesting(const NamedAttrs& function, int depth, int& count) {
  if (++count > kMaxFunctionsInValue)
    return InvalidArgument("a function value holds over ", kMaxFunctionsInValue, " functions");
  if (depth > kMaxFunctionDepth)
    return InvalidArgument("a function value is nested over ", kMaxFunctionDepth, " deep");
  for (const auto& [name, value] : function.attrs) {
    if (const auto* inner = std::get_if<FunctionRef>(&value))
      KEEN_RETURN_IF_ERROR(CheckNesting(**inner, depth + 1, count));
    if (const auto* list = std::get_if<std::vector<FunctionRef>>(&value)) {
      for (const FunctionRef& inner : *list)
        KEEN_RETURN_IF_ERROR(CheckNesting(*inner, depth + 1, count));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<FunctionRef> ReadFunction(const TFE_Op* value) {
  KEEN_REQUIRE_NON_NULL(value);
  NamedAttrs function = NameAttrs(Unwrap(value)->op(), Unwrap(value)->attrs());
  int count = 0;
  KEEN_RETURN_IF_ERROR(CheckNesting(function, /*depth=*/1, count));
  return std::make_shared<const NamedAttrs>(std::move(function));
}

absl::Status NoSuchAttr(const OpDef& op, llvm::StringRef name) {
  const auto nearest = std::ranges::min_element(
      op.attrs, {}, [&](const AttrDef& attr) { return name.edit_distance_insensitive(attr.name); });
  return InvalidArgument(op.name, ": has no attribute \"", name.str(), "\"",
                         op.attrs.empty() ? "" : "; the nearest is \"" + nearest->name + "\"");
}

absl::StatusOr<TF_AttrType> KindOf(const OpDef& op, const char* attr_name, unsigned char* is_list) {
  KEEN_REQUIRE_NON_NULL(attr_name);
  KEEN_REQUIRE_NON_NULL(is_list);
  const int index = op.FindAttr(attr_name);
  if (index == kNoAttr) return NoSuchAttr(op, attr_name);
  *is_list = op.attrs[index].is_list ? 1 : 0;
  return static_cast<TF_AttrType>(op.attrs[index].kind);
}

}  // namespace

TF_AttrType TFE_OpGetAttrType(TFE_Op* op, const char* attr_name, unsigned char* is_list,
                              TF_Status* status) {
  return Guard(status, TF_ATTR_INT, [&]() -> absl::StatusOr<TF_AttrType> {
    KEEN_REQUIRE_NON_NULL(op);
    return KindOf(Unwrap(op)->op(), attr_name, is_list);
  });
}

TF_AttrType TFE_OpNameGetAttrType(TFE_Context* context, const char* op_name, const char* attr_name,
                                  unsigned char* is_list, TF_Status* status) {
  return Guard(status, TF_ATTR_INT, [&]() -> absl::StatusOr<TF_AttrType> {
    KEEN_REQUIRE_NON_NULL(context);
    KEEN_REQUIRE_NON_NULL(op_name);
    KEEN_ASSIGN_OR_RETURN(const OpRef op, FindOp({Unwrap(context)}, op_name));
    return KindOf(*op, attr_name, is_list);
  });
}

void TFE_OpSetAttrInt(TFE_Op* op, const char* attr_name, int64_t value) {
  SetScalar(op, attr_name, value);
}

void TFE_OpSetAttrFloat(TFE_Op* op, const char* attr_name, float value) {
  SetScalar(op, attr_name, value);
}

void TFE_OpSetAttrBool(TFE_Op* op, const char* attr_name, unsigned char value) {
  SetScalar(op, attr_name, value != 0);
}

void TFE_OpSetAttrType(TFE_Op* op, const char* attr_name, TF_DataType value) {
  SetScalar(op, attr_name, ToDType(value));
}

void TFE_OpSetAttrString(TFE_Op* op, const char* attr_name, const void* value, size_t length) {
  SetAttr(op, attr_name, nullptr, [&] { return ReadString(value, length); });
}

void TFE_OpSetAttrShape(TFE_Op* op, const char* attr_name, const int64_t* dims, int num_dims,
                        TF_Status* status) {
  SetAttr(op, attr_name, status, [&] { return ReadShape(dims, num_dims); });
}

void TFE_OpSetAttrTensor(TFE_Op* op, const char* attr_name, TF_Tensor* value, TF_Status* status) {
  SetAttr(op, attr_name, status, [&]() -> absl::StatusOr<HostTensor> {
    KEEN_REQUIRE_NON_NULL(value);
    return value->value.Clone();
  });
}

void TFE_OpSetAttrFunction(TFE_Op* op, const char* attr_name, const TFE_Op* value) {
  SetAttr(op, attr_name, nullptr, [&] { return ReadFunction(value); });
}

void TFE_OpSetAttrFunctionName(TFE_Op* op, const char* attr_name, const char* name, size_t length) {
  SetAttr(op, attr_name, nullptr, [&]() -> absl::StatusOr<FunctionRef> {
    KEEN_ASSIGN_OR_RETURN(std::string function, ReadString(name, length));
    return std::make_shared<const NamedAttrs>(NamedAttrs{std::move(function), {}});
  });
}

void TFE_OpSetAttrIntList(TFE_Op* op, const char* attr_name, const int64_t* values,
                          int num_values) {
  SetList<Dims>(op, attr_name, values != nullptr, num_values, nullptr,
                [&](int i) { return values[i]; });
}

void TFE_OpSetAttrFloatList(TFE_Op* op, const char* attr_name, const float* values,
                            int num_values) {
  SetList<std::vector<float>>(op, attr_name, values != nullptr, num_values, nullptr,
                              [&](int i) { return values[i]; });
}

void TFE_OpSetAttrBoolList(TFE_Op* op, const char* attr_name, const unsigned char* values,
                           int num_values) {
  SetList<std::vector<bool>>(op, attr_name, values != nullptr, num_values, nullptr,
                             [&](int i) { return values[i] != 0; });
}

void TFE_OpSetAttrTypeList(TFE_Op* op, const char* attr_name, const TF_DataType* values,
                           int num_values) {
  SetList<std::vector<DType>>(op, attr_name, values != nullptr, num_values, nullptr,
                              [&](int i) { return ToDType(values[i]); });
}

void TFE_OpSetAttrStringList(TFE_Op* op, const char* attr_name, const void* const* values,
                             const size_t* lengths, int num_values) {
  SetList<std::vector<std::string>>(op, attr_name, values != nullptr && lengths != nullptr,
                                    num_values, nullptr,
                                    [&](int i) { return ReadString(values[i], lengths[i]); });
}

void TFE_OpSetAttrShapeList(TFE_Op* op, const char* attr_name, const int64_t** dims,
                            const int* num_dims, int num_values, TF_Status* status) {
  SetList<std::vector<PartialShape>>(op, attr_name, dims != nullptr && num_dims != nullptr,
                                     num_values, status,
                                     [&](int i) { return ReadShape(dims[i], num_dims[i]); });
}

void TFE_OpSetAttrFunctionList(TFE_Op* op, const char* attr_name, const TFE_Op** values,
                               int num_values) {
  SetList<std::vector<FunctionRef>>(op, attr_name, values != nullptr, num_values, nullptr,
                                    [&](int i) { return ReadFunction(values[i]); });
}

const TFE_OpAttrs* TFE_OpGetAttrs(const TFE_Op* op) {
  return reinterpret_cast<const TFE_OpAttrs*>(op);
}

void TFE_OpAddAttrs(TFE_Op* op, const TFE_OpAttrs* attrs) {
  Guard(nullptr, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(op);
    KEEN_REQUIRE_NON_NULL(attrs);
    NamedAttrs named = NameAttrs(Unwrap(attrs)->op(), Unwrap(attrs)->attrs());
    for (auto& [name, value] : named.attrs) Unwrap(op)->SetAttr(name, std::move(value));
    return absl::OkStatus();
  });
}
