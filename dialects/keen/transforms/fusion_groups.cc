#include "dialects/keen/transforms/fusion_groups.h"

#include <optional>
#include <set>

#include "dialects/keen/ir/primitive.h"

namespace keen::ir {
namespace {

// Past this many streams of memory, a loop runs out of registers and the CPU out of prefetchers.
constexpr int kMaxLargeArrays = 16;
constexpr int64_t kLargeArrayElements = 4096;

// The loops of a kernel.
struct Space {
  int64_t elements = 0;
  std::optional<RowLayout> rows;  // if it reduces
  bool has_dot = false;
  bool is_closed = false;  // takes no other root
};

Space SpaceOf(const Root& root) {
  PrimitiveOp op = root.op;
  const Primitive primitive = Describe(op);
  if (keen::FamilyOf(primitive.opcode) == Family::kReduction) {
    const TensorType operand = TypeOf(op->getOperand(0));
    return {operand.element_count(), RowLayout::Of(operand.shape, primitive.axes)};
  }
  return {.elements = primitive.type.element_count(),
          .has_dot = primitive.opcode == Opcode::kDot,
          .is_closed = root.is_alone || IsUpdate(primitive.opcode) ||
                       keen::FamilyOf(primitive.opcode) == Family::kScan ||
                       primitive.opcode == Opcode::kEmpty};
}

bool IsTotal(const Space& space) { return space.rows && space.rows->row_count() == 1; }

// The space that can run both, if there is one.
std::optional<Space> Join(const Space& a, const Space& b) {
  if (a.is_closed || b.is_closed) return std::nullopt;
  if (a.rows && b.rows) return a.rows == b.rows ? std::optional(a) : std::nullopt;
  const bool b_leads = b.rows || b.has_dot;
  const Space& lead = b_leads ? b : a;
  const Space& loop = b_leads ? a : b;
  if (loop.rows || loop.has_dot) return std::nullopt;
  const bool fits =
      loop.elements == lead.elements || (lead.rows && loop.elements == lead.rows->row_count());
  return fits ? std::optional(lead) : std::nullopt;
}

class Grouper {
 public:
  Grouper(llvm::ArrayRef<Root> roots, int max_ops)
      : roots_(roots), max_ops_(max_ops), visited_at_(roots.size()) {
    for (const auto [index, root] : llvm::enumerate(roots)) {
      group_of_[root.op->getResult(0)] = index;
      groups_.push_back({{static_cast<int>(index)}, SpaceOf(root), root.computing_ops});
      JoinNeighbours(root);
    }
    for (const auto [a, b] : pairs_of_totals_) TryMerge(GroupOfRoot(a), GroupOfRoot(b));
  }

  // Of the groups that are ready, the one that ends first in the program goes first.
  std::vector<llvm::SmallVector<int>> InOrder() const {
    std::vector<llvm::SmallVector<int>> readers(groups_.size());
    std::vector<int> waiting_for(groups_.size());
    std::set<std::pair<int, int>> ready;
    for (int group = 0; group < groups_.size(); ++group) {
      ForEachProducer(group, [&](int producer) {
        readers[producer].push_back(group);
        ++waiting_for[group];
      });
      if (waiting_for[group] == 0 && !groups_[group].roots.empty())
        ready.emplace(groups_[group].roots.back(), group);
    }
    std::vector<llvm::SmallVector<int>> ordered;
    while (!ready.empty()) {
      const int group = ready.extract(ready.begin()).value().second;
      ordered.push_back(groups_[group].roots);
      for (int reader : readers[group]) {
        if (--waiting_for[reader] == 0) ready.emplace(groups_[reader].roots.back(), reader);
      }
    }
    return ordered;
  }

 private:
  static constexpr int kNoGroup = -1;

  struct Group {
    llvm::SmallVector<int> roots;  // empty once merged into another
    Space space;
    int computing_ops;
  };

  int GroupOf(mlir::Value value) const { return group_of_.lookup_or(value, kNoGroup); }
  int GroupOfRoot(int root) const { return GroupOf(roots_[root].op->getResult(0)); }

  template <typename Visitor>
  void ForEachRead(int group, Visitor visit) const {
    for (int root : groups_[group].roots) llvm::for_each(roots_[root].reads, visit);
  }

  template <typename Visitor>
  void ForEachProducer(int group, Visitor visit) const {
    ForEachRead(group, [&](const Read& read) {
      const int producer = GroupOf(read.source);
      if (producer != kNoGroup && producer != group) visit(producer);
    });
  }

  // Joining a producer saves a store and a load. Joining another reader of a value saves a load.
  void JoinNeighbours(const Root& root) {
    const mlir::Value value = root.op->getResult(0);
    for (const Read& read : root.reads) {
      if (read.kind != Read::kAnyIndex) Offer(GroupOf(read.source), GroupOf(value));
    }
    for (const Read& read : root.reads) {
      if (read.kind != Read::kSameIndex || TypeOf(read.source).element_count() == 1) continue;
      const int sibling = GroupOf(std::exchange(last_reader_[read.source], value));
      if (sibling != kNoGroup && !groups_[sibling].space.has_dot &&
          !groups_[GroupOf(value)].space.has_dot) {
        Offer(sibling, GroupOf(value));
      }
    }
  }

  // Two totals join last. If a count had to wait for the sum of the losses that it divides, the
  // losses could not share a kernel with their gradient.
  void Offer(int into, int from) {
    if (into == kNoGroup) return;
    if (!IsTotal(groups_[into].space) || !IsTotal(groups_[from].space)) return TryMerge(into, from);
    pairs_of_totals_.emplace_back(groups_[into].roots[0], groups_[from].roots[0]);
  }

  void TryMerge(int into, int from) {
    if (into == from) return;
    const std::optional<Space> space = Join(groups_[into].space, groups_[from].space);
    const int computing_ops = groups_[into].computing_ops + groups_[from].computing_ops;
    if (!space || computing_ops > max_ops_ || CountLargeInputs(into, from) > kMaxLargeArrays)
      return;
    if (!MayReadInside(into, from, *space) || !MayReadInside(from, into, *space)) return;

    Group& merged = groups_[into];
    for (int root : groups_[from].roots) group_of_[roots_[root].op->getResult(0)] = into;
    llvm::append_range(merged.roots, std::exchange(groups_[from].roots, {}));
    llvm::sort(merged.roots);
    merged.space = *space;
    merged.computing_ops = computing_ops;
  }

  int CountLargeInputs(int a, int b) const {
    llvm::SmallDenseSet<mlir::Value, 16> inputs;
    for (int group : {a, b}) {
      ForEachRead(group, [&](const Read& read) {
        const bool is_inside = GroupOf(read.source) == a || GroupOf(read.source) == b;
        if (!is_inside && TypeOf(read.source).element_count() >= kLargeArrayElements)
          inputs.insert(read.source);
      });
    }
    return static_cast<int>(inputs.size());
  }

  // Whether one kernel over `space` has each value of `producer` at hand when `reader` needs it.
  // It has not if the value must first pass through a third kernel.
  bool MayReadInside(int reader, int producer, const Space& space) {
    bool is_at_hand = true;
    ForEachRead(reader, [&](const Read& read) {
      if (GroupOf(read.source) != producer || read.kind == Read::kSameIndex) return;
      is_at_hand = is_at_hand && read.kind == Read::kOwnRow && read.layout == space.rows;
    });
    if (!is_at_hand) return false;

    ++search_;
    llvm::SmallVector<int> ancestors;
    const auto reach = [&](int group) {
      if (std::exchange(visited_at_[group], search_) != search_) ancestors.push_back(group);
    };
    ForEachProducer(reader, [&](int group) {
      if (group != producer) reach(group);
    });
    while (!ancestors.empty() && visited_at_[producer] != search_)
      ForEachProducer(ancestors.pop_back_val(), reach);
    return visited_at_[producer] != search_;
  }

  llvm::ArrayRef<Root> roots_;
  const int max_ops_;
  std::vector<Group> groups_;  // by the index of the root that started each
  llvm::DenseMap<mlir::Value, int> group_of_;
  llvm::DenseMap<mlir::Value, mlir::Value> last_reader_;
  std::vector<std::pair<int, int>> pairs_of_totals_;  // a root of each
  std::vector<int> visited_at_;
  int search_ = 0;
};

}  // namespace

std::vector<llvm::SmallVector<int>> GroupRoots(llvm::ArrayRef<Root> roots, int max_ops) {
  return Grouper(roots, max_ops).InOrder();
}

}  // namespace keen::ir
