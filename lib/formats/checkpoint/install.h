// Replacing a checkpoint so that, wherever the process or the machine stops, the prefix has either
// the old one or the new one, whole.
#ifndef KEEN_LIB_FORMATS_CHECKPOINT_INSTALL_H_
#define KEEN_LIB_FORMATS_CHECKPOINT_INSTALL_H_

#include <string>
#include <vector>

#include "lib/formats/checkpoint/index.h"
#include "lib/support/draft.h"

namespace keen::checkpoint {

// Moves the finished files `shards` into place, under `index`, and removes the old checkpoint's.
absl::Status Install(const std::string& prefix, Index index,
                     const std::vector<std::string>& shards);

}  // namespace keen::checkpoint

#endif  // KEEN_LIB_FORMATS_CHECKPOINT_INSTALL_H_
