// Trains a classifier on Fashion-MNIST.
#include <algorithm>
#include <charconv>
#include <chrono>
#include <cinttypes>
#include <cstdio>
#include <numeric>
#include <random>
#include <span>
#include <string_view>
#include <vector>

#include "data_parallel.h"
#include "dataset.h"
#include "fail.h"
#include "keen/options.h"
#include "keen/statistics.h"
#include "models.h"
#include "resume.h"
#include "steps.h"

namespace fashion_mnist {
namespace {

constexpr const char* kUsage =
    "usage: fashion_mnist [--cnn] [--epochs N] [--gpus N] [--checkpoint PREFIX] [DATA_FOLDER]";
constexpr int64_t kBatchSize = 200;  // Divides both sets, so that all batches have one shape.
constexpr double kFirstLearningRate = 2e-3;
constexpr unsigned kSeed = 1;

struct Options {
  std::filesystem::path folder = "/usr/share/datasets/fashion-mnist";
  std::string checkpoint;
  int epochs = 5;
  int gpus = 0;  // 0: the default device, which is the CPU unless KEEN_GPU is 1
  bool is_convolutional = false;
};

int ParseCount(std::string_view option, std::string_view text) {
  int count = 0;
  const char* end = std::from_chars(text.begin(), text.end(), count).ptr;
  if (end != text.end() || count < 1) Fail(option, " takes a positive number, not '", text, "'");
  return count;
}

Options ParseOptions(int argc, char** argv) {
  Options options;
  for (int i = 1; i < argc; ++i) {
    std::string_view argument = argv[i];
    if (argument == "--help" || argument == "-h") {
      std::puts(kUsage);
      std::exit(EXIT_SUCCESS);
    } else if (argument == "--cnn") {
      options.is_convolutional = true;
    } else if (argument == "--epochs") {
      options.epochs = ParseCount(argument, ++i < argc ? argv[i] : "");
    } else if (argument == "--gpus") {
      options.gpus = ParseCount(argument, ++i < argc ? argv[i] : "");
    } else if (argument == "--checkpoint") {
      options.checkpoint = ++i < argc ? argv[i] : "";
      if (options.checkpoint.empty()) Fail("--checkpoint takes the start of its files' names");
    } else if (argument.starts_with('-')) {
      Fail("unknown option ", argument, "\n", kUsage);
    } else {
      options.folder = argument;
    }
  }
  if (options.gpus > 0) keen::Checked(KEEN_SetOption, "KEEN_GPU", "1");
  return options;
}

Batch MakeBatch(const Dataset& data, std::span<const int64_t> indices) {
  int64_t size = indices.size();
  std::vector<uint8_t> pixels(size * kPixels);
  std::vector<int32_t> labels(size);
  for (int64_t i = 0; i < size; ++i) {
    std::copy_n(&data.pixels[indices[i] * kPixels], kPixels, &pixels[i * kPixels]);
    labels[i] = data.labels[indices[i]];
  }
  return {.pixels = {{size, kPixels}, pixels}, .labels = {{size}, labels}};
}

// Applies `step` to shuffled batches, and returns the sum of its results per image.
template <typename Step>
double MeanOverBatches(const Dataset& data, std::mt19937& random, Step step) {
  std::vector<int64_t> order(data.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, random);
  double total = 0;
  for (int64_t first = 0; first < data.size(); first += kBatchSize) {
    auto indices = std::span(order).subspan(first, std::min(kBatchSize, data.size() - first));
    keen::Tensor result = step(MakeBatch(data, indices));
    // The step's one read comes after its temporaries are gone, so Keen compiles the whole step
    // and stores only the result and the variables.
    total += result.item();
  }
  return total / data.size();
}

double SecondsSince(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void TrainAndReport(const Options& options) {
  Dataset training_set = ReadDataset(options.folder, "train");
  Dataset test_set = ReadDataset(options.folder, "t10k");
  std::mt19937 random(kSeed);  // NOLINT(bugprone-random-generator-seed): runs should repeat.

  keen::SetSeed(kSeed);
  const nn::Sequential model =
      options.is_convolutional ? Cnn() : Mlp({kPixels, 256, 128, kClasses});
  const DataParallel gpus(options.gpus, model);
  keen::optim::Adam adam(model);
  const int first_epoch = Resume(options.checkpoint, model, adam);
  if (first_epoch > 0) std::printf("resuming after epoch %d\n", first_epoch);
  const auto test = [&] {
    return MeanOverBatches(test_set, random, [&](const Batch& batch) {
      return CountCorrect(model, gpus.Split(batch));
    });
  };

  double accuracy = first_epoch < options.epochs ? 0 : test();
  double total_seconds = 0;
  for (int epoch = first_epoch; epoch < options.epochs; ++epoch) {
    auto start = std::chrono::steady_clock::now();
    int64_t compiled_before = KEEN_GetCounter(KEEN_COUNTER_COMPILATIONS);
    adam.set_learning_rate(kFirstLearningRate * (options.epochs - epoch) / options.epochs);
    double loss = MeanOverBatches(training_set, random, [&](const Batch& batch) {
      return Train(model, adam, gpus.Split(batch));
    });
    accuracy = test();
    if (!options.checkpoint.empty())
      keen::optim::SaveCheckpoint(options.checkpoint, model, adam,
                                  {{"epochs", keen::Tensor(epoch + 1)}});
    double seconds = SecondsSince(start);
    total_seconds += seconds;
    std::printf("epoch %d/%d  loss %.3f  test accuracy %.1f%%  %.2f s  %" PRId64
                " kernels compiled\n",
                epoch + 1, options.epochs, loss, 100 * accuracy, seconds,
                KEEN_GetCounter(KEEN_COUNTER_COMPILATIONS) - compiled_before);
    std::fflush(stdout);
  }
  if (first_epoch < options.epochs) {
    std::printf("%.0f training images/s over %.2f s, compiling and testing included\n",
                training_set.size() * (options.epochs - first_epoch) / total_seconds,
                total_seconds);
  }
  if (const int64_t on_gpus = KEEN_GetCounter(KEEN_COUNTER_GPU_LAUNCHES); on_gpus > 0) {
    std::printf("%" PRId64 " kernels ran on GPUs and %" PRId64 " on the CPU; %" PRId64
                " flushes were interpreted\n",
                on_gpus, KEEN_GetCounter(KEEN_COUNTER_LAUNCHES) - on_gpus,
                KEEN_GetCounter(KEEN_COUNTER_INTERPRETED_FLUSHES));
  }
  std::printf("test accuracy %.1f%%\n", 100 * accuracy);
}

}  // namespace
}  // namespace fashion_mnist

int main(int argc, char** argv) try {
  fashion_mnist::TrainAndReport(fashion_mnist::ParseOptions(argc, argv));
} catch (const std::exception& error) {
  fashion_mnist::Fail(error.what());
}
