// Eager programs on the library that has been loaded.
#ifndef KEEN_TOOLS_KEEN_BENCH_EAGER_H_
#define KEEN_TOOLS_KEEN_BENCH_EAGER_H_

#include <array>
#include <cmath>
#include <memory>
#include <vector>

#include "tools/keen-bench/figures.h"
#include "tools/keen-bench/library.h"

namespace keen::bench {

using Tensor = std::shared_ptr<TFE_TensorHandle>;
using Shape = std::vector<int64_t>;

inline const Target* target = nullptr;

inline Tensor Own(TFE_TensorHandle* handle) {
  CheckStatus();
  return {handle, [](TFE_TensorHandle* owned) { CALL(TFE_DeleteTensorHandle, owned); }};
}

template <typename T>
Tensor CopyOf(TF_DataType dtype, const Shape& shape, const T* values) {
  TFE_TensorHandle* handle = NewHandle(dtype, shape, values);
  // A client leaves scalars to the op that reads them.
  return Own(shape.empty() ? handle : target->Resident(handle));
}

// In [-0.1, 0.1]; enough for any tensor here.
inline const std::vector<float>& Noise() {
  static const std::vector<float> noise = [] {
    std::vector<float> values(1 << 20);
    for (uint32_t i = 0; i < values.size(); ++i) values[i] = 0.1F * NoiseAt(i, 0);
    return values;
  }();
  return noise;
}

inline Tensor Random(const Shape& shape, int seed) {
  return CopyOf(TF_FLOAT, shape, &Noise()[seed % 4096]);
}
inline Tensor Scalar(float value) { return CopyOf(TF_FLOAT, {}, &value); }

inline Tensor Integer(int value) { return CopyOf(TF_INT32, {}, &value); }

inline Tensor Integers(const std::vector<int>& values) {
  return Own(NewHandle(TF_INT32, {std::ssize(values)}, values.data()));
}

using Handles = std::vector<TFE_TensorHandle*>;

// `list` is the op's first input, if that is a list. `flag` names a bool attribute to set.
template <int kCount>
std::array<Tensor, kCount> Results(const char* name, Handles list,
                                   std::initializer_list<TFE_TensorHandle*> inputs,
                                   const char* flag = nullptr) {
  TFE_Op* op = CALL(TFE_NewOp, target->context, name, status);
  if (!list.empty()) CALL(TFE_OpAddInputList, op, list.data(), list.size(), status);
  for (TFE_TensorHandle* input : inputs) CALL(TFE_OpAddInput, op, input, status);
  if (flag != nullptr) CALL(TFE_OpSetAttrBool, op, flag, 1);
  std::array<TFE_TensorHandle*, kCount> handles{};
  int count = kCount;
  CALL(TFE_Execute, op, handles.data(), &count, status);
  CALL(TFE_DeleteOp, op);
  std::array<Tensor, kCount> results;
  std::ranges::transform(handles, results.begin(), Own);
  return results;
}

inline Tensor Op(const char* name, std::initializer_list<TFE_TensorHandle*> inputs,
                 const char* flag = nullptr) {
  return std::move(Results<1>(name, {}, inputs, flag)[0]);
}

inline Tensor Concat(const std::vector<Tensor>& pieces, int axis) {
  Handles list(pieces.size());
  std::ranges::transform(pieces, list.begin(), &Tensor::get);
  return std::move(Results<1>("ConcatV2", list, {Integer(axis).get()})[0]);
}

inline Tensor operator+(const Tensor& a, const Tensor& b) {
  return Op("AddV2", {a.get(), b.get()});
}
inline Tensor operator-(const Tensor& a, const Tensor& b) { return Op("Sub", {a.get(), b.get()}); }
inline Tensor operator*(const Tensor& a, const Tensor& b) { return Op("Mul", {a.get(), b.get()}); }
inline Tensor Apply(const char* name, const Tensor& x) { return Op(name, {x.get()}); }
inline Tensor MatMul(const Tensor& a, const Tensor& b, const char* flag = nullptr) {
  return Op("MatMul", {a.get(), b.get()}, flag);
}

// Computes the tensor, and gives the size of its last element.
inline double Read(const Tensor& value) {
  TF_Tensor* tensor = CALL(TFE_TensorHandleResolve, value.get(), status);
  CheckStatus();
  const size_t count = CALL(TF_TensorByteSize, tensor) / sizeof(float);
  const double last = static_cast<const float*>(CALL(TF_TensorData, tensor))[count - 1];
  CALL(TF_DeleteTensor, tensor);
  return std::abs(last);
}

}  // namespace keen::bench

#endif  // KEEN_TOOLS_KEEN_BENCH_EAGER_H_
