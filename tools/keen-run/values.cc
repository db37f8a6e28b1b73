#include "tools/keen-run/values.h"

#include <iostream>

#include "absl/strings/match.h"
#include "lib/support/format_tensor.h"
#include "llvm/ADT/STLExtras.h"
#include "tools/common/files.h"
#include "tools/keen-run/npy.h"

namespace keen::tools {

bool IsPath(absl::string_view value) {
  return absl::StrContains(value, '/') || absl::EndsWithIgnoreCase(value, ".npy") ||
         absl::EndsWithIgnoreCase(value, ".npz");
}

absl::Status CheckOutputCount(const Flags& flags, size_t result_count) {
  if (flags.outputs.empty() || flags.outputs.size() == result_count) return absl::OkStatus();
  return InvalidArgument("got ", flags.outputs.size(), " --output; expected none or ", result_count,
                         ", one for each result");
}

absl::Status Report(const Flags& flags, const std::vector<std::string>& names,
                    const std::vector<HostTensor>& results) {
  for (const auto [name, result] : llvm::zip(names, results)) {
    if (!kNpyTypes.Contains(result.type.dtype))
      return InvalidArgument(name, " is ", ToString(result.type), ", which has no printed form");
  }
  for (const auto [path, result] : llvm::zip(flags.outputs, results))
    KEEN_RETURN_IF_ERROR(WithContext(path, WriteFile(path, EncodeNpy(result))));
  for (const auto [name, result] : llvm::zip(names, results)) {
    std::cout << name << ": " << ToString(result.type) << "\n"
              << FormatTensor(result, /*summarise=*/!flags.print_all) << "\n";
  }
  return absl::OkStatus();
}

}  // namespace keen::tools
