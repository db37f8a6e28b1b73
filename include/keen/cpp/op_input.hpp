// What the functions of keen/ops.hpp take as inputs.
#ifndef KEEN_CPP_OP_INPUT_HPP_
#define KEEN_CPP_OP_INPUT_HPP_

#include <cstdint>
#include <initializer_list>
#include <limits>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "keen/cpp/checkpoint.hpp"
#include "keen/cpp/ops/arguments.hpp"
#include "keen/cpp/variable.hpp"

namespace keen {
inline namespace v1 {
namespace detail {
class OpCall;
}  // namespace detail

namespace ops {

// One input of an op: a tensor, a variable, a number, a string, or a vector or braces of those,
// which may nest: `0`, `{2, -1}`, `{{0, 0}, {1, 1}}`, `x.shape()`. Numbers take the dtype that the
// op asks for, or that of a tensor which must match them. Otherwise they are i32, i64 or f32.
class Input {
 public:
  Input(const Tensor& tensor)
      : kind_(tensor.is_null() ? Kind::kNull : Kind::kTensor), operand_(tensor) {}
  // Its handle if the op takes a resource here, and otherwise its value.
  Input(Variable variable) : kind_(Kind::kVariable), variable_(std::move(variable)) {}
  template <typename Number, typename = detail::IfNumber<Number>>
  Input(Number number) : kind_(KindOf(number)), operand_(number) {}
  Input(std::string text) : kind_(Kind::kText), text_(std::move(text)) {}
  Input(const char* text) : Input(text != nullptr ? Input(std::string(text)) : Input(Tensor())) {}
  // The items have one shape, and are stacked along a new first axis.
  Input(std::initializer_list<Input> items) : items_(items) {}
  template <typename T>
  Input(const std::vector<T>& items) : items_(items.begin(), items.end()) {}

 private:
  friend class detail::OpCall;

  // Among inputs that share a dtype, the one whose kind comes last here decides it.
  enum class Kind {
    kNull,
    kList,
    kBool,
    kInt32,
    kInt64,
    kUint64,
    kFloat,
    kText,
    kVariable,
    kTensor
  };

  template <typename Number>
  static Kind KindOf(Number number) {
    if (std::is_same_v<Number, bool>) return Kind::kBool;
    if (std::is_floating_point_v<Number>) return Kind::kFloat;
    if (std::numeric_limits<Number>::digits < 32) return Kind::kInt32;
    return static_cast<long double>(number) < 0x1p63L ? Kind::kInt64 : Kind::kUint64;
  }

  // Of `rival`, which may be null, and all that this input holds, the one that decides the dtype.
  const Input* Decider(const Input* rival = nullptr) const {
    if (rival == nullptr || kind_ > rival->kind_) rival = this;
    for (const Input& item : items_) rival = item.Decider(rival);
    return rival;
  }

  // The dtype that this input chooses if it decides.
  TF_DataType Choice(TF_DataType for_ints) const {
    if (variable_) return variable_->dtype();
    if (kind_ == Kind::kText) return TF_STRING;
    if (kind_ == Kind::kInt64) return TF_INT64;
    if (kind_ == Kind::kUint64) return TF_UINT64;
    return kind_ <= Kind::kList || kind_ == Kind::kInt32 ? for_ints : operand_.dtype();
  }

  // Only numbers are converted to `dtype`. The op reports whatever else has another.
  Tensor ToTensor(TF_DataType dtype) const {
    if (variable_) return dtype == TF_RESOURCE ? variable_->resource() : variable_->Read();
    if (kind_ == Kind::kTensor || kind_ == Kind::kNull) return operand_.Beside(dtype);
    const Input& decider = *Decider();
    const Kind kind = decider.kind_;
    const bool takes_numbers =
        dtype != TF_BOOL && dtype != TF_STRING && dtype != TF_RESOURCE && dtype != TF_VARIANT;
    if (kind == Kind::kBool || kind == Kind::kText || (!takes_numbers && kind != Kind::kList))
      dtype = decider.Choice(TF_INT32);
    const bool surely_fits = !detail::IsInteger(dtype) || kind == Kind::kList ||
                             (dtype == TF_INT32 && kind == Kind::kInt32) ||
                             (dtype == TF_INT64 && kind <= Kind::kInt64);
    if (kind <= Kind::kText && surely_fits) return Literal(dtype);
    if (kind_ != Kind::kList) return operand_.Beside(dtype);
    Tensors parts;
    for (const Input& item : items_) parts.push_back(item.ToTensor(dtype));
    return Op("Pack").InputList(parts).Result();
  }

  // For an input without tensors, whose numbers `dtype` holds.
  Tensor Literal(TF_DataType dtype) const {
    Shape shape;
    for (const Input* first = this; first->kind_ == Kind::kList; first = first->items_.data()) {
      shape.push_back(static_cast<int64_t>(first->items_.size()));
      if (first->items_.empty()) break;
    }
    std::vector<long double> numbers;
    std::vector<std::string> texts;
    Flatten(shape, 0, numbers, texts);
    if (dtype == TF_STRING) {
      if (!numbers.empty()) throw Error(TF_INVALID_ARGUMENT, "has both numbers and strings");
      return StringTensor(shape, texts);
    }
    if (dtype == TF_INT32) return {shape, std::vector<int32_t>(numbers.begin(), numbers.end())};
    if (dtype == TF_INT64) return {shape, std::vector<int64_t>(numbers.begin(), numbers.end())};
    if (dtype == TF_FLOAT) return {shape, std::vector<float>(numbers.begin(), numbers.end())};
    return Cast({shape, std::vector<double>(numbers.begin(), numbers.end())}, dtype);
  }

  void Flatten(const Shape& shape, size_t axis, std::vector<long double>& numbers,
               std::vector<std::string>& texts) const {
    const int64_t length = kind_ == Kind::kList ? static_cast<int64_t>(items_.size()) : -1;
    if (length != (axis < shape.size() ? shape[axis] : -1))
      throw Error(TF_INVALID_ARGUMENT, "has rows of different lengths");
    if (kind_ == Kind::kNull) throw Error(TF_INVALID_ARGUMENT, "holds a null tensor");
    if (kind_ == Kind::kText) {
      texts.push_back(text_);
    } else if (kind_ != Kind::kList) {
      numbers.push_back(operand_.number());
    }
    for (const Input& item : items_) item.Flatten(shape, axis + 1, numbers, texts);
  }

  Kind kind_ = Kind::kList;
  Operand operand_ = Tensor();  // a tensor or a number
  std::optional<Variable> variable_;
  std::string text_;
  std::vector<Input> items_;
};

// An input that is a list of tensors: braces, or a vector such as `Tensors`.
class InputList {
 public:
  InputList(std::initializer_list<Input> items) : items_(items) {}
  template <typename T>
  InputList(const std::vector<T>& items) : items_(items.begin(), items.end()) {}

 private:
  friend class detail::OpCall;

  std::vector<Input> items_;
};

}  // namespace ops
}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_OP_INPUT_HPP_
