// The gradient of one value, while a backward pass adds it up. What a gather contributes stays a
// list of rows for as long as it can, so that it does not cost as much as the table.
#ifndef KEEN_LIB_AUTODIFF_GRADIENT_SUM_H_
#define KEEN_LIB_AUTODIFF_GRADIENT_SUM_H_

#include <optional>
#include <vector>

#include "lib/autodiff/recorded_call.h"

namespace keen {

// The gradient of a table through one gather along its first axis.
struct GatheredRows {
  // Nothing unless `call` is such a gather with Keen's own gradient, from a local table whose shape
  // is known. `gradient` is that of its result.
  static absl::StatusOr<std::optional<GatheredRows>> Of(const CallSite& site,
                                                        const RecordedCall& call,
                                                        const Ref<Handle>& gradient);

  Ref<Handle> indices;  // of any shape
  Ref<Handle> values;   // a row for each index
  Dims table_shape;
  const Device* device;
  size_t position = 0;  // in the backward pass
};

struct SparseGradient {
  Ref<Handle> values;  // null if there is no gradient
  Ref<Handle> rows;    // an i64 vector, or null if `values` is dense
  int64_t row_count = 0;
};

class GradientSum {
 public:
  bool has_rows() const { return !gathers_.empty(); }

  absl::Status Add(const CallSite& site, Ref<Handle> gradient);
  void Add(GatheredRows rows) { gathers_.push_back(std::move(rows)); }
  // Leaves `other` its dense part.
  void TakeRowsOf(GradientSum& other);

  // Scatters the rows into the dense part, once. Null if nothing was added.
  absl::StatusOr<Ref<Handle>> Dense(const CallSite& site);
  // The rows in the order of their use, unless there is a dense part.
  absl::StatusOr<SparseGradient> Sparse(const CallSite& site);

 private:
  Ref<Handle> dense_;
  std::vector<GatheredRows> gathers_;
};

// Whether the call's result is its input's value, so that rows pass through it as they are.
bool PassesRowsOn(const RecordedCall& call);

}  // namespace keen

#endif  // KEEN_LIB_AUTODIFF_GRADIENT_SUM_H_
