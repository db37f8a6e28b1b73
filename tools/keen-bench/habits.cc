// Times, from start to end, a habit that could defeat a tracing runtime, on any library that
// exports the eager C API. Prints keen-bench-replay's four figures, where one step is the whole.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <map>
#include <memory>
#include <vector>

#include "figures.h"
#include "library.h"
#include "timing.h"

namespace keen::bench {
namespace {

using Tensor = std::shared_ptr<TFE_TensorHandle>;
using Shape = std::vector<int64_t>;

const Target* target = nullptr;

Tensor Own(TFE_TensorHandle* handle) {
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
const std::vector<float>& Noise() {
  static const std::vector<float> noise = [] {
    std::vector<float> values(1 << 20);
    for (uint32_t i = 0; i < values.size(); ++i) values[i] = 0.1F * NoiseAt(i, 0);
    return values;
  }();
  return noise;
}

Tensor Random(const Shape& shape, int seed) {
  return CopyOf(TF_FLOAT, shape, &Noise()[seed % 4096]);
}
Tensor Scalar(float value) { return CopyOf(TF_FLOAT, {}, &value); }

// `flag` names a bool attribute to set.
Tensor Op(const char* name, std::initializer_list<TFE_TensorHandle*> inputs,
          const char* flag = nullptr) {
  TFE_Op* op = CALL(TFE_NewOp, target->context, name, status);
  for (TFE_TensorHandle* input : inputs) CALL(TFE_OpAddInput, op, input, status);
  if (flag != nullptr) CALL(TFE_OpSetAttrBool, op, flag, 1);
  TFE_TensorHandle* result = nullptr;
  int count = 1;
  CALL(TFE_Execute, op, &result, &count, status);
  CALL(TFE_DeleteOp, op);
  return Own(result);
}

Tensor operator+(const Tensor& a, const Tensor& b) { return Op("AddV2", {a.get(), b.get()}); }
Tensor operator-(const Tensor& a, const Tensor& b) { return Op("Sub", {a.get(), b.get()}); }
Tensor operator*(const Tensor& a, const Tensor& b) { return Op("Mul", {a.get(), b.get()}); }
Tensor Apply(const char* name, const Tensor& x) { return Op(name, {x.get()}); }
Tensor MatMul(const Tensor& a, const Tensor& b, const char* flag = nullptr) {
  return Op("MatMul", {a.get(), b.get()}, flag);
}

// Computes the tensor, and gives the size of its last element.
double Read(const Tensor& value) {
  TF_Tensor* tensor = CALL(TFE_TensorHandleResolve, value.get(), status);
  CheckStatus();
  const size_t count = CALL(TF_TensorByteSize, tensor) / sizeof(float);
  const double last = static_cast<const float*>(CALL(TF_TensorData, tensor))[count - 1];
  CALL(TF_DeleteTensor, tensor);
  return std::abs(last);
}

double LayerAtEveryLength(int scale) {
  constexpr int kWidth = 256;
  const Tensor weights = Random({kWidth, kWidth}, 1);
  const Tensor bias = Random({kWidth}, 2);
  const Tensor epsilon = Scalar(1e-5F);
  const int last_axis = -1;
  const Tensor axis = CopyOf(TF_INT32, {}, &last_axis);
  const auto mean = [&](const Tensor& x) { return Op("Mean", {x.get(), axis.get()}, "keep_dims"); };
  double sum = 0;
  for (int step = 0; step < 1500 * scale; ++step) {
    const Tensor x = Random({1 + step % 1500, kWidth}, step);
    Tensor y = x + Apply("Relu", MatMul(x, weights) + bias);
    y = y - mean(y);
    y = y * Apply("Rsqrt", mean(y * y) + epsilon);
    sum += Read(y);
  }
  return sum;
}

double AttentionAtEveryLength(int scale) {
  double sum = 0;
  for (int step = 0; step < 500 * scale; ++step) {
    const Tensor x = Random({1 + step % 500, 64}, step);
    const Tensor y = MatMul(Apply("Softmax", MatMul(x, x, "transpose_b")), x);
    sum += Read(y);
  }
  return sum;
}

double LongChain(int scale) {
  const Tensor decay = Scalar(0.999F);
  const Tensor push = Random({16}, 1);
  Tensor x = Random({16}, 2);
  for (int step = 0; step < 1000000 * scale; ++step) x = x * decay + push;
  return Read(x);
}

double FreshBatches(int scale) {
  Tensor total = Random({256, 1024}, 0);
  for (int step = 0; step < 4000 * scale; ++step) total = total + Random({256, 1024}, step);
  return Read(total);
}

double ChangingScalar(int scale) {
  const Tensor gradient = Random({1000}, 1);
  Tensor weights = Random({1000}, 2);
  double sum = 0;
  for (int step = 0; step < 100000 * scale; ++step) {
    weights = weights - gradient * Scalar(1.0F / (step + 1));
    sum += Read(weights);
  }
  return sum;
}

double LentBuffer(int scale) {
  const Shape shape{64, 784};
  alignas(64) static float lent[64 * 784];
  const Tensor weights = Random({784, 128}, 1);
  const Tensor bias = Random({128}, 2);
  double sum = 0;
  for (int step = 0; step < 5000 * scale; ++step) {
    std::copy_n(&Noise()[step % 4096], std::size(lent), lent);
    TF_Tensor* tensor = CALL(
        TF_NewTensor, TF_FLOAT, shape.data(), 2, lent, sizeof lent, [](void*, size_t, void*) {},
        nullptr);
    const Tensor x = Own(CALL(TFE_NewTensorHandle, tensor, status));
    const Tensor y = Apply("Tanh", MatMul(x, weights) + bias);
    sum += Read(y);
    CALL(TF_DeleteTensor, tensor);
  }
  return sum;
}

void Main(int argc, char** argv) {
  const std::map<std::string, double (*)(int)> habits = {
      {"every_length", LayerAtEveryLength},
      {"attention_lengths", AttentionAtEveryLength},
      {"long_chain", LongChain},
      {"fresh_batches", FreshBatches},
      {"changing_scalar", ChangingScalar},
      {"lent_buffer", LentBuffer}};
  const int64_t scale = argc == 5 ? std::strtol(argv[3], nullptr, 10) : 0;
  if (scale < 1 || scale > 1000 || !habits.contains(argv[2]))
    Die("usage: keen-bench-habits LIBRARY HABIT SCALE DEVICE");
  LoadLibrary(argv[1]);
  static const Target chosen(argv[4]);
  target = &chosen;
  Noise();
  const double start = Seconds();
  const double checksum = habits.at(argv[2])(static_cast<int>(scale));
  const double time = Seconds() - start;
  PrintFigures(time, time, checksum);
}

}  // namespace
}  // namespace keen::bench

int main(int argc, char** argv) { keen::bench::Main(argc, argv); }
