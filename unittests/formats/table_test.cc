#include "lib/formats/checkpoint/table.h"

#include <snappy.h>

#include "gmock/gmock.h"
#include "lib/formats/serialization/varint.h"
#include "lib/support/crc32c.h"

namespace keen::checkpoint {
namespace {

std::string Compress(const std::string& bytes) {
  std::string compressed;
  snappy::Compress(bytes.data(), bytes.size(), &compressed);
  return compressed;
}

std::string BlockOf(const std::string& key, const std::string& value) {
  std::string block;
  for (const size_t number : {size_t{0}, key.size(), value.size()}) AppendVarint(block, number);
  return absl::StrCat(block, key, value, BytesOf(uint32_t{0}), BytesOf(uint32_t{1}));
}

// All its blocks are marked as compressed, and `data` is the one that has entries.
std::string TableOf(const std::string& data) {
  std::string file;
  const auto append = [&](std::string block) {
    std::string handle;
    AppendVarint(handle, file.size());
    AppendVarint(handle, block.size());
    block += '\1';
    absl::StrAppend(&file, block, BytesOf(Masked(Crc32c(block))));
    return handle;
  };
  const std::string index = append(Compress(BlockOf("z", append(data))));
  std::string footer = index + index;
  footer.resize(40);
  return absl::StrCat(file, footer, BytesOf(uint64_t{0xdb4775248b80fb57}));
}

TEST(Table, MayBeCompressed) {
  const std::string value(1000, 'v');
  EXPECT_EQ(DecodeTable(TableOf(Compress(BlockOf("k", value)))).value_or(Table()),
            Table({{"k", value}}));
}

TEST(Table, RefusesABlockThatClaimsMoreThanItHas) {
  std::string block;
  AppendVarint(block, UINT32_MAX);
  EXPECT_TRUE(absl::IsDataLoss(DecodeTable(TableOf(block)).status()));
}

TEST(Table, LimitsWhatIsUncompressed) {
  const std::string block = Compress(std::string(kMaxTableBytes + 1, '\0'));
  EXPECT_TRUE(absl::IsResourceExhausted(DecodeTable(TableOf(block)).status()));
}

}  // namespace
}  // namespace keen::checkpoint
