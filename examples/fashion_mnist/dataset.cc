#include "dataset.h"

#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>

#include "fail.h"

namespace fashion_mnist {
namespace {

class GzipFile {
 public:
  explicit GzipFile(std::string path) : path_(std::move(path)), file_(gzopen(path_.c_str(), "rb")) {
    if (!file_) {
      Fail(path_, ": ", std::strerror(errno),
           "\nInstall Debian's dataset-fashion-mnist, or name the folder that holds the data.");
    }
    bool is_gzip = !gzdirect(file_);
    CheckStream();
    if (!is_gzip) Fail(path_, ": not a gzip file");
  }
  GzipFile(const GzipFile&) = delete;
  GzipFile& operator=(const GzipFile&) = delete;
  ~GzipFile() { gzclose(file_); }

  // Grows in steps, so that a damaged header cannot ask for more memory than the file fills.
  std::vector<uint8_t> Read(size_t size) {
    constexpr size_t kStep = 1 << 20;
    std::vector<uint8_t> bytes;
    while (bytes.size() < size) {
      int step = std::min(kStep, size - bytes.size());
      bytes.resize(bytes.size() + step);
      int count = gzread(file_, &bytes[bytes.size() - step], step);
      CheckStream();
      if (count != step) Fail(path_, ": shorter than its header says");
    }
    return bytes;
  }

  uint32_t ReadBigEndianWord() {
    uint32_t word = 0;
    for (uint8_t byte : Read(sizeof word)) word = word << 8 | byte;
    return word;
  }

  // Reaching the end also makes zlib verify the checksum.
  void ExpectEnd() {
    bool has_more = gzgetc(file_) != -1;
    CheckStream();
    if (has_more) Fail(path_, ": longer than its header says");
  }

 private:
  void CheckStream() {
    int code = Z_OK;
    const char* path_and_reason = gzerror(file_, &code);
    if (code == Z_ERRNO) Fail(path_and_reason);
    if (code != Z_OK) Fail(path_and_reason, "; the file is damaged");
  }

  std::string path_;
  gzFile file_;
};

// An IDX file of bytes holds 0x0800 + its rank, its dimensions, and then its items.
std::vector<uint8_t> ReadIdx(const std::string& path, const std::vector<uint32_t>& item_shape) {
  GzipFile file(path);
  size_t rank = 1 + item_shape.size();
  if (file.ReadBigEndianWord() != 0x0800 + rank) {
    Fail(path, ": bad magic number for an IDX file of rank ", rank);
  }
  size_t size = file.ReadBigEndianWord();
  if (size == 0) Fail(path, ": holds no items");
  for (uint32_t expected : item_shape) {
    uint32_t actual = file.ReadBigEndianWord();
    if (actual != expected) Fail(path, ": has a dimension of ", actual, ", expected ", expected);
    size *= actual;
  }
  std::vector<uint8_t> items = file.Read(size);
  file.ExpectEnd();
  return items;
}

}  // namespace

Dataset ReadDataset(const std::filesystem::path& folder, const std::string& split) {
  std::string images_path = folder / (split + "-images-idx3-ubyte.gz");
  std::string labels_path = folder / (split + "-labels-idx1-ubyte.gz");
  Dataset data{.pixels = ReadIdx(images_path, {kImageSide, kImageSide}),
               .labels = ReadIdx(labels_path, {})};
  if (int64_t images = data.pixels.size() / kPixels; images != data.size()) {
    Fail(labels_path, ": has ", data.size(), " labels for the ", images, " images of ",
         images_path);
  }
  if (int largest = std::ranges::max(data.labels); largest >= kClasses) {
    Fail(labels_path, ": label ", largest, " is not between 0 and ", kClasses - 1);
  }
  return data;
}

}  // namespace fashion_mnist
