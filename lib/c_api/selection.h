// How a subscript becomes ops. This is written on the C++ wrapper, whose Tensor and Error it uses,
// and is in the library so that programs need not compile it. Its files cannot include the
// runtime's headers, which have a Tensor of their own.
#ifndef KEEN_LIB_C_API_SELECTION_H_
#define KEEN_LIB_C_API_SELECTION_H_

#include <vector>

#include "keen/cpp/ops/subscript.hpp"

namespace keen::c_api {

// StridedSlice has a bit for each index, and adds an ellipsis.
inline constexpr int kMaxIndices = 30;

struct SubscriptEntry {
  enum class Kind : char { kPosition, kRange, kNewAxis, kEllipsis, kArray, kMask };

  Kind kind;
  Range range;  // a position is its start
  Tensor array;
};

Tensor Select(const Tensor& x, const std::vector<SubscriptEntry>& subscript);
Tensor UpdateSelection(const Tensor& x, const std::vector<SubscriptEntry>& subscript,
                       const Tensor& value);

}  // namespace keen::c_api

#endif  // KEEN_LIB_C_API_SELECTION_H_
