#include "png.h"

#include <algorithm>
#include <cstring>

#include "lib/formats/codecs/error_trap.h"
#include "lib/formats/codecs/image.h"
#include "zlib.h"

namespace keen::codecs {
namespace {

constexpr const char* kDamaged = "cannot decode the PNG";

void OnError(png_structp png, const char* message) {
  static_cast<ErrorTrap*>(png_get_error_ptr(png))->Raise(message);
}

void OnWarning(png_structp /*png*/, const char* /*message*/) {}

class Decoder {
 public:
  explicit Decoder(absl::string_view file) : unread_(file) {}
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder() { png_destroy_read_struct(&png_, &info_, nullptr); }

  absl::StatusOr<HostTensor> Decode(int channels, bool keep_16_bits) {
    int passes = 0;
    KEEN_RETURN_IF_ERROR(trap_.Run(kDamaged, [&] {
      ReadHeader();
      ChooseChannels(channels != 0 ? channels : OwnChannels());
      keep_16_bits ? png_set_swap(png_) : png_set_strip_16(png_);
      passes = png_set_interlace_handling(png_);
      png_read_update_info(png_, info_);
    }));
    const int64_t height = png_get_image_height(png_, info_);
    KEEN_ASSIGN_OR_RETURN(
        HostTensor image,
        AllocateImage(png_get_bit_depth(png_, info_) == 16 ? DType::kU16 : DType::kU8,
                      {height, png_get_image_width(png_, info_), png_get_channels(png_, info_)}));
    KEEN_RETURN_IF_ERROR(trap_.Run(kDamaged, [&] {
      const size_t row_size = png_get_rowbytes(png_, info_);
      if (row_size * height != image.type.byte_size()) trap_.Raise("its rows have no whole bytes");
      for (int64_t i = 0; i < passes * height; ++i) {
        png_read_row(png_, image.data<png_byte>() + i % height * row_size, nullptr);
      }
      png_read_end(png_, nullptr);
    }));
    return image;
  }

 private:
  void ReadHeader() {
    png_ = png_create_read_struct(PNG_LIBPNG_VER_STRING, &trap_, OnError, OnWarning);
    info_ = png_create_info_struct(png_);
    if (info_ == nullptr) trap_.Raise("libpng cannot start");
    png_set_read_fn(png_, &unread_, [](png_structp png, png_bytep bytes, size_t size) {
      auto& unread = *static_cast<absl::string_view*>(png_get_io_ptr(png));
      if (size > unread.size()) png_error(png, "the file ends early");
      std::memcpy(bytes, unread.data(), size);
      unread.remove_prefix(size);
    });
    // Compressed text changes no pixel, and could inflate to gigabytes.
    png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER,
                                reinterpret_cast<png_const_bytep>("zTXt\0iTXt"), 2);
    png_read_info(png_, info_);
  }

  bool HasTransparentColor() const { return png_get_valid(png_, info_, PNG_INFO_tRNS) != 0; }

  int OwnChannels() const {
    if (png_get_color_type(png_, info_) != PNG_COLOR_TYPE_PALETTE) {
      return png_get_channels(png_, info_);
    }
    return HasTransparentColor() ? 4 : 3;
  }

  void ChooseChannels(int channels) {
    const int type = png_get_color_type(png_, info_);
    const int depth = png_get_bit_depth(png_, info_);
    if (channels % 2 == 1) {
      png_set_strip_alpha(png_);
    } else if (HasTransparentColor()) {
      png_set_tRNS_to_alpha(png_);
    } else if ((type & PNG_COLOR_MASK_ALPHA) == 0) {
      // The greatest value of the file's depth, as in TensorFlow, even where that is under 8 bits.
      png_set_add_alpha(png_, (1 << depth) - 1, PNG_FILLER_AFTER);
    }
    png_set_packing(png_);
    if (type == PNG_COLOR_TYPE_PALETTE) png_set_palette_to_rgb(png_);
    const bool is_gray = (type & PNG_COLOR_MASK_COLOR) == 0;
    if (is_gray && depth < 8) png_set_expand_gray_1_2_4_to_8(png_);
    if (is_gray && channels >= 3) png_set_gray_to_rgb(png_);
    if (!is_gray && channels < 3) png_set_rgb_to_gray(png_, PNG_ERROR_ACTION_NONE, 0.299, 0.587);
  }

  absl::string_view unread_;
  ErrorTrap trap_;
  png_structp png_ = nullptr;
  png_infop info_ = nullptr;
};

class Encoder {
 public:
  Encoder() = default;
  Encoder(const Encoder&) = delete;
  Encoder& operator=(const Encoder&) = delete;
  ~Encoder() { png_destroy_write_struct(&png_, &info_); }

  absl::StatusOr<std::string> Encode(const Pixels& pixels, int compression) {
    KEEN_RETURN_IF_ERROR(trap_.Run("cannot encode the PNG", [&] {
      Start(pixels, compression);
      const size_t row_size = png_get_rowbytes(png_, info_);
      for (int64_t y = 0; y < pixels.shape[0]; ++y) {
        png_write_row(png_, reinterpret_cast<png_const_bytep>(pixels.data) + y * row_size);
      }
      png_write_end(png_, nullptr);
    }));
    return std::move(file_);
  }

 private:
  static void Append(png_structp png, png_bytep bytes, size_t size) {
    const bool is_allocated = CatchExceptions([&] {
                                auto& file = *static_cast<std::string*>(png_get_io_ptr(png));
                                file.append(reinterpret_cast<const char*>(bytes), size);
                                return absl::OkStatus();
                              }).ok();
    if (!is_allocated) png_error(png, "out of memory");
  }

  void Start(const Pixels& pixels, int compression) {
    png_ = png_create_write_struct(PNG_LIBPNG_VER_STRING, &trap_, OnError, OnWarning);
    info_ = png_create_info_struct(png_);
    if (info_ == nullptr) trap_.Raise("libpng cannot start");
    png_set_write_fn(png_, &file_, Append, [](png_structp) {});
    png_set_compression_level(png_, compression);
    png_set_compression_mem_level(png_, MAX_MEM_LEVEL);
    constexpr std::array kTypes = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                   PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
    // The library refuses a side that is too long.
    const auto side = [&](int axis) {
      return std::min<int64_t>(pixels.shape[axis], PNG_UINT_31_MAX);
    };
    png_set_IHDR(png_, info_, side(1), side(0), pixels.dtype == DType::kU16 ? 16 : 8,
                 kTypes[pixels.shape[2] - 1], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png_, info_);
    png_set_swap(png_);
  }

  std::string file_;
  ErrorTrap trap_;
  png_structp png_ = nullptr;
  png_infop info_ = nullptr;
};

}  // namespace

absl::StatusOr<HostTensor> DecodePng(absl::string_view file, int channels, bool keep_16_bits) {
  return Decoder(file).Decode(channels, keep_16_bits);
}

absl::StatusOr<std::string> EncodePng(const Pixels& pixels, int compression) {
  return Encoder().Encode(pixels, compression);
}

}  // namespace keen::codecs
