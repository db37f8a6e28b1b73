// The WAV files that Keen reads and TensorFlow does not, which the conformance corpus cannot hold.
#include "unittests/host_ops/strings.h"

namespace keen::test {
namespace {

using namespace std::string_literals;

template <typename... Numbers>
std::string Bytes(Numbers... numbers) {
  return (std::string(reinterpret_cast<const char*>(&numbers), sizeof(numbers)) + ...);
}

std::string Chunk(const std::string& name, const std::string& data) {
  return name + Bytes<uint32_t>(data.size()) + data + std::string(data.size() % 2, 0);
}

// Of one channel.
std::string Format(uint16_t encoding, uint16_t bits) {
  const uint16_t width = bits / 8;
  return Bytes(encoding, uint16_t{1}, 8000, 8000 * width, width, bits);
}

class WavTest : public testing::Test {
 protected:
  Op Decoding(const std::string& chunks) const {
    return {context_, "DecodeWav", {Text("RIFF\0\0\0\0WAVE"s + chunks)}};
  }
  std::vector<float> Samples(const std::string& chunks) const {
    return Decoding(chunks).RunAll(2)[0].values<float>();
  }

  const Context context_;
  const std::string plain_ = Chunk("fmt ", Format(1, 16));
  const std::string halves_ = Bytes<int16_t, int16_t>(0x4000, -0x4000);
};

TEST_F(WavTest, ReadsEveryWidthOfSample) {
  for (const auto& [format, data] : {std::pair{Format(1, 8), "\xc0\x40"s},
                                     {Format(1, 24), "\0\0\x40\0\0\xc0"s},
                                     {Format(1, 32), Bytes(1 << 30, -(1 << 30))},
                                     {Format(3, 32), Bytes(0.5F, -0.5F)},
                                     {Format(3, 64), Bytes(0.5, -0.5)}}) {
    EXPECT_THAT(Samples(Chunk("fmt ", format) + Chunk("data", data)), ElementsAre(0.5, -0.5));
  }
}

TEST_F(WavTest, ReadsAnExtensibleHeader) {
  const std::string format =
      Format(0xfffe, 16) + Bytes(uint16_t{22}, uint16_t{16}, 4, 1) + std::string(12, 0);
  EXPECT_THAT(Samples(Chunk("fmt ", format) + Chunk("data", halves_)), ElementsAre(0.5, -0.5));
}

TEST_F(WavTest, PassesOverOtherChunksAndTrailingTags) {
  EXPECT_THAT(
      Samples(Chunk("FLLR", "odd") + plain_ + Chunk("LIST", "x") + Chunk("data", halves_) + "TAG"),
      ElementsAre(0.5, -0.5));
}

TEST_F(WavTest, ReadsAStreamOfUnknownLengthToItsLastWholeFrame) {
  for (const uint32_t size : {0x7ffff000U, 0x80000000U, 0xffffffffU})
    EXPECT_THAT(Samples(plain_ + "data" + Bytes(size) + halves_ + "x"), ElementsAre(0.5, -0.5));
  EXPECT_THAT(Decoding(plain_ + "data" + Bytes(6) + halves_).Try(2), Says("promises 6"));
}

TEST_F(WavTest, RefusesANegativeSize) {
  EXPECT_THAT(Decoding(plain_ + Chunk("data", halves_)).Int("desired_channels", -2).Try(2),
              Says("desired_channels is -2"));
}

}  // namespace
}  // namespace keen::test
