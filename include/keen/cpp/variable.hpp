// Resource variables. Copies are names for the same one.
#ifndef KEEN_CPP_VARIABLE_HPP_
#define KEEN_CPP_VARIABLE_HPP_

#include "keen/cpp/op.hpp"

namespace keen {
inline namespace v1 {

class Variable {
 public:
  explicit Variable(const Tensor& value)
      : dtype_(value.dtype()),
        resource_(Op("VarHandleOp")
                      .Type("dtype", dtype_)
                      .Dims("shape", value.shape())
                      .String("shared_name", kAnonymous)
                      .On(value.device())
                      .Result()) {
    Assign(value);
  }
  // An existing variable, such as a parameter of a traced function.
  Variable(Tensor resource, TF_DataType dtype) : dtype_(dtype), resource_(std::move(resource)) {}

  TF_DataType dtype() const { return dtype_; }
  const Tensor& resource() const { return resource_; }

  // The value now. Later updates do not change the result.
  Tensor Read() const { return Op("ReadVariableOp", {resource_}).Type("dtype", dtype_).Result(); }
  operator Tensor() const { return Read(); }

  void Assign(const Tensor& value) { Op("AssignVariableOp", {resource_, value}).Run(); }
  void operator+=(const Tensor& value) { Op("AssignAddVariableOp", {resource_, value}).Run(); }
  void operator-=(const Tensor& value) { Op("AssignSubVariableOp", {resource_, value}).Run(); }

 private:
  // The name that asks for a new variable which no name leads to.
  static constexpr const char* kAnonymous = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";

  TF_DataType dtype_;
  Tensor resource_;
};

}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_VARIABLE_HPP_
