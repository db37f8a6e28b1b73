// The index of a checkpoint. Its checksums are made right, or no mutation would get past them.
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <fstream>

#include "lib/formats/checkpoint/reader.h"
#include "lib/formats/serialization/varint.h"
#include "lib/support/crc32c.h"
#include "test/fuzz/fuzzer.h"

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

// A shard of zeros, in a folder that goes with the process.
struct Shard {
  Shard() {
    Expect(mkdtemp(folder.data()) != nullptr, "a scratch folder");
    std::ofstream(checkpoint::ShardPath(folder + "/c", 0, 1)) << std::string(1024, '\0');
  }
  ~Shard() {
    unlink(checkpoint::ShardPath(folder + "/c", 0, 1).c_str());
    rmdir(folder.c_str());
  }

  std::string folder = std::filesystem::temp_directory_path() / "keen-fuzz-XXXXXX";
};

void ReadAll(checkpoint::Index index) {
  static const Shard shard;
  for (auto& [key, entry] : index.entries) {
    if (entry.size() >= 0 && entry.size() <= 1024)
      entry.set_crc32c(Masked(Crc32c(std::string(entry.size(), '\0'))));
  }
  const checkpoint::Reader reader(shard.folder + "/c", std::move(index));
  for (const std::string& name : reader.Names()) {
    const absl::StatusOr<HostTensor> value = reader.Read(name);
    Expect(!value.ok() || value->type == *reader.TypeOf(name),
           "a tensor has the type of its entry");
  }
}

}  // namespace
}  // namespace keen::fuzz

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace keen;
  std::string file(reinterpret_cast<const char*>(data), size);
  fuzz::MendChecksums(file);
  absl::StatusOr<checkpoint::Index> index = checkpoint::Index::Decode(file);
  if (!index.ok()) return 0;
  const absl::StatusOr<checkpoint::Index> again =
      checkpoint::Index::Decode(index->Encode().value_or(""));
  fuzz::Expect(again.ok() && again->entries.size() == index->entries.size(),
               "what was written reads back");
  fuzz::ReadAll(*std::move(index));
  return 0;
}
