// Just enough C++ over TensorFlow's eager C API. Any error ends the program.
#ifndef KEEN_EXAMPLES_FASHION_MNIST_EAGER_H_
#define KEEN_EXAMPLES_FASHION_MNIST_EAGER_H_

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "tensorflow/c/eager/c_api.h"

namespace fashion_mnist {

// Copies share one handle, which the last of them releases.
using Tensor = std::shared_ptr<TFE_TensorHandle>;
using Shape = std::vector<int64_t>;

// Copies `data`, which holds the elements in row-major order.
Tensor FromHost(TF_DataType dtype, const Shape& shape, const void* data);
Tensor Scalar(float value);
Tensor IntScalar(int32_t value);

// Reads a float scalar. This is where Keen runs the ops that it has traced.
float ToHost(const Tensor& scalar);

// One call of an op: `Op("MatMul", {a, b}).Bool("transpose_a", true).Result()`.
class Op {
 public:
  Op(const char* name, std::initializer_list<Tensor> inputs);

  Op& Bool(const char* name, bool value);
  Op& Type(const char* name, TF_DataType value);
  Op& String(const char* name, std::string_view value);
  Op& Dims(const char* name, const Shape& value);

  template <int kCount>
  std::array<Tensor, kCount> Results() {
    std::array<Tensor, kCount> results;
    Execute(results.data(), kCount);
    return results;
  }
  Tensor Result() { return Results<1>()[0]; }
  void Run() { Results<0>(); }

 private:
  void Execute(Tensor* results, int count);

  std::unique_ptr<TFE_Op, decltype(&TFE_DeleteOp)> op_;
};

inline Tensor operator+(const Tensor& a, const Tensor& b) { return Op("AddV2", {a, b}).Result(); }
inline Tensor operator*(const Tensor& a, const Tensor& b) { return Op("Mul", {a, b}).Result(); }
inline Tensor operator/(const Tensor& a, const Tensor& b) { return Op("RealDiv", {a, b}).Result(); }

// A resource variable of floats.
class Variable {
 public:
  Variable(const Shape& shape, const std::vector<float>& values);

  Tensor Read() const;
  void Assign(const Tensor& value);
  void Subtract(const Tensor& value);

 private:
  Tensor resource_;
};

}  // namespace fashion_mnist

#endif  // KEEN_EXAMPLES_FASHION_MNIST_EAGER_H_
