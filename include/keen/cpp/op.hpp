// Any op or function, by its TensorFlow name.
//
//   Tensor y = Op("MatMul", {a, b}).Bool("transpose_a", true).Result();
#ifndef KEEN_CPP_OP_HPP_
#define KEEN_CPP_OP_HPP_

#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "keen/cpp/tensor.hpp"

namespace keen {
inline namespace v1 {

class Op {
 public:
  explicit Op(const char* name, std::initializer_list<Tensor> inputs = {})
      : op_(Checked(TFE_NewOp, CurrentContext(), name), TFE_DeleteOp) {
    for (const Tensor& input : inputs) Input(input);
  }

  TFE_Op* get() const { return op_.get(); }

  Op& Input(const Tensor& input) { return Apply(TFE_OpAddInput, input.handle()); }
  Op& InputList(const Tensors& inputs) {
    return Apply(TFE_OpAddInputList, HandlesOf(inputs).data(), static_cast<int>(inputs.size()));
  }
  Op& On(const std::string& device) { return Apply(TFE_OpSetDevice, device.c_str()); }

  // These throw if the op has no such attribute. TensorFlow's hints, which start with _, pass.
  Op& Bool(const char* name, bool value) { return Set(TFE_OpSetAttrBool, name, value); }
  Op& Int(const char* name, int64_t value) { return Set(TFE_OpSetAttrInt, name, value); }
  Op& Float(const char* name, float value) { return Set(TFE_OpSetAttrFloat, name, value); }
  Op& Type(const char* name, TF_DataType value) { return Set(TFE_OpSetAttrType, name, value); }
  Op& String(const char* name, std::string_view value) {
    return Set(TFE_OpSetAttrString, name, value.data(), value.size());
  }
  Op& Function(const char* name, std::string_view value) {
    return Set(TFE_OpSetAttrFunctionName, name, value.data(), value.size());
  }
  Op& Ints(const char* name, const std::vector<int64_t>& values) {
    return Set(TFE_OpSetAttrIntList, name, values.data(), static_cast<int>(values.size()));
  }
  Op& Types(const char* name, const std::vector<TF_DataType>& values) {
    return Set(TFE_OpSetAttrTypeList, name, values.data(), static_cast<int>(values.size()));
  }
  Op& Dims(const char* name, const Shape& value) {
    CheckAttr(name);
    return Apply(TFE_OpSetAttrShape, name, value.data(), static_cast<int>(value.size()));
  }

  // Each runs the op: one with a single result, one with at most `count`, and one with none.
  Tensor Result() {
    TFE_TensorHandle* result = nullptr;
    int count = 1;
    Apply(TFE_Execute, &result, &count);
    return Tensor::Adopt(result);
  }
  Tensors Results(int count) {
    std::vector<TFE_TensorHandle*> results(std::max(count, 0));
    Apply(TFE_Execute, results.data(), &count);
    results.resize(count);
    return AdoptAll(results);
  }
  void Run() { Results(0); }

 private:
  template <typename Call, typename... Arguments>
  Op& Apply(Call call, Arguments... arguments) {
    Checked(call, op_.get(), arguments...);
    return *this;
  }
  void CheckAttr(const char* name) {
    unsigned char is_list = 0;
    if (name == nullptr || name[0] != '_') Apply(TFE_OpGetAttrType, name, &is_list);
  }
  template <typename Setter, typename... Arguments>
  Op& Set(Setter setter, const char* name, Arguments... arguments) {
    CheckAttr(name);
    setter(op_.get(), name, arguments...);
    return *this;
  }

  std::unique_ptr<TFE_Op, void (*)(TFE_Op*)> op_;
};

}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_OP_HPP_
