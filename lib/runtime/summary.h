// Values as messages show them.
#ifndef KEEN_LIB_RUNTIME_SUMMARY_H_
#define KEEN_LIB_RUNTIME_SUMMARY_H_

#include <string>

#include "lib/base/host_tensor.h"

namespace keen {

// The first elements, as in "[1 2][3...]...". Every axis but the first has brackets.
std::string Summarize(const HostTensor& tensor, int64_t limit);

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_SUMMARY_H_
