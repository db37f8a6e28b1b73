#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "jpeglib.h"
#include "lib/formats/codecs/error_trap.h"
#include "lib/formats/codecs/image.h"

namespace keen::codecs {
namespace {

constexpr const char* kDamaged = "cannot decode the JPEG";
constexpr const char* kTruncated = "the file ends early";
// Of the samples before any scaling, for each of which a progressive file needs two bytes.
constexpr int64_t kMaxSamples = int64_t{1} << 29;
// A scan takes a few bytes of file, and a pass over the whole image. Encoders write about ten.
constexpr int kMaxScans = 100;

struct Errors : jpeg_error_mgr {
  Errors() : jpeg_error_mgr() {
    jpeg_std_error(this);
    output_message = [](j_common_ptr) {};
    error_exit = [](j_common_ptr info) {
      std::array<char, JMSG_LENGTH_MAX> message;
      info->err->format_message(info, message.data());
      static_cast<Errors*>(info->err)->trap.Raise(message.data());
    };
  }

  ErrorTrap trap;
};

// At the end of the file it suspends the decoder, or feeds it end markers.
struct Source : jpeg_source_mgr {
  Source(absl::string_view file, bool feeds_end) : jpeg_source_mgr(), feeds_end(feeds_end) {
    next_input_byte = reinterpret_cast<const JOCTET*>(file.data());
    bytes_in_buffer = file.size();
    init_source = term_source = [](j_decompress_ptr) {};
    resync_to_restart = jpeg_resync_to_restart;
    skip_input_data = [](j_decompress_ptr info, auto count) {
      const size_t skipped = std::clamp<int64_t>(count, 0, info->src->bytes_in_buffer);
      info->src->next_input_byte += skipped;
      info->src->bytes_in_buffer -= skipped;
    };
    fill_input_buffer = [](j_decompress_ptr info) -> boolean {
      static constexpr std::array<JOCTET, 2> kEnd = {0xff, JPEG_EOI};
      if (!static_cast<Source*>(info->src)->feeds_end) return FALSE;
      info->src->next_input_byte = kEnd.data();
      info->src->bytes_in_buffer = kEnd.size();
      return TRUE;
    };
  }

  bool feeds_end;
};

// Adobe's files hold the inks inverted.
void CmykToRgb(absl::Span<const JSAMPLE> inks, bool is_inverted, JSAMPLE* rgb) {
  const auto light = [&](size_t i) { return is_inverted ? inks[i] : 255 - inks[i]; };
  for (size_t pixel = 0; pixel < inks.size(); pixel += 4) {
    for (size_t i = 0; i < 3; ++i) *rgb++ = light(pixel + i) * light(pixel + 3) / 255;
  }
}

class Decoder {
 public:
  Decoder(absl::string_view file, const JpegDecoding& options)
      : options_(options), source_(file, options.recover_truncated) {
    info_.err = &errors_;
    progress_.progress_monitor = [](j_common_ptr info) {
      if (reinterpret_cast<j_decompress_ptr>(info)->input_scan_number > kMaxScans) {
        static_cast<Errors*>(info->err)->trap.Raise("it has over 100 scans");
      }
    };
  }
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder() { jpeg_destroy_decompress(&info_); }

  absl::StatusOr<Dims> ReadHeader() {
    KEEN_RETURN_IF_ERROR(errors_.trap.Run(kDamaged, [&] {
      jpeg_create_decompress(&info_);
      info_.src = &source_;
      info_.progress = &progress_;
      if (jpeg_read_header(&info_, TRUE) != JPEG_HEADER_OK) errors_.trap.Raise(kTruncated);
    }));
    return Dims{info_.image_height, info_.image_width, info_.num_components};
  }

  absl::StatusOr<HostTensor> Decode() {
    KEEN_ASSIGN_OR_RETURN(const Dims stored, ReadHeader());
    if (ElementCount(stored) >= kMaxSamples) {
      return InvalidArgument("the image has shape ", ToString(stored), "; expected fewer than ",
                             kMaxSamples, " elements");
    }
    const int channels =
        options_.channels != 0 ? options_.channels : std::min(info_.num_components, 3);
    if (channels != 1 && channels != 3) {
      return InvalidArgument("a JPEG cannot give ", channels, " channels; expected 1 or 3");
    }
    KEEN_RETURN_IF_ERROR(errors_.trap.Run(kDamaged, [&] { Start(channels); }));
    const int64_t height = info_.output_height;
    const int64_t width = info_.output_width;
    const Window window = options_.crop.value_or(Window{0, 0, height, width});
    if (window.top < 0 || window.left < 0 || window.height < 1 || window.width < 1 ||
        window.height > height - window.top || window.width > width - window.left) {
      return InvalidArgument("the crop window is ",
                             ToString(Dims{window.top, window.left, window.height, window.width}),
                             "; expected some pixels within ", height, " rows and ", width,
                             " columns");
    }
    KEEN_ASSIGN_OR_RETURN(HostTensor image,
                          AllocateImage(DType::kU8, {window.height, window.width, channels}));
    std::vector<JSAMPLE> line(width * info_.output_components);
    KEEN_RETURN_IF_ERROR(errors_.trap.Run(kDamaged, [&] { ReadRows(window, image, line); }));
    return image;
  }

 private:
  void Start(int channels) {
    const bool is_cmyk = info_.jpeg_color_space == JCS_CMYK || info_.jpeg_color_space == JCS_YCCK;
    const J_COLOR_SPACE colors = is_cmyk ? JCS_CMYK : JCS_RGB;
    info_.out_color_space = channels == 1 ? JCS_GRAYSCALE : colors;
    info_.do_fancy_upsampling = options_.fancy_upscaling ? TRUE : FALSE;
    info_.scale_denom = options_.ratio;
    info_.dct_method = options_.accurate_dct ? JDCT_ISLOW : JDCT_IFAST;
    if (jpeg_start_decompress(&info_) == FALSE) errors_.trap.Raise(kTruncated);
  }

  // Returns how many columns the library still gives on the left, since it decodes whole blocks.
  int64_t SkipTo(const Window& window) {
    auto left = static_cast<JDIMENSION>(window.left);
    auto width = static_cast<JDIMENSION>(window.width);
    jpeg_crop_scanline(&info_, &left, &width);
    jpeg_skip_scanlines(&info_, window.top);
    return window.left - left;
  }

  // `line` has room for a row as the library gives it.
  void ReadRows(const Window& window, const HostTensor& image, std::vector<JSAMPLE>& line) {
    const int64_t margin = options_.crop ? SkipTo(window) : 0;
    const absl::Span<const JSAMPLE> wanted = absl::MakeSpan(line).subspan(
        margin * info_.output_components, window.width * info_.output_components);
    const bool is_cmyk = info_.out_color_space == JCS_CMYK;
    const size_t row_size = image.type.shape[1] * image.type.shape[2];
    auto* row = image.data<JSAMPLE>();
    for (int64_t y = 0; y < window.height; ++y, row += row_size) {
      JSAMPROW target = is_cmyk || options_.crop ? line.data() : row;
      if (jpeg_read_scanlines(&info_, &target, 1) == 0) {
        const float fraction = static_cast<float>(y) / window.height;
        if (fraction < options_.acceptable_fraction) errors_.trap.Raise(kTruncated);
        std::fill(row, image.data<JSAMPLE>() + image.type.byte_size(), 0);
        return;
      }
      if (is_cmyk) {
        CmykToRgb(wanted, info_.saw_Adobe_marker != FALSE, row);
      } else if (options_.crop) {
        std::ranges::copy(wanted, row);
      }
    }
    if (info_.output_scanline == info_.output_height) jpeg_finish_decompress(&info_);
  }

  JpegDecoding options_;
  Errors errors_;
  Source source_;
  jpeg_progress_mgr progress_{};
  jpeg_decompress_struct info_{};
};

class Encoder {
 public:
  Encoder() { info_.err = &errors_; }
  Encoder(const Encoder&) = delete;
  Encoder& operator=(const Encoder&) = delete;
  ~Encoder() {
    // Only this tells where the growing buffer is now.
    if (buffer_ != nullptr) info_.dest->term_destination(&info_);
    jpeg_destroy_compress(&info_);
    std::free(buffer_);
  }

  absl::StatusOr<std::string> Encode(const Pixels& pixels, const JpegEncoding& options) {
    const std::string xmp =
        std::string("http://ns.adobe.com/xap/1.0/") + '\0' + options.xmp_metadata;
    KEEN_RETURN_IF_ERROR(errors_.trap.Run("cannot encode the JPEG", [&] {
      Start(pixels.shape, options);
      if (!options.xmp_metadata.empty()) {
        jpeg_write_marker(&info_, JPEG_APP0 + 1, reinterpret_cast<const JOCTET*>(xmp.data()),
                          std::min<size_t>(xmp.size(), 1 << 16));
      }
      for (int64_t y = 0; y < pixels.shape[0]; ++y) {
        const char* bytes = pixels.data + y * pixels.shape[1] * pixels.shape[2];
        auto* row = reinterpret_cast<JSAMPROW>(const_cast<char*>(bytes));
        jpeg_write_scanlines(&info_, &row, 1);
      }
      jpeg_finish_compress(&info_);
    }));
    return std::string(reinterpret_cast<const char*>(buffer_), size_);
  }

 private:
  void Start(DimSpan shape, const JpegEncoding& options) {
    jpeg_create_compress(&info_);
    jpeg_mem_dest(&info_, &buffer_, &size_);
    // The library refuses a side that is too long.
    info_.image_height = std::min<int64_t>(shape[0], JPEG_MAX_DIMENSION + 1);
    info_.image_width = std::min<int64_t>(shape[1], JPEG_MAX_DIMENSION + 1);
    info_.input_components = static_cast<int>(shape[2]);
    info_.in_color_space = shape[2] == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(&info_);
    info_.optimize_coding = options.optimize_size ? TRUE : FALSE;
    info_.density_unit = options.density_per_inch ? 1 : 2;
    info_.X_density = options.x_density;
    info_.Y_density = options.y_density;
    jpeg_set_quality(&info_, options.quality, TRUE);
    if (options.progressive) jpeg_simple_progression(&info_);
    if (!options.chroma_downsampling) {
      info_.comp_info[0].h_samp_factor = info_.comp_info[0].v_samp_factor = 1;
    }
    jpeg_start_compress(&info_, TRUE);
  }

  Errors errors_;
  jpeg_compress_struct info_{};
  unsigned char* buffer_ = nullptr;
  size_t size_ = 0;
};

}  // namespace

absl::StatusOr<HostTensor> DecodeJpeg(absl::string_view file, const JpegDecoding& options) {
  return Decoder(file, options).Decode();
}

absl::StatusOr<Dims> JpegShape(absl::string_view file) { return Decoder(file, {}).ReadHeader(); }

absl::StatusOr<std::string> EncodeJpeg(const Pixels& pixels, const JpegEncoding& options) {
  return Encoder().Encode(pixels, options);
}

}  // namespace keen::codecs
