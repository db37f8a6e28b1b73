#include "lib/formats/tensor_files/foreign_file.h"

#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "lib/support/status.h"

namespace keen::tensor_files {
namespace {

struct Signature {
  absl::string_view start;
  absl::string_view message;
};

constexpr absl::string_view kWebPage = "is an HTML page, which a failed download may have left";
constexpr absl::string_view kPickle =
    "is a Python pickle, such as a PyTorch .pt file; save its tensors as safetensors";
constexpr absl::string_view kUtf16 = "is text in UTF-16; expected UTF-8";
constexpr auto kSignatures = std::to_array<Signature>({
    {"version https://git-lfs", "is a Git LFS pointer; `git lfs pull` fetches the real file"},
    {"<!doctype html", kWebPage},
    {"<html", kWebPage},
    {"\x80\x02", kPickle},
    {"\x80\x03", kPickle},
    {"\x80\x04", kPickle},
    {"\x80\x05", kPickle},
    {"\xff\xfe", kUtf16},
    {"\xfe\xff", kUtf16},
    {"GGUF", "is a GGUF file, which Keen does not read; get the weights as safetensors"},
    {"\x89HDF", "is an HDF5 file, which Keen does not read; save its tensors as safetensors"},
    {"\x1f\x8b", "is compressed with gzip; unpack it first"},
    {kNpyMagic, "is a .npy file, whose one array has no name; LoadTensor reads it"},
});

}  // namespace

absl::StatusOr<std::string> StartOf(const File& file) {
  std::string start(std::min<uint64_t>(file.size(), kStartBytes), '\0');
  KEEN_RETURN_IF_ERROR(file.ReadAt(0, start.size(), start.data()));
  return start;
}

// An archive starts with its first member, or with its end if it has none.
bool IsZip(absl::string_view start) {
  return absl::StartsWith(start, "PK\3\4") || absl::StartsWith(start, "PK\5\6");
}

absl::Status RefuseForeignFile(absl::string_view start) {
  if (start.empty()) return InvalidArgument("is empty");
  for (const Signature& signature : kSignatures) {
    if (absl::StartsWithIgnoreCase(absl::StripLeadingAsciiWhitespace(start), signature.start))
      return InvalidArgument(signature.message);
  }
  return absl::OkStatus();
}

}  // namespace keen::tensor_files
