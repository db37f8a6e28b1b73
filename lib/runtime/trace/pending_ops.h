// The contents of a trace: calls that have not run, and the values between them.
#ifndef KEEN_LIB_RUNTIME_TRACE_PENDING_OPS_H_
#define KEEN_LIB_RUNTIME_TRACE_PENDING_OPS_H_

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/runtime/trace/recipe.h"
#include "lib/runtime/trace/tensor.h"

namespace keen {

using Cells = absl::InlinedVector<Ref<Cell>, 2>;

// Up to this size, copying memory that a client may overwrite is cheaper than losing fusion.
inline constexpr size_t kMaxSnapshotBytes = size_t{64} << 10;

// Its trace's lock guards it.
class PendingOps {
 public:
  // A value that the ops read or produce.
  struct Slot {
    // Whether something outside the trace could still ask for a value that is not computed yet.
    bool is_wanted() const { return !buffer && !cell->HasOneReference(); }
    // Whether nothing outside the trace can reach the buffer.
    bool is_orphaned() const {
      return (!cell || cell->HasOneReference()) && buffer->HasOneReference() &&
             !buffer->client_can_write();
    }

    Ref<Cell> cell;            // null for a literal
    Buffer* buffer = nullptr;  // null while pending; counted as a pending reader otherwise
    int node = -1;             // the producer, if it is in this trace
    int uses = 0;
  };

  struct Node {
    Ref<Recipe> recipe;
    Accelerator* accelerator;  // null for the host
    const char* graph_node;    // as Origin::node
    int first_operand = 0;     // into `operands_`
    int first_result = 0;      // into `slots`
  };

  // How much has been appended.
  struct Size {
    size_t nodes = 0;
    size_t operands = 0;
    size_t slots = 0;
  };

  explicit PendingOps(Trace& owner) : owner_(owner) {}

  Size size() const { return {nodes.size(), operands_.size(), slots.size()}; }
  absl::Span<const int> OperandsOf(const Node& node) const {
    return {operands_.data() + node.first_operand, node.recipe->inputs.size()};
  }
  // The accelerator that has or will compute a cell which is pending here or finished, or null.
  Accelerator* Locate(const Cell& cell) const;

  // Gives a cell for each result. Sets `must_run_now` if the call reads memory that a client can
  // write. A failure leaves some of the call behind, for Truncate.
  absl::Status Append(Node node, TensorRefs operands, Cells& results, bool& must_run_now);
  void Truncate(Size kept);

  // Hands a computed value to its cell. Unless the trace is about to be emptied, the slot becomes
  // an input of the ops that remain.
  void Finish(int index, Ref<Buffer> value, bool is_final) {
    Cell& cell = *slots[index].cell;
    cell.buffer = std::move(value);
    if (!is_final) KeepAsInput(index);
    cell.trace.store(nullptr, std::memory_order_release);
  }
  // Makes a finished slot read a copy of its buffer.
  absl::Status ReplaceByCopy(Slot& slot);

  std::vector<Slot> slots;
  std::vector<Node> nodes;

  // These start over when the trace is emptied.
  const DeviceMesh* mesh = nullptr;   // of every sharded value
  bool involves_accelerator = false;  // in an op or an input
  double cost = 0;                    // of the recipes
  size_t op_count = 0;                // likewise
  size_t input_bytes = 0;

 private:
  absl::StatusOr<int> SlotFor(const Tensor& operand, bool& must_run_now);
  int FindFinished(const Cell& cell) const;  // or -1
  void IndexFinished(int slot);
  int AddFinishedSlot(Ref<Cell> cell, Buffer* buffer);
  void KeepAsInput(int index);
  void ReleaseBuffer(Slot& slot);

  Trace& owner_;
  std::vector<int> operands_;                               // slots
  absl::flat_hash_map<const Cell*, int> slot_of_finished_;  // but for the first few slots
};

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_TRACE_PENDING_OPS_H_
