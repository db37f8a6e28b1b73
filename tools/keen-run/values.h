// The values that the command line names, and the results that it asks for.
#ifndef KEEN_TOOLS_KEEN_RUN_VALUES_H_
#define KEEN_TOOLS_KEEN_RUN_VALUES_H_

#include <string>
#include <vector>

#include "lib/support/host_tensor.h"
#include "tools/keen-run/flags.h"

namespace keen::tools {

// Whether the value of an --input is a file's name.
bool IsPath(absl::string_view value);

absl::Status CheckOutputCount(const Flags& flags, size_t result_count);

// Writes the files of --output, and prints each result under its name.
absl::Status Report(const Flags& flags, const std::vector<std::string>& names,
                    const std::vector<HostTensor>& results);

}  // namespace keen::tools

#endif  // KEEN_TOOLS_KEEN_RUN_VALUES_H_
