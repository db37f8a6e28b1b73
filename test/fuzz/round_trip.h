// What the fuzzers of files with named tensors check.
#ifndef KEEN_TEST_FUZZ_ROUND_TRIP_H_
#define KEEN_TEST_FUZZ_ROUND_TRIP_H_

#include "lib/formats/tensor_files/tensor_file.h"
#include "lib/support/elements.h"
#include "test/fuzz/fuzzer.h"

namespace keen::fuzz {

// Whatever can be read of the file at `path` must be saved as `copy`, and read from there
// unchanged.
inline void CheckRoundTrip(const std::string& path, const std::string& copy) {
  using namespace tensor_files;
  const absl::StatusOr<TensorFile> file = Open(path);
  if (!file.ok()) return;
  NamedValues values;
  for (const auto& [name, read] : file->tensors) {
    if (auto value = read(Access::kMap); value.ok()) values[name] = *std::move(value);
  }
  Expect(Save(copy, values, file->metadata).ok(), "what was read can be written");
  const absl::StatusOr<TensorFile> again = Open(copy);
  Expect(again.ok() && again->metadata == file->metadata, "the metadata reads back");
  for (const auto& [name, value] : values) {
    const absl::StatusOr<HostTensor> other = again->Read(name, Access::kCopy);
    Expect(other.ok() && other->type == value.type, "a type reads back");
    for (int64_t i = 0; i < value.type.element_count(); ++i)
      Expect(ElementAt(*other, i) == ElementAt(value, i), "an element reads back");
  }
}

}  // namespace keen::fuzz

#endif  // KEEN_TEST_FUZZ_ROUND_TRIP_H_
