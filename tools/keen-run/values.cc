#include "tools/keen-run/values.h"

#include <iostream>

#include "absl/strings/match.h"
#include "lib/formats/tensor_files/npy.h"
#include "lib/formats/tensor_files/tensor_file.h"
#include "lib/support/format_tensor.h"
#include "llvm/ADT/STLExtras.h"
#include "tools/common/files.h"

namespace keen::tools {
namespace {

// The length of ARCHIVE in ARCHIVE or ARCHIVE:NAME, and 0 for any other value.
size_t ArchiveLength(absl::string_view value) {
  for (size_t end = 1; end <= value.size(); ++end) {
    if ((end == value.size() || value[end] == ':') && IsArchive(value.substr(0, end))) return end;
  }
  return 0;
}

// It may be a pipe.
absl::StatusOr<HostTensor> ReadNpy(const std::string& path) {
  KEEN_ASSIGN_OR_RETURN(const FileContents file, ReadFile(path));
  return tensor_files::ParseNpy({file->getBufferStart(), file->getBufferSize()});
}

bool SavesArchive(const Flags& flags) {
  return flags.outputs.size() == 1 && IsArchive(flags.outputs[0]);
}

absl::Status WriteOutputs(const Flags& flags, const std::vector<std::string>& keys,
                          const std::vector<HostTensor>& results) {
  if (SavesArchive(flags)) {
    tensor_files::NamedValues named;
    for (const auto [index, result] : llvm::enumerate(results))
      named[keys.empty() ? PositionalKey(index) : keys[index]] = result;
    return tensor_files::Save(flags.outputs[0], named);
  }
  for (const auto [path, result] : llvm::zip(flags.outputs, results))
    KEEN_RETURN_IF_ERROR(tensor_files::SaveNpy(path, result));
  return absl::OkStatus();
}

}  // namespace

bool IsArchive(absl::string_view path) {
  return absl::EndsWithIgnoreCase(path, ".npz") || absl::EndsWithIgnoreCase(path, ".safetensors") ||
         absl::EndsWithIgnoreCase(path, ".safetensors.index.json");
}

bool NamesTensorFile(absl::string_view value) {
  return absl::EndsWithIgnoreCase(value, ".npy") || ArchiveLength(value) != 0;
}

bool IsPath(absl::string_view value) {
  return absl::StrContains(value, '/') || NamesTensorFile(value);
}

std::string PositionalKey(size_t index) { return absl::StrCat("arr_", index); }

absl::StatusOr<HostTensor> ReadInput(const std::string& value, const std::string& key,
                                     bool is_one_of_many) {
  const size_t length = ArchiveLength(value);
  if (length == 0) {
    absl::StatusOr<HostTensor> tensor = ReadNpy(value);
    return tensor.ok() ? tensor : WithContext(value, tensor.status());
  }
  KEEN_ASSIGN_OR_RETURN(const tensor_files::TensorFile file,
                        tensor_files::Open(value.substr(0, length)));
  const bool takes_only = file.tensors.size() == 1 && !is_one_of_many;
  return file.Read(length < value.size() ? value.substr(length + 1)
                   : takes_only          ? file.tensors.begin()->first
                                         : key,
                   tensor_files::Access::kMap);
}

absl::Status CheckOutputCount(const Flags& flags, size_t result_count) {
  if (flags.outputs.empty() || SavesArchive(flags)) return absl::OkStatus();
  if (llvm::any_of(flags.outputs, IsArchive))
    return InvalidArgument("a .npz or .safetensors file takes all results, so give one --output");
  if (flags.outputs.size() == result_count) return absl::OkStatus();
  return InvalidArgument("got ", flags.outputs.size(), " --output; expected none or ", result_count,
                         ", one for each result");
}

absl::Status Report(const Flags& flags, const std::vector<std::string>& keys,
                    const std::vector<HostTensor>& results) {
  // A model's names are not to steer the terminal.
  const auto label = [&](size_t index) {
    return keys.empty() ? absl::StrCat("result ", index) : absl::Utf8SafeCEscape(keys[index]);
  };
  for (const auto [index, result] : llvm::enumerate(results)) {
    if (!kPrintableTypes.Contains(result.type.dtype))
      return InvalidArgument(label(index), " is ", ToString(result.type),
                             ", which has no printed form");
  }
  KEEN_RETURN_IF_ERROR(WithContext("cannot write --output", WriteOutputs(flags, keys, results)));
  for (const auto [index, result] : llvm::enumerate(results)) {
    std::cout << label(index) << ": " << ToString(result.type) << "\n"
              << FormatTensor(result, /*summarise=*/!flags.print_all) << "\n";
  }
  return absl::OkStatus();
}

}  // namespace keen::tools
