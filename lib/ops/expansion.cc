#include "lib/ops/expansion.h"

#include <new>

#include "lib/ops/op_context.h"
#include "lib/support/float_mode.h"

namespace keen {

absl::StatusOr<Expansion> Expand(const Signature& signature, absl::Span<const TensorType> operands,
                                 absl::Span<const HostTensor> constants) {
  const OpDef& op = *signature.op;
  const ScopedFloatMode float_mode(FloatMode::kStandard);
  try {
    OpContext context(signature, operands, constants);
    op.expand(context);
    return context.Finish();
  } catch (const ops::Failure& failure) {
    return WithContext(op.name, failure.status);
  } catch (const std::bad_alloc&) {
    return Error(absl::StatusCode::kResourceExhausted, op.name, ": out of memory");
  }
}

}  // namespace keen
