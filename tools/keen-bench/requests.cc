// Times a program whose shapes keep changing or whose loops are long, on the library that is named.
// Prints its total seconds, its median and its slowest later request in milliseconds, its peak
// megabytes and a checksum.
#include <atomic>
#include <functional>
#include <map>
#include <numeric>
#include <random>
#include <thread>

#include "tools/keen-bench/eager.h"
#include "tools/keen-bench/model.h"
#include "tools/keen-bench/timing.h"

namespace keen::bench {
namespace {

// Each gives a checksum.
using Requests = std::vector<std::function<double()>>;

class Programs {
 public:
  Programs(std::string models, unsigned seed) : models_(std::move(models)), random_(seed) {}

  Requests Recurrent() {
    return Serve("recurrent", 200, [&] { return Tokens(8, 200); });
  }
  Requests Encoder() {
    return Serve("encoder", 200, [&] { return Tokens(4, 64); });
  }
  Requests Training() {
    return Serve("training", 100, [&] { return Tokens(4, 64); });
  }
  Requests ImageSizes() {
    return Serve("cnn", 100, [&] { return Floats({1, Size(96, 320), Size(96, 320), 3}); });
  }
  Requests DecoderLoop() {
    return Serve("decoder", 100,
                 [&] { return Generate(TF_INT32, {}, [&] { return Size(20, 300); }); });
  }
  Requests LongFormula() {
    return Serve("formula", 200, [&] { return Floats({64}); });
  }
  Requests LongScan() {
    return Serve("scan", 4, [&] { return Floats({Size(20000, 50000), 4}); });
  }
  Requests Simulation() {
    return Serve("simulation", 2, [&] { return Floats({}); });
  }

  Requests GrowingHistory() {
    const auto request = [row = Random({1, Size(200, 300)}, 1)] {
      Tensor history = row;
      for (int i = 0; i < 1000; ++i) history = Concat({history, row}, 0);
      return Read(history);
    };
    return {3, request};
  }

  Requests ResizeIntoBatch() {
    return Repeat(40, [sides = Sizes(32 * 40, 100, 500)](int request) {
      std::vector<Tensor> images;
      for (int i = 32 * request; images.size() < 16; i += 2) {
        images.push_back(Op("ResizeBilinear", {Random({1, sides[i], sides[i + 1], 3}, i).get(),
                                               Integers({224, 224}).get()}));
      }
      const Tensor batch = Concat(images, 0);
      images.clear();
      return Read(batch);
    });
  }

  // Each step keeps the best beams, and reorders and extends their histories, which it attends to.
  Requests BeamSearch() {
    constexpr int kWidth = 128;
    constexpr int kWords = 2000;
    return Repeat(40, [beams = Sizes(40, 2, 8), lengths = Sizes(40, 10, 60),
                       words = Random({kWords, kWidth}, 1)](int request) {
      const int count = beams[request];
      Tensor history = Random({count, 1, kWidth}, request);
      Tensor scores = Random({count, 1}, request);
      for (int step = 0; step < lengths[request]; ++step) {
        const Tensor state = Apply("Tanh", Op("Sum", {history.get(), Integer(1).get()}));
        const Tensor totals = scores + Apply("LogSoftmax", MatMul(state, words, "transpose_b"));
        const auto [best, places] =
            Results<2>("TopKV2", {}, {Reshape(totals, {-1}).get(), Integer(count).get()});
        const Tensor parents = Op("FloorDiv", {places.get(), Integer(kWords).get()});
        const Tensor chosen = Op("FloorMod", {places.get(), Integer(kWords).get()});
        history = Concat(
            {Gather(history, parents), Reshape(Gather(words, chosen), {count, 1, kWidth})}, 1);
        scores = Reshape(best, {count, 1});
      }
      return Read(scores);
    });
  }

  // Attention within each of a few sequences of different lengths, and a layer on their means.
  Requests RaggedBatches() {
    constexpr int kWidth = 96;
    return Repeat(200, [counts = Sizes(200, 2, 12), lengths = Sizes(12 * 200, 1, 120),
                        weights = Random({kWidth, kWidth}, 1)](int request) {
      std::vector<Tensor> means;
      for (int i = 12 * request; std::ssize(means) < counts[request]; ++i) {
        const Tensor x = MatMul(Random({lengths[i], kWidth}, i), weights);
        const Tensor mixed = MatMul(Apply("Softmax", MatMul(x, x, "transpose_b")), x);
        means.push_back(Op("Mean", {mixed.get(), Integer(0).get()}, "keep_dims"));
      }
      return Read(Apply("Tanh", MatMul(Concat(means, 0), weights)));
    });
  }

  // Gaussian elimination, in which each step leaves a row and a column fewer.
  Requests ShrinkingMatrix() {
    return Repeat(20, [sizes = Sizes(20, 100, 400)](int request) {
      const auto part = [](const Tensor& x, const std::vector<int>& start,
                           const std::vector<int>& size) {
        return Op("Slice", {x.get(), Integers(start).get(), Integers(size).get()});
      };
      Tensor matrix = Random({sizes[request], sizes[request]}, request);
      for (int size = sizes[request]; size > 1; --size) {
        const Tensor pivot = part(matrix, {0, 0}, {1, 1}) + Scalar(10);
        const Tensor factors = Op("RealDiv", {part(matrix, {1, 0}, {-1, 1}).get(), pivot.get()});
        matrix = part(matrix, {1, 1}, {-1, -1}) - factors * part(matrix, {0, 1}, {1, -1});
      }
      return Read(matrix);
    });
  }

 private:
  int Size(int low, int high) { return low + static_cast<int>(random_() % (high - low + 1)); }

  std::vector<int> Sizes(int count, int low, int high) {
    std::vector<int> sizes(count);
    for (int& size : sizes) size = Size(low, high);
    return sizes;
  }

  HostTensor Floats(const Shape& shape) {
    return Generate(TF_FLOAT, shape, [&] { return static_cast<float>(Size(0, 255)) / 256; });
  }

  HostTensor Tokens(int most_rows, int most_columns) {
    return Generate(TF_INT32, {Size(1, most_rows), Size(4, most_columns)},
                    [&] { return Size(1, 7999); });
  }

  static Tensor Reshape(const Tensor& x, const std::vector<int>& shape) {
    return Op("Reshape", {x.get(), Integers(shape).get()});
  }

  static Tensor Gather(const Tensor& x, const Tensor& rows) {
    return Op("GatherV2", {x.get(), rows.get(), Integer(0).get()});
  }

  static Requests Repeat(int count, const std::function<double(int)>& request) {
    Requests requests;
    for (int i = 0; i < count; ++i) requests.emplace_back([request, i] { return request(i); });
    return requests;
  }

  Requests Serve(const char* name, int count, const std::function<HostTensor()>& make) const {
    const auto model = std::make_shared<Model>(models_ + "/" + name);
    Requests requests;
    for (int i = 0; i < count; ++i) {
      requests.emplace_back([model, x = make()] {
        const HostTensor y = model->Run(x);
        const auto* values = static_cast<const float*>(CALL(TF_TensorData, y.get()));
        return std::accumulate(values, values + CALL(TF_TensorElementCount, y.get()), 0.0,
                               [](double sum, float value) { return sum + std::abs(value); });
      });
    }
    return requests;
  }

  const std::string models_;
  std::mt19937 random_;
};

struct Program {
  Requests (Programs::*make)();
  int threads = 1;
};

void Measure(const Program& program, Programs programs) {
  const double start = Seconds();
  const Requests requests = (programs.*program.make)();
  requests[0]();
  std::vector<double> times(requests.size() - 1);
  std::vector<double> sums(times.size());
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    for (size_t i = next++; i < times.size(); i = next++) {
      const double before = Seconds();
      sums[i] = requests[i + 1]();
      times[i] = 1e3 * (Seconds() - before);
    }
  };
  std::vector<std::thread> others;
  for (int i = 1; i < program.threads; ++i) others.emplace_back(work);
  work();
  for (std::thread& thread : others) thread.join();
  std::cout << Seconds() - start << " " << Median(times) << " " << std::ranges::max(times) << " "
            << PeakMegabytes() << " " << std::reduce(sums.begin(), sums.end()) << "\n"
            << std::flush;
}

void Main(int argc, char** argv) {
  const std::map<std::string, Program> programs = {
      {"recurrent", {&Programs::Recurrent}},
      {"encoder", {&Programs::Encoder}},
      {"encoder_8_threads", {&Programs::Encoder, 8}},
      {"training", {&Programs::Training}},
      {"image_sizes", {&Programs::ImageSizes}},
      {"decoder_loop", {&Programs::DecoderLoop}},
      {"long_formula", {&Programs::LongFormula}},
      {"long_scan", {&Programs::LongScan}},
      {"simulation", {&Programs::Simulation}},
      {"growing_history", {&Programs::GrowingHistory}},
      {"resize_into_batch", {&Programs::ResizeIntoBatch}},
      {"beam_search", {&Programs::BeamSearch}},
      {"ragged_batches", {&Programs::RaggedBatches}},
      {"shrinking_matrix", {&Programs::ShrinkingMatrix}}};
  if (argc == 2 && argv[1] == std::string("--list")) {
    for (const auto& [name, program] : programs) std::cout << name << "\n";
    return;
  }
  if (argc != 5 || !programs.contains(argv[2]))
    Die("usage: keen-bench-requests LIBRARY PROGRAM MODELS SEED, or --list");
  LoadLibrary(argv[1]);
  static const Target cpu("CPU:0");
  target = &cpu;
  Noise();
  Measure(programs.at(argv[2]),
          {argv[3], static_cast<unsigned>(std::strtoul(argv[4], nullptr, 10))});
}

}  // namespace
}  // namespace keen::bench

int main(int argc, char** argv) { keen::bench::Main(argc, argv); }
