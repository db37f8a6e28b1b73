#include "test/fuzz/op_caller.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <ranges>
#include <span>
#include <sstream>

#include "tensorflow/c/eager/c_api_experimental.h"

namespace keen::fuzz {
namespace {

// An op is chosen by a hash of its name, so that a finding stays the same when ops are added.
const proto::OpDef& OpNear(uint16_t place) {
  static const auto& ops = *[] {
    // These use files, streams or other devices.
    constexpr std::array kLeftOut = {"File",     "Summary",     "Print",      "Save",
                                     "Restore",  "Checkpoints", "Collective", "RecordDataset",
                                     "TextLine", "Unigram"};
    const auto bytes = Own(TF_GetAllOpList(), TF_DeleteBuffer);
    proto::OpList list;
    Expect(list.ParseFromArray(bytes->data, static_cast<int>(bytes->length)), "the list of ops");
    auto* by_place = new std::multimap<uint16_t, proto::OpDef>;
    for (const proto::OpDef& op : list.op()) {
      uint32_t hash = 0;
      for (const char c : op.name()) hash = (hash ^ c) * 0x9e3779b1;
      if (std::ranges::none_of(kLeftOut, [&](const char* part) {
            return op.name().find(part) != std::string::npos;
          }))
        by_place->emplace(hash >> 16, op);
    }
    return by_place;
  }();
  const auto found = ops.lower_bound(place);
  return (found != ops.end() ? found : ops.begin())->second;
}

template <typename T>
void Store(char* element, T value) {
  std::memcpy(element, &value, sizeof value);
}

// A vector may be read as a shape. Many small sizes multiply to gigabytes, which an op then rightly
// fills, so those past a bound become 1.
template <typename T>
void BoundProductOfSmallSizes(std::span<T> sizes) {
  constexpr int64_t kMaxProduct = int64_t{1} << 22;
  int64_t product = 1;
  for (T& size : sizes) {
    if (size < 1 || size > kMaxProduct) return;
    if (product * size > kMaxProduct) size = 1;
    product *= size;
  }
}

}  // namespace

std::vector<Handle> Call::Run(TFE_Context* context, TF_Status* status) const {
  const auto call = Own(TFE_NewOp(context, op->name().c_str(), status), TFE_DeleteOp);
  for (const auto& [name, value] : attrs) {
    const std::string bytes = value.SerializeAsString();
    TFE_OpSetAttrValueProto(call.get(), name.c_str(), bytes.data(), bytes.size(), status);
  }
  for (const Handle& input : inputs) {
    TFE_OpAddInput(call.get(), input.get(), status);
    if (TF_GetCode(status) != TF_OK) return {};
  }
  std::array<TFE_TensorHandle*, 16> outputs{};
  int count = outputs.size();
  TFE_Execute(call.get(), outputs.data(), &count, status);
  std::vector<Handle> results;
  for (int i = 0; TF_GetCode(status) == TF_OK && i < count; ++i)
    results.push_back(Own(outputs[i], TFE_DeleteTensorHandle));
  return results;
}

std::string Call::Describe() const {
  std::ostringstream text;
  text << "call " << op->name();
  for (const Handle& input : inputs) {
    text << " " << TFE_TensorHandleDataType(input.get()) << "[";
    for (int axis = 0; axis < TFE_TensorHandleNumDims(input.get(), nullptr); ++axis)
      text << TFE_TensorHandleDim(input.get(), axis, nullptr) << ",";
    text << "]";
  }
  for (const auto& [name, value] : attrs) {
    if (value.has_i()) text << " " << name << "=" << value.i();
    for (const int64_t item : value.list().i()) text << " " << name << ":" << item;
  }
  return text.str();
}

// Small, or too large for any memory: those between would only make the run slow.
int64_t OpCaller::Integer() {
  using Limits = std::numeric_limits<int64_t>;
  if (!Seldom()) return bytes_.PickValueInArray({1, 0, 2, 1, 3, -1, 1, 4, 2, -2, 5, 17});
  return bytes_.PickValueInArray<int64_t>({Limits::max(), Limits::min(), Limits::max() - 1,
                                           int64_t{1} << 62, int64_t{1} << 40, -(int64_t{1} << 40),
                                           INT32_MIN, -100});
}

double OpCaller::Real() {
  if (!Seldom()) return (Below(64) - 24) / 8.0;
  return bytes_.PickValueInArray<double>({NAN, INFINITY, -INFINITY, -0.0, 1e30, -1e30, 1e-30});
}

TF_DataType OpCaller::AnyDType() {
  if (Seldom()) return static_cast<TF_DataType>(1 + Below(30));
  return bytes_.PickValueInArray({TF_FLOAT, TF_INT32, TF_DOUBLE, TF_INT64, TF_BOOL, TF_HALF,
                                  TF_COMPLEX64, TF_UINT8, TF_STRING});
}

std::vector<int64_t> OpCaller::Shape() {
  if (Below(3) == 0) return last_shape_;
  last_shape_.resize(bytes_.PickValueInArray({0, 1, 2, 1, 0, 4, 3, 5}));
  for (int64_t& size : last_shape_) size = bytes_.PickValueInArray({2, 1, 3, 4, 1, 2, 0, 3});
  if (!last_shape_.empty() && Seldom()) last_shape_.back() = 19;
  if (last_shape_.size() > 1 && std::ranges::count(last_shape_, 0) != 0 && Seldom())
    *std::ranges::max_element(last_shape_) <<= 40;
  return last_shape_;
}

void OpCaller::AppendItem(const proto::OpDef::AttrDef& attr, const std::string& kind,
                          proto::AttrValue::ListValue& items) {
  const proto::AttrValue::ListValue& allowed = attr.allowed_values().list();
  if (kind == "type") {
    items.add_type(allowed.type().empty() || Seldom() ? AnyDType()
                                                      : allowed.type(Below(allowed.type_size())));
  } else if (kind == "string") {
    items.add_s(allowed.s().empty() || Seldom() ? bytes_.ConsumeRandomLengthString(12)
                                                : allowed.s(Below(allowed.s_size())));
  } else if (kind == "float") {
    items.add_f(static_cast<float>(Real()));
  } else if (kind == "bool") {
    items.add_b(bytes_.ConsumeBool());
  } else if (kind == "shape") {
    proto::TensorShapeProto& shape = *items.add_shape();
    for (const int64_t size : Shape()) shape.add_dim()->set_size(Seldom() ? -1 : size);
  } else {
    items.add_i(Integer());
  }
}

proto::AttrValue OpCaller::Attr(const proto::OpDef::AttrDef& attr) {
  proto::AttrValue value;
  const std::string& type = attr.type();
  if (type.starts_with("list(")) {
    proto::AttrValue::ListValue& items = *value.mutable_list();
    for (int count = bytes_.PickValueInArray({4, 1, 2, 5, 0, 8}); count > 0; --count)
      AppendItem(attr, type.substr(5, type.size() - 6), items);
    return value;
  }
  proto::AttrValue::ListValue one;
  AppendItem(attr, type, one);
  if (!one.type().empty()) value.set_type(one.type(0));
  if (!one.s().empty()) value.set_s(one.s(0));
  if (!one.f().empty()) value.set_f(one.f(0));
  if (!one.b().empty()) value.set_b(one.b(0));
  if (!one.i().empty()) value.set_i(one.i(0));
  if (!one.shape().empty()) *value.mutable_shape() = one.shape(0);
  return value;
}

Handle OpCaller::NewValue(TF_DataType dtype) {
  const std::vector<int64_t> shape = Shape();
  const size_t width = dtype == TF_STRING ? sizeof(TF_TString) : TF_DataTypeSize(dtype);
  size_t count = 1;
  for (const int64_t size : shape) count *= size;
  const auto tensor = Own(TFE_AllocateHostTensor(context_, dtype, shape.data(),
                                                 static_cast<int>(shape.size()), nullptr),
                          TF_DeleteTensor);
  // A few values are drawn, and repeated.
  constexpr size_t kDrawn = 7;
  auto* data = static_cast<char*>(TF_TensorData(tensor.get()));
  for (size_t i = 0; tensor && width != 0 && i < count; ++i) {
    char* element = data + i * width;
    if (dtype == TF_STRING) {
      const std::string text = i < kDrawn ? bytes_.ConsumeRandomLengthString(40) : "a b";
      TF_StringCopy(reinterpret_cast<TF_TString*>(element), text.data(), text.size());
    } else if (i >= kDrawn) {
      std::memcpy(element, element - kDrawn * width, width);
    } else if (dtype == TF_FLOAT || dtype == TF_COMPLEX64) {
      for (size_t at = 0; at < width; at += sizeof(float))
        Store(element + at, static_cast<float>(Real()));
    } else if (dtype == TF_DOUBLE || dtype == TF_COMPLEX128) {
      for (size_t at = 0; at < width; at += sizeof(double)) Store(element + at, Real());
    } else if (dtype == TF_HALF) {
      Store(element, static_cast<_Float16>(Real()));
    } else {
      const int64_t bits = dtype == TF_BOOL ? Below(2)
                           : dtype == TF_BFLOAT16
                               ? std::bit_cast<uint32_t>(static_cast<float>(Real())) >> 16
                               : Integer();
      std::memcpy(element, &bits, width);
    }
  }
  if (tensor && shape.size() == 1 && dtype == TF_INT32)
    BoundProductOfSmallSizes(std::span(reinterpret_cast<int32_t*>(data), count));
  if (tensor && shape.size() == 1 && dtype == TF_INT64)
    BoundProductOfSmallSizes(std::span(reinterpret_cast<int64_t*>(data), count));
  return Own(TFE_NewTensorHandle(tensor.get(), nullptr), TFE_DeleteTensorHandle);
}

Handle OpCaller::Value(TF_DataType dtype, const std::vector<Handle>& values) {
  if (Seldom()) dtype = AnyDType();
  const bool is_object = dtype == TF_RESOURCE || dtype == TF_VARIANT;
  for (const Handle& value : std::views::reverse(values)) {
    if (TFE_TensorHandleDataType(value.get()) == dtype && Below(4) < (is_object ? 3 : 2))
      return value;
  }
  return NewValue(dtype);
}

Call OpCaller::Next(const std::vector<Handle>& values) {
  Call call{&OpNear(bytes_.ConsumeIntegral<uint16_t>())};
  for (const proto::OpDef::AttrDef& attr : call.op->attr())
    call.attrs[attr.name()] =
        attr.has_default_value() && Below(2) == 0 ? attr.default_value() : Attr(attr);
  for (const proto::OpDef::ArgDef& input : call.op->input_arg()) {
    std::vector<int> dtypes = {input.type_attr().empty() ? input.type()
                                                         : call.attrs[input.type_attr()].type()};
    if (!input.number_attr().empty())
      dtypes.resize(std::clamp<int64_t>(call.attrs[input.number_attr()].i(), 0, 5), int{dtypes[0]});
    if (!input.type_list_attr().empty()) {
      const auto& listed = call.attrs[input.type_list_attr()].list().type();
      dtypes.assign(listed.begin(), listed.end());
    }
    for (const int dtype : dtypes)
      call.inputs.push_back(Value(static_cast<TF_DataType>(dtype), values));
  }
  return call;
}

}  // namespace keen::fuzz
