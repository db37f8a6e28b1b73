// A table, as the index of a checkpoint and as a checkpoint of version 1. Its checksums are made
// right, or no mutation would get past them.
#include <cstring>

#include "lib/formats/checkpoint/reader.h"
#include "lib/formats/serialization/varint.h"
#include "lib/support/crc32c.h"
#include "test/fuzz/scratch.h"

namespace keen::fuzz {
namespace {

// The blocks of a table follow each other, and each ends with its checksum. A small table has
// three: its entries, and the two that the footer points to.
void MendChecksums(std::string& file) {
  constexpr size_t kFooterBytes = 48;
  constexpr size_t kTrailerBytes = 5;
  if (file.size() < kFooterBytes) return;
  const auto mend = [&](uint64_t offset, uint64_t size) {
    if (offset > file.size() || size > file.size() || offset + size + kTrailerBytes > file.size())
      return;
    const uint32_t crc = Masked(Crc32c({&file[offset], size + 1}));
    std::memcpy(&file[offset + size + 1], &crc, sizeof crc);
  };
  const std::string footer = file.substr(file.size() - kFooterBytes);
  absl::string_view handles = footer;
  uint64_t offset = 0;
  uint64_t size = 0;
  for (int i = 0; i < 2 && TakeVarint(handles, offset) && TakeVarint(handles, size); ++i) {
    if (i == 0) mend(0, offset - kTrailerBytes);
    mend(offset, size);
  }
}

void ReadAll(const checkpoint::Reader& reader) {
  for (const std::string& name : reader.Names()) {
    const absl::StatusOr<HostTensor> value = reader.Read(name);
    Expect(!value.ok() || value->type == *reader.TypeOf(name),
           "a tensor has the type of its entry");
  }
}

void ReadAsIndex(const std::string& file, const std::string& prefix) {
  absl::StatusOr<checkpoint::Index> index = checkpoint::Index::Decode(file);
  if (!index.ok()) return;
  const absl::StatusOr<checkpoint::Index> again =
      checkpoint::Index::Decode(index->Encode().value_or(""));
  Expect(again.ok() && again->entries.size() == index->entries.size(),
         "what was written reads back");
  for (auto& [key, entry] : index->entries) {
    if (entry.size() >= 0 && entry.size() <= 1024)
      entry.set_crc32c(Masked(Crc32c(std::string(entry.size(), '\0'))));
  }
  ReadAll({prefix, *std::move(index)});
}

void ReadAsVersion1(const std::string& path) {
  if (const auto reader = checkpoint::Reader::OpenVersion1(path); reader.ok()) ReadAll(*reader);
}

}  // namespace
}  // namespace keen::fuzz

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace keen::fuzz;
  static const std::string kShard =
      WriteScratch(keen::checkpoint::ShardPath("c", 0, 1), std::string(1024, '\0'));
  std::string file(reinterpret_cast<const char*>(data), size);
  MendChecksums(file);
  ReadAsIndex(file, ScratchPath("c"));
  ReadAsVersion1(WriteScratch("version_1", file));
  return 0;
}
