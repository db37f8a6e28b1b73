// Reads Fashion-MNIST from its gzipped IDX files.
#ifndef KEEN_EXAMPLES_FASHION_MNIST_DATASET_H_
#define KEEN_EXAMPLES_FASHION_MNIST_DATASET_H_

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace fashion_mnist {

inline constexpr int64_t kImageSide = 28;
inline constexpr int64_t kPixels = kImageSide * kImageSide;
inline constexpr int64_t kClasses = 10;

struct Dataset {
  std::vector<uint8_t> pixels;  // kPixels an image
  std::vector<uint8_t> labels;

  int64_t size() const { return labels.size(); }
};

// `split` is "train" or "t10k". A missing or damaged file ends the program.
Dataset ReadDataset(const std::filesystem::path& folder, const std::string& split);

}  // namespace fashion_mnist

#endif  // KEEN_EXAMPLES_FASHION_MNIST_DATASET_H_
