#include <malloc.h>

#include <random>

#include "unittests/host_ops/strings.h"
#include "zlib.h"

namespace keen::test {
namespace {

using namespace std::string_literals;
using Numbers = std::vector<int32_t>;

std::string Little(uint32_t number, int size) {
  return {reinterpret_cast<const char*>(&number), static_cast<size_t>(size)};
}
std::string Big(uint32_t number) { return Little(__builtin_bswap32(number), 4); }

uint32_t Crc(const std::string& bytes) {
  return crc32(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}
std::string Chunk(const std::string& type, const std::string& data) {
  return Big(data.size()) + type + data + Big(Crc(type + data));
}

// Lets a mutation get past libpng's checksums.
void MendChecksums(std::string& png) {
  for (size_t at = 8; at + 12 <= png.size();) {
    const size_t size = uint8_t(png[at + 2]) * 256 + uint8_t(png[at + 3]);
    if (at + size + 12 > png.size()) return;
    png.replace(at + size + 8, 4, Big(Crc(png.substr(at + 4, size + 4))));
    at += size + 12;
  }
}

// The two pixels of its first row are opaque red and translucent blue.
std::string PalettePng(uint32_t width = 2, uint32_t height = 1) {
  const std::array<Bytef, 2> row = {0, 0x40};
  std::string data(64, 0);
  uLongf size = data.size();
  compress(reinterpret_cast<Bytef*>(data.data()), &size, row.data(), row.size());
  return "\x89PNG\r\n\x1a\n" + Chunk("IHDR", Big(width) + Big(height) + "\1\3\0\0\0"s) +
         Chunk("PLTE", "\xff\0\0\0\0\xff"s) + Chunk("tRNS", "\xff\x10") +
         Chunk("IDAT", data.substr(0, size)) + Chunk("IEND", "");
}

// Two frames of 2 x 1 pixels. With codes of 8 bits, a short frame needs no compression.
std::string Gif() {
  const auto frame = [](const std::string& pixels) {
    return "\x21\xf9\4\1\0\0\3\0"s + ",\0\0\0\0\2\0\1\0\0"s + "\7\4\x80" + pixels + "\x81\0"s;
  };
  return "GIF89a\2\0\1\0\x81\0\0"s + "\1\2\3\4\5\6\7\10\11\0\0\0"s + frame("\0\1"s) +
         frame("\3\2") + ";";
}

std::string Bmp(uint32_t width = 1, uint32_t height = 2) {
  return "BM" + std::string(8, 0) + Little(54, 4) + Little(40, 4) + Little(width, 4) +
         Little(height, 4) + Little(1, 2) + Little(24, 2) + std::string(24, 0) +
         "\1\2\3\0\4\5\6\0"s;
}

class ImageTest : public testing::Test {
 protected:
  Handle Cast(const Handle& x, TF_DataType dtype) const {
    return Op(context_, "Cast", {x}).Type("DstT", dtype).Run();
  }
  Numbers NumbersOf(const Handle& image) const { return Cast(image, TF_INT32).values<int32_t>(); }

  // 20 x 24 pixels, which change slowly.
  Handle Ramp(int channels, TF_DataType dtype = TF_UINT8, int scale = 1) const {
    Numbers numbers;
    for (int i = 0; i < 20 * 24 * channels; ++i) {
      numbers.push_back((i / channels / 24 * 3 + i / channels % 24 * 2 + i % channels * 40) *
                        scale);
    }
    return Cast(Array(numbers, {20, 24, channels}), dtype);
  }
  Op Decoding(const char* op, const std::string& file) const {
    return {context_, op, {Text(file)}};
  }
  std::string Png(const Handle& image) const { return TextOf(context_.Run("EncodePng", {image})); }
  std::string Jpeg(int channels, bool progressive = false) const {
    return TextOf(
        Op(context_, "EncodeJpeg", {Ramp(channels)}).Bool("progressive", progressive).Run());
  }

  const ScopedOption tier_{"KEEN_JIT", "never"};
  const Context context_;
};

TEST_F(ImageTest, PngKeepsEveryBit) {
  for (int channels = 1; channels <= 4; ++channels) {
    EXPECT_EQ(NumbersOf(Decoding("DecodePng", Png(Ramp(channels))).Run()),
              NumbersOf(Ramp(channels)));
    const Handle deep = Ramp(channels, TF_UINT16, 259);
    const Handle decoded = Decoding("DecodePng", Png(deep)).Type("dtype", TF_UINT16).Run();
    EXPECT_THAT(decoded.dims(), ElementsAre(20, 24, channels));
    EXPECT_EQ(NumbersOf(decoded), NumbersOf(deep));
  }
}

TEST_F(ImageTest, PaletteGivesTheChannelsAndDepthAskedFor) {
  const auto decoding = [&] { return Decoding("DecodeImage", PalettePng()); };
  EXPECT_THAT(NumbersOf(decoding().Run()), ElementsAre(255, 0, 0, 255, 0, 0, 255, 16));
  EXPECT_THAT(NumbersOf(decoding().Int("channels", 1).Run()), ElementsAre(76, 29));
  EXPECT_THAT(NumbersOf(decoding().Int("channels", 3).Type("dtype", TF_UINT16).Run()),
              ElementsAre(65535, 0, 0, 0, 0, 65535));
  EXPECT_THAT(decoding().Int("channels", 3).Type("dtype", TF_FLOAT).Run().values(),
              ElementsAre(1, 0, 0, 0, 0, 1));
}

TEST_F(ImageTest, JpegComesBackNearlyTheSame) {
  for (const int channels : {1, 3}) {
    const std::string file = Jpeg(channels, channels == 1);
    const auto shape = Decoding("ExtractJpegShape", file).Run().values<int32_t>();
    EXPECT_THAT(shape, ElementsAre(20, 24, channels));
    EXPECT_THAT(Cast(Decoding("DecodeJpeg", file).Run(), TF_FLOAT).values(),
                testing::Pointwise(testing::FloatNear(4), Cast(Ramp(channels), TF_FLOAT).values()));
    EXPECT_THAT(Decoding("DecodeJpeg", file).Int("ratio", 8).Int("channels", 3).Run().dims(),
                ElementsAre(3, 3, 3));
  }
}

TEST_F(ImageTest, TruncatedJpegIsReadOnlyOnRequest) {
  std::string file = Jpeg(1);
  file.resize(file.size() - 20);
  EXPECT_THAT(Decoding("DecodeJpeg", file).Try(), AllOf(IsInvalid(), Says("ends early")));
  EXPECT_THAT(Decoding("DecodeJpeg", file).Bool("try_recover_truncated", true).Try(), IsOk());
  EXPECT_EQ(NumbersOf(Decoding("DecodeJpeg", file).Float("acceptable_fraction", 0.3).Run()).back(),
            0);
}

TEST_F(ImageTest, TransparentPixelsOfAGifShowTheFrameBefore) {
  const Handle frames = Decoding("DecodeGif", Gif()).Run();
  EXPECT_THAT(frames.dims(), ElementsAre(2, 1, 2, 3));
  EXPECT_THAT(NumbersOf(frames), ElementsAre(1, 2, 3, 4, 5, 6, 1, 2, 3, 7, 8, 9));
  EXPECT_THAT(Decoding("DecodeImage", Gif()).Bool("expand_animations", false).Run().dims(),
              ElementsAre(1, 2, 3));
}

TEST_F(ImageTest, AGifMayLackItsTrailerButNoPixel) {
  const std::string whole = Gif();
  const auto without = [&](size_t bytes) {
    return Decoding("DecodeGif", whole.substr(0, whole.size() - bytes));
  };
  EXPECT_EQ(NumbersOf(without(1).Run()), NumbersOf(without(0).Run()));
  for (size_t bytes = 2; bytes < 12; ++bytes)
    EXPECT_THAT(without(bytes).Try(), IsInvalid()) << bytes;
}

TEST_F(ImageTest, BmpIsStoredBottomUpWithBlueFirst) {
  EXPECT_THAT(NumbersOf(Decoding("DecodeBmp", Bmp()).Int("channels", 4).Run()),
              ElementsAre(6, 5, 4, 255, 3, 2, 1, 255));
}

TEST_F(ImageTest, DecodersTakeOtherFormats) {
  EXPECT_THAT(Decoding("DecodePng", Jpeg(3)).Run().dims(), ElementsAre(20, 24, 3));
  EXPECT_THAT(Decoding("DecodeJpeg", PalettePng()).Run().dims(), ElementsAre(1, 2, 4));
  EXPECT_THAT(Decoding("DecodeGif", Jpeg(1)).Run().dims(), ElementsAre(1, 20, 24, 3));
  EXPECT_THAT(Decoding("DecodePng", Gif()).Try(), AllOf(IsInvalid(), Says("2 frames")));
  EXPECT_THAT(Decoding("DecodeImage", "").Try(), IsInvalid());
}

TEST_F(ImageTest, OversizedImagesAreRefused) {
  std::string jpeg = Jpeg(3);
  jpeg.replace(jpeg.find("\xff\xc0") + 5, 4, "\xf0\0\xf0\0"s);
  std::string gif = Gif();
  gif.replace(gif.rfind(',') + 5, 4, "\0\x70\0\x70"s);
  for (const std::string& file :
       {jpeg, gif, PalettePng(900000, 900000), Bmp(INT32_MAX, INT32_MIN)}) {
    EXPECT_THAT(Decoding("DecodeImage", file).Try(), AllOf(IsInvalid(), Says("elements")));
  }
  const Handle wide = Cast(Array(Numbers(70000), {1, 70000, 1}), TF_UINT8);
  EXPECT_THAT(context_.Try("EncodeJpeg", {wide}), IsInvalid());
}

TEST_F(ImageTest, MutatedFilesGiveAnImageOrAStatusInSilence) {
  const std::vector<std::string> files = {
      Jpeg(1),      Jpeg(3), Jpeg(3, true), Png(Ramp(4)), Png(Ramp(1, TF_UINT16, 9)),
      PalettePng(), Gif(),   Bmp()};
  std::mt19937 random(files.size());
  const auto count_refusals = [&](int rounds) {
    int refusals = 0;
    for (int round = 0; round < rounds; ++round) {
      std::string file = files[round % files.size()];
      for (int i = 0; i <= round % 3; ++i)
        file[random() % file.size()] = static_cast<char>(random());
      if (random() % 8 == 0) file.resize(random() % file.size());
      if (file.starts_with("\x89PNG")) MendChecksums(file);
      const Status status =
          Decoding("DecodeImage", file).Int("channels", round % 5 < 3 ? 0 : 3).Try();
      EXPECT_THAT(status, testing::AnyOf(IsOk(), IsInvalid())) << "in round " << round;
      refusals += status.code() == TF_OK ? 0 : 1;
    }
    TFE_ContextClearCaches(context_);
    return refusals;
  };
  count_refusals(100);
  const size_t heap = mallinfo2().uordblks;
  testing::internal::CaptureStderr();
  const int refusals = count_refusals(4000);
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  EXPECT_THAT(refusals, AllOf(testing::Gt(1000), testing::Lt(3500)));
  EXPECT_LT(mallinfo2().uordblks, heap + 65536);
}

}  // namespace
}  // namespace keen::test
