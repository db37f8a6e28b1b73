// The compiled step of a host or composite op: an op that no registry has, with the name and the
// attributes of the one that calls it.
#ifndef KEEN_LIB_RUNTIME_EAGER_INNER_OP_H_
#define KEEN_LIB_RUNTIME_EAGER_INNER_OP_H_

#include <functional>
#include <mutex>
#include <utility>

#include "absl/status/status.h"
#include "lib/ops/op_def.h"

namespace keen {

class InnerOp {
 public:
  // `adapt` is given a copy of the outer op's signature, and gives it an expansion.
  explicit InnerOp(std::function<void(OpDef&)> adapt) : adapt_(std::move(adapt)) {}

  // `outer` is the same at every call.
  const OpDef& Of(const OpDef& outer);

  // Takes the op's name off an error of the inner op, since the outer one will add it.
  absl::Status Unnamed(const absl::Status& status) const;

 private:
  std::function<void(OpDef&)> adapt_;
  std::once_flag once_;
  OpDef op_;
};

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_EAGER_INNER_OP_H_
