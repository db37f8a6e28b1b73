// Values as messages show them.
#ifndef KEEN_LIB_RUNTIME_EAGER_SUMMARY_H_
#define KEEN_LIB_RUNTIME_EAGER_SUMMARY_H_

#include <string>

#include "lib/support/host_tensor.h"

namespace keen {

// The first elements, as in "[1 2][3...]...". Every axis but the first has brackets.
std::string Summarize(const HostTensor& tensor, int64_t limit);

// As NumPy lays it out, with `edge` entries at each end of an axis, or all if that is negative:
// "[[1 2 ... 8 9]\n [2 3 ... 9 0]]".
std::string ArrayText(const HostTensor& tensor, int64_t edge);

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_EAGER_SUMMARY_H_
