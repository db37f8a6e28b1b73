// Resource variables.
#ifndef KEEN_CPP_VARIABLE_HPP_
#define KEEN_CPP_VARIABLE_HPP_

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "keen/cpp/ops.hpp"

namespace keen {
inline namespace v1 {

// A tensor that can change. Copies are names for the same variable, and it converts to its current
// value wherever a tensor is expected.
class Variable {
 public:
  explicit Variable(const Tensor& value) : Variable(value, value.shape()) {}
  // A size of -1 in `shape` may change without making functions that capture the variable stale.
  Variable(const Tensor& value, const Shape& shape)
      : Variable(shape, value.dtype(), value.device()) {
    Assign(value);
  }
  // An existing variable, such as a parameter of a traced function.
  Variable(Tensor resource, TF_DataType dtype)
      : state_(std::make_shared<State>(State{std::move(resource), dtype})) {}

  // A variable that takes no memory, and cannot be read, until it is assigned.
  static Variable Uninitialized(const Shape& shape, TF_DataType dtype) {
    return {shape, dtype, ""};
  }

  TF_DataType dtype() const { return state_->dtype; }
  // These are those of the current value.
  Shape shape() const { return Read().shape(); }
  int rank() const { return Read().rank(); }
  int64_t size(int axis) const { return Read().size(axis); }
  int64_t numel() const { return Read().numel(); }
  // The shape that it was made with, which it has even without a value.
  Shape declared_shape() const { return state_->shape ? *state_->shape : shape(); }
  // Whether it has a value.
  bool is_initialized() const {
    return Op("VarIsInitializedOp", {resource()}).Result().item<bool>();
  }
  // The handle that TensorFlow's ops on variables take.
  const Tensor& resource() const { return state_->resource; }

  // The value now. Later updates do not change the result.
  Tensor Read() const { return Op("ReadVariableOp", {resource()}).Type("dtype", dtype()).Result(); }
  operator Tensor() const { return Read(); }
  // A part of the value now, as for a tensor.
  Tensor operator[](const Subscript& subscript) const { return Read()[subscript]; }

  void Assign(const Tensor& value) const { Op("AssignVariableOp", {resource(), value}).Run(); }
  // Changes only the elements that `subscript` selects.
  void Assign(const Subscript& subscript, const Operand& value) const {
    Assign(Read().With(subscript, value));
  }
  // Makes this variable and all its copies names for `other`, which may have another dtype.
  void Replace(const Variable& other) const { *state_ = *other.state_; }

  // The operand is a number, or a tensor that broadcasts to the variable's shape.
  void operator+=(const Tensor& x) const { Op("AssignAddVariableOp", {resource(), Fit(x)}).Run(); }
  void operator-=(const Tensor& x) const { Op("AssignSubVariableOp", {resource(), Fit(x)}).Run(); }
  void operator*=(const Tensor& x) const { Assign(Read() * Fit(x)); }
  void operator/=(const Tensor& x) const { Assign(Read() / Fit(x)); }
  void operator+=(double x) const { *this += ExactScalar(x, dtype()); }
  void operator-=(double x) const { *this -= ExactScalar(x, dtype()); }
  void operator*=(double x) const { *this *= ExactScalar(x, dtype()); }
  void operator/=(double x) const { *this /= ExactScalar(x, dtype()); }

 private:
  struct State {
    Tensor resource;
    TF_DataType dtype;
    std::optional<Shape> shape = std::nullopt;
  };

  // The name that asks for a new variable which no name leads to.
  static constexpr const char* kAnonymous = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";

  Variable(const Shape& shape, TF_DataType dtype, const std::string& device)
      : Variable(Op("VarHandleOp")
                     .Type("dtype", dtype)
                     .Dims("shape", shape)
                     .String("shared_name", kAnonymous)
                     .On(device)
                     .Result(),
                 dtype) {
    state_->shape = shape;
  }

  // `x` in the variable's shape.
  Tensor Fit(const Tensor& x) const {
    const Tensor value = Read();
    const Shape shape = value.shape();
    const bool is_known = value.rank() >= 0 && std::count(shape.begin(), shape.end(), -1) == 0;
    if (is_known && x.shape() == shape) return x;
    return Op("BroadcastTo", {x, is_known ? IntList(shape) : Op("Shape", {value}).Result()})
        .Result();
  }

  std::shared_ptr<State> state_;
};

using NamedVariables = std::map<std::string, Variable>;

}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_VARIABLE_HPP_
