// Times, from start to end, a habit that could defeat a tracing runtime, on any library that
// exports the eager C API. Prints keen-bench-replay's four figures, where one step is the whole.
#include <algorithm>
#include <cstdlib>
#include <map>
#include <vector>

#include "tools/keen-bench/eager.h"
#include "tools/keen-bench/timing.h"

namespace keen::bench {
namespace {

double LayerAtEveryLength(int scale) {
  constexpr int kWidth = 256;
  const Tensor weights = Random({kWidth, kWidth}, 1);
  const Tensor bias = Random({kWidth}, 2);
  const Tensor epsilon = Scalar(1e-5F);
  const Tensor axis = Integer(-1);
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
