// Reads the tensors of a checkpoint.
#ifndef KEEN_LIB_FORMATS_CHECKPOINT_READER_H_
#define KEEN_LIB_FORMATS_CHECKPOINT_READER_H_

#include <optional>
#include <string>

#include "lib/formats/checkpoint/index.h"
#include "lib/formats/checkpoint/slice.h"
#include "lib/formats/checkpoint/version_1.h"

namespace keen::checkpoint {

// Any thread may use it.
class Reader {
 public:
  static constexpr int kMaxSlices = 4096;  // of one tensor

  // If there is no index, `prefix` is the pattern of a checkpoint of version 1.
  static absl::StatusOr<Reader> Open(const std::string& prefix);
  static absl::StatusOr<Reader> OpenVersion1(const std::string& pattern);
  Reader(std::string prefix, Index index) : prefix_(std::move(prefix)), index_(std::move(index)) {}

  // In order, and without the keys of slices.
  std::vector<std::string> Names() const;
  // NOT_FOUND if there is no such tensor.
  absl::StatusOr<TensorType> TypeOf(const std::string& name) const;
  // The tensor or a part of it, however it was cut when it was saved.
  absl::StatusOr<HostTensor> Read(const std::string& name,
                                  const std::optional<Slice>& part = {}) const;

 private:
  absl::StatusOr<HostTensor> ReadWhole(const std::string& key) const;
  absl::StatusOr<HostTensor> ReadBox(const std::string& name, const TensorType& type,
                                     const Box& box) const;

  std::string prefix_;
  Index index_;
  std::optional<Version1Shards> version_1_;
};

}  // namespace keen::checkpoint

#endif  // KEEN_LIB_FORMATS_CHECKPOINT_READER_H_
