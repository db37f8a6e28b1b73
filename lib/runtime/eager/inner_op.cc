#include "lib/runtime/eager/inner_op.h"

#include "absl/strings/strip.h"

namespace keen {

const OpDef& InnerOp::Of(const OpDef& outer) {
  std::call_once(once_, [&] {
    op_ = {
        .name = outer.name, .inputs = outer.inputs, .outputs = outer.outputs, .attrs = outer.attrs};
    adapt_(op_);
  });
  return op_;
}

absl::Status InnerOp::Unnamed(const absl::Status& status) const {
  if (status.ok()) return status;
  return {status.code(), absl::StripPrefix(status.message(), op_.name + ": ")};
}

}  // namespace keen
