#include "lib/runtime/eager/transfer.h"

#include "lib/ops/builder/complex.h"
#include "lib/runtime/context/context.h"
#include "lib/runtime/device/residence.h"
#include "lib/runtime/trace/thread_state.h"
#include "lib/support/profile.h"
#include "lib/support/thread_pool.h"

namespace keen {
namespace {

// Up to this size a value that passes through stays on the host, where checks can read it.
constexpr size_t kMaxBytesLeftOnHost = size_t{64} << 10;

}  // namespace

absl::StatusOr<Tensor> TransferBetweenMemories(const CallSite& site, Tensor value,
                                               const Device& device, Transfer transfer) {
  const TensorType& type = value.type;
  if (!FitsAccelerators(type.dtype) || type.element_count() == 0) return value;
  Accelerator* const target = device.accelerator;
  const Accelerator* const source = value.location();
  if (source == target) return value;
  if (source == nullptr && (IsShapeLike(type) || (transfer == Transfer::kLazy &&
                                                  type.byte_size() <= kMaxBytesLeftOnHost)))
    return value;

  // A pending value is copied in its own trace, which then need not run yet.
  Trace* trace = value.cell->pending_in();
  if (trace == nullptr && ShardsOf(*value.cell->buffer) != nullptr) return value;
  if (trace == nullptr && transfer == Transfer::kLazy) trace = &TraceOf(site);
  if (trace != nullptr) {
    const int max_threads = site.context != nullptr ? site.context->max_threads() : ThreadLimit();
    return RecordAlone(*trace, max_threads, value, {Opcode::kReshape}, nullptr, target);
  }
  const Buffer& original = *value.cell->buffer;
  KEEN_ASSIGN_OR_RETURN(Ref<Buffer> copy, CopyTo(target, original));
  if (source == nullptr && kIndexTypes.Contains(type.dtype))
    KEEN_RETURN_IF_ERROR(MirrorOnHost(*copy, original));
  return Tensor{type, MakeRef<Cell>(std::move(copy)), &device};
}

absl::StatusOr<Tensor> RecordAlone(Trace& trace, int max_threads, const Tensor& tensor,
                                   Primitive primitive, const DeviceMesh* mesh,
                                   Accelerator* accelerator) {
  static const char* const shard = Intern("_Shard");
  static const char* const identity = Intern("Identity");
  const char* name = primitive.opcode == Opcode::kShard ? shard : identity;
  primitive.type = ops::StoredType(tensor.type);
  Expansion expansion{.inputs = {{Source::kOperand, 0}}};
  expansion.program = {{primitive.type}, {{std::move(primitive), {0}}}, {1}};
  auto recipe = MakeRef<Recipe>(std::move(expansion), name);
  recipe->mesh = mesh;
  Cells cells;
  KEEN_RETURN_IF_ERROR(trace.Record(std::move(recipe), {&tensor}, max_threads, accelerator, cells));
  return Tensor{tensor.type, std::move(cells[0]), tensor.device};
}

}  // namespace keen
