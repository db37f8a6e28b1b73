#include <algorithm>
#include <cstring>
#include <memory>

#include "gif_lib.h"
#include "lib/formats/codecs/image.h"

namespace keen::codecs {
namespace {

struct CloseGif {
  void operator()(GifFileType* gif) const { DGifCloseFile(gif, nullptr); }
};

int ReadBytes(GifFileType* gif, GifByteType* bytes, int size) {
  auto& unread = *static_cast<absl::string_view*>(gif->UserData);
  const size_t count = unread.copy(reinterpret_cast<char*>(bytes), size);
  unread.remove_prefix(count);
  return static_cast<int>(count);
}

absl::Status Damaged(const char* reason) {
  return InvalidArgument("cannot decode the GIF: ",
                         reason != nullptr ? reason : "a frame is empty");
}

// The pixels of all frames, from their descriptors alone. Stops at any damage.
int64_t CountPixels(absl::string_view file) {
  const std::unique_ptr<GifFileType, CloseGif> gif(DGifOpen(&file, ReadBytes, nullptr));
  int64_t pixels = 0;
  GifRecordType record = UNDEFINED_RECORD_TYPE;
  bool is_whole = gif != nullptr;
  while (is_whole && pixels <= kMaxImageElements &&
         DGifGetRecordType(gif.get(), &record) == GIF_OK && record != TERMINATE_RECORD_TYPE) {
    int code = 0;
    GifByteType* block = nullptr;
    if (record == EXTENSION_RECORD_TYPE) {
      is_whole = DGifGetExtension(gif.get(), &code, &block) == GIF_OK;
    } else {
      if (DGifGetImageDesc(gif.get()) != GIF_OK) break;
      pixels += int64_t{gif->Image.Height} * gif->Image.Width;
      is_whole = DGifGetCode(gif.get(), &code, &block) == GIF_OK;
    }
    // Both kinds of record end in a chain of blocks.
    while (is_whole && block != nullptr)
      is_whole = DGifGetExtensionNext(gif.get(), &block) == GIF_OK;
  }
  return pixels;
}

// Paints frame `index` over `canvas`, which is [height, width, 3].
absl::Status Paint(GifFileType& gif, int index, uint8_t* canvas, int64_t height, int64_t width) {
  const SavedImage& frame = gif.SavedImages[index];
  const GifImageDesc& area = frame.ImageDesc;
  const ColorMapObject* palette = area.ColorMap != nullptr ? area.ColorMap : gif.SColorMap;
  if (palette == nullptr) return Damaged("a frame has no palette");
  GraphicsControlBlock control{.TransparentColor = NO_TRANSPARENT_COLOR};
  DGifSavedExtensionToGCB(&gif, index, &control);
  for (int64_t y = 0; y < std::min<int64_t>(area.Height, height - area.Top); ++y) {
    for (int64_t x = 0; x < std::min<int64_t>(area.Width, width - area.Left); ++x) {
      const int entry = frame.RasterBits[y * area.Width + x];
      if (entry == control.TransparentColor) continue;
      if (entry >= palette->ColorCount) return Damaged("a colour is not in the palette");
      std::memcpy(canvas + ((area.Top + y) * width + area.Left + x) * 3, &palette->Colors[entry],
                  3);
    }
  }
  return absl::OkStatus();
}

}  // namespace

// As in TensorFlow, the canvas is as large as the largest frame, and no frame is ever disposed of.
absl::StatusOr<HostTensor> DecodeGif(absl::string_view file, bool first_frame_only) {
  // A file that lacks only its trailer is whole. After any other cut, this byte does not mend it.
  const std::string ended = absl::StrCat(file, ";");
  file = ended;
  // giflib decodes all frames at once, and a small file may hold gigabytes.
  if (CountPixels(file) * 3 > kMaxImageElements)
    return InvalidArgument("the frames of the GIF have over ", kMaxImageElements, " elements");
  int error = 0;
  const std::unique_ptr<GifFileType, CloseGif> gif(DGifOpen(&file, ReadBytes, &error));
  if (gif == nullptr) return Damaged(GifErrorString(error));
  if (DGifSlurp(gif.get()) != GIF_OK) return Damaged(GifErrorString(gif->Error));
  int64_t height = 0;
  int64_t width = 0;
  for (const SavedImage& frame : absl::MakeSpan(gif->SavedImages, gif->ImageCount)) {
    height = std::max<int64_t>(height, frame.ImageDesc.Height);
    width = std::max<int64_t>(width, frame.ImageDesc.Width);
  }
  const int count = first_frame_only ? 1 : gif->ImageCount;
  KEEN_ASSIGN_OR_RETURN(HostTensor frames, AllocateImage(DType::kU8, {count, height, width, 3}));
  const size_t size = height * width * 3;
  for (int i = 0; i < count; ++i) {
    uint8_t* canvas = frames.data<uint8_t>() + i * size;
    i == 0 ? std::memset(canvas, 0, size) : std::memcpy(canvas, canvas - size, size);
    KEEN_RETURN_IF_ERROR(Paint(*gif, i, canvas, height, width));
  }
  return frames;
}

}  // namespace keen::codecs
