// What is known of a tensor before its graph runs.
#ifndef KEEN_LIB_GRAPH_VALUE_INFO_H_
#define KEEN_LIB_GRAPH_VALUE_INFO_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/formats/protos/tensor.pb.h"
#include "lib/ops/attr_value.h"

namespace keen::graph {

struct ValueInfo {
  static ValueInfo Of(HostTensor tensor);

  bool is_constant() const { return value && unknown_elements.empty(); }
  bool IsElementKnown(int64_t index) const {
    return value && (unknown_elements.empty() || !unknown_elements[index]);
  }

  DType dtype = DType::kInvalid;  // invalid if an op that Keen lacks makes it
  PartialShape shape;
  // A list of sizes may be known in part, as that of [?,28,28] is. Then `unknown_elements` has an
  // entry for each element; otherwise it is empty.
  std::optional<HostTensor> value;
  std::vector<bool> unknown_elements;
  std::shared_ptr<const proto::HandleData> contents;  // of a resource or variant; may be null
};

// Whether the shape is that of a tensor: every size is known, and their product fits.
bool IsStatic(const PartialShape& shape);

// What the two say together. INVALID_ARGUMENT if they contradict each other.
absl::StatusOr<PartialShape> Merge(const PartialShape& a, const PartialShape& b);

// "[?,3]", or "[*]" for an unknown rank.
std::string ToString(const PartialShape& shape);

}  // namespace keen::graph

#endif  // KEEN_LIB_GRAPH_VALUE_INFO_H_
