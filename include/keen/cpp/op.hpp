// Any op or function, by its TensorFlow name.
//
//   Tensor y = Op("MatMul", {a, b}).Bool("transpose_a", true).Result();
#ifndef KEEN_CPP_OP_HPP_
#define KEEN_CPP_OP_HPP_

#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "keen/cpp/tensor.hpp"

namespace keen {
inline namespace v1 {

// The value of an attribute that is a shape. A size of -1 is unknown, and `{}` is a scalar's shape.
class PartialShape {
 public:
  PartialShape(std::initializer_list<int64_t> sizes) : sizes_(sizes) {}
  PartialShape(Shape sizes) : sizes_(std::move(sizes)) {}
  // A shape of which nothing is known.
  static PartialShape UnknownRank() {
    PartialShape shape(Shape{});
    shape.has_rank_ = false;
    return shape;
  }

  // -1 if unknown.
  int rank() const { return has_rank_ ? static_cast<int>(sizes_.size()) : -1; }
  const Shape& sizes() const { return sizes_; }

 private:
  Shape sizes_;
  bool has_rank_ = true;
};

// One call of an op: give it inputs in order and attributes by name, and then run it.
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
  Op& Floats(const char* name, const std::vector<float>& values) {
    return Set(TFE_OpSetAttrFloatList, name, values.data(), static_cast<int>(values.size()));
  }
  Op& Bools(const char* name, const std::vector<bool>& values) {
    const std::vector<unsigned char> bytes(values.begin(), values.end());
    return Set(TFE_OpSetAttrBoolList, name, bytes.data(), static_cast<int>(bytes.size()));
  }
  Op& Strings(const char* name, const std::vector<std::string>& values) {
    std::vector<const void*> data;
    std::vector<size_t> lengths;
    for (const std::string& value : values) {
      data.push_back(value.data());
      lengths.push_back(value.size());
    }
    return Set(TFE_OpSetAttrStringList, name, data.data(), lengths.data(),
               static_cast<int>(values.size()));
  }
  Op& Functions(const char* name, const std::vector<std::string>& values) {
    std::vector<Op> owners;
    std::vector<const TFE_Op*> functions;
    functions.reserve(values.size());
    for (const std::string& value : values)
      functions.push_back(owners.emplace_back(value.c_str()).get());
    return Set(TFE_OpSetAttrFunctionList, name, functions.data(), static_cast<int>(values.size()));
  }
  Op& Dims(const char* name, const PartialShape& value) {
    CheckAttr(name);
    return Apply(TFE_OpSetAttrShape, name, value.sizes().data(), value.rank());
  }
  Op& DimsList(const char* name, const std::vector<PartialShape>& values) {
    std::vector<const int64_t*> sizes;
    std::vector<int> ranks;
    for (const PartialShape& value : values) {
      sizes.push_back(value.sizes().data());
      ranks.push_back(value.rank());
    }
    CheckAttr(name);
    return Apply(TFE_OpSetAttrShapeList, name, sizes.data(), ranks.data(),
                 static_cast<int>(values.size()));
  }
  Op& Constant(const char* name, const Tensor& value) {
    CheckAttr(name);
    const std::unique_ptr<TF_Tensor, void (*)(TF_Tensor*)> host(
        Checked(TFE_TensorHandleResolve, value.handle()), TF_DeleteTensor);
    return Apply(TFE_OpSetAttrTensor, name, host.get());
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
