// The JSON of safetensors: a file's header, and the index of a set of shards.
#ifndef KEEN_LIB_FORMATS_TENSOR_FILES_SAFETENSORS_JSON_H_
#define KEEN_LIB_FORMATS_TENSOR_FILES_SAFETENSORS_JSON_H_

#include <vector>

#include "lib/formats/tensor_files/tensor_file.h"

namespace keen::tensor_files {

// The limit of the format's own library.
inline constexpr size_t kMaxJsonBytes = 100'000'000;

struct SafetensorsHeader {
  struct Entry {
    std::string name;
    std::string dtype;  // "F32"
    Dims shape;
    // In bytes from the end of the header.
    int64_t begin = 0;
    int64_t end = 0;
  };

  // Checks only the form: no number is negative.
  static absl::StatusOr<SafetensorsHeader> Decode(absl::string_view text);
  absl::StatusOr<std::string> Encode() const;

  std::vector<Entry> entries;
  Metadata metadata;
};

// For each tensor's name, that of its file.
using WeightMap = std::map<std::string, std::string>;

absl::StatusOr<WeightMap> DecodeIndex(absl::string_view text);
absl::StatusOr<std::string> EncodeIndex(const WeightMap& files, int64_t total_bytes);

}  // namespace keen::tensor_files

#endif  // KEEN_LIB_FORMATS_TENSOR_FILES_SAFETENSORS_JSON_H_
