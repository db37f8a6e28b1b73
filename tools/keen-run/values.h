// The values that the command line names, and the results that it asks for.
#ifndef KEEN_TOOLS_KEEN_RUN_VALUES_H_
#define KEEN_TOOLS_KEEN_RUN_VALUES_H_

#include <string>
#include <vector>

#include "lib/support/host_tensor.h"
#include "tools/keen-run/flags.h"

namespace keen::tools {

// Whether a file of this name holds named tensors, as .npz and .safetensors files do.
bool IsArchive(absl::string_view path);
// Whether the value of an --input ends as a file of tensors does, or is ARCHIVE:NAME.
bool NamesTensorFile(absl::string_view value);
// The same, or it names any other file.
bool IsPath(absl::string_view value);

// "arr_0", as NumPy names the arrays that it is given without names.
std::string PositionalKey(size_t index);

// Errors name the file. An archive without ":NAME" gives its tensor `key`, or else its only one
// unless it is to give all the inputs.
absl::StatusOr<HostTensor> ReadInput(const std::string& value, const std::string& key,
                                     bool is_one_of_many);

absl::Status CheckOutputCount(const Flags& flags, size_t result_count);

// Writes the files of --output, and prints each result under its key. A function's have no keys.
absl::Status Report(const Flags& flags, const std::vector<std::string>& keys,
                    const std::vector<HostTensor>& results);

}  // namespace keen::tools

#endif  // KEEN_TOOLS_KEEN_RUN_VALUES_H_
