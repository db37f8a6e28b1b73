#include "dialects/keen/transforms/fusion_roots.h"

#include "dialects/keen/ir/ops.h"
#include "dialects/keen/ir/primitive.h"
#include "dialects/keen/transforms/strided_view.h"

namespace keen::ir {
namespace {

// Kernels are lowered by recursion, so even free views must not nest without end.
constexpr int kMaxViewDepth = 16;

bool FeedsDot(mlir::Operation* op) {
  return llvm::any_of(op->getUsers(), [](mlir::Operation* user) {
    return mlir::isa<DotOp>(user) ||
           (mlir::isa<PrimitiveOp>(user) && FamilyOf(user->getResult(0)) == Family::kView &&
            FeedsDot(user));
  });
}

// Whether the op only says which element to read. A dot cannot read through a pad.
bool IsView(PrimitiveOp op) {
  return keen::FamilyOf(op.getOpcode()) == Family::kView ||
         (op.getOpcode() == Opcode::kPad && !FeedsDot(op));
}

bool IsFree(PrimitiveOp op) {
  return IsView(op) || keen::FamilyOf(op.getOpcode()) == Family::kSource;
}

// Whether the user may read an element of this operand many times, or not in its own order.
bool ReadsAtRandom(mlir::OpOperand& use) {
  const Opcode opcode = mlir::cast<PrimitiveOp>(use.getOwner()).getOpcode();
  const bool is_first = use.getOperandNumber() == 0;
  if (opcode == Opcode::kAffineView)
    return TypeOf(use.getOwner()->getResult(0)).element_count() > TypeOf(use.get()).element_count();
  return opcode == Opcode::kDot ||
         ((opcode == Opcode::kDynamicSlice || opcode == Opcode::kPad) && !is_first) ||
         (opcode == Opcode::kGather && is_first);
}

// The value whose elements `value` shows.
mlir::Value Viewed(mlir::Value value) {
  while (value.getDefiningOp<PrimitiveOp>() && FamilyOf(value) == Family::kView)
    value = value.getDefiningOp()->getOperand(0);
  return value;
}

// A dot reads its left operand once for each panel of columns. Where each step of the depth is in
// another cache line, of which many may share a set, a copy pays if the panels are many.
bool IsWorthTransposing(mlir::OpOperand& use, const StridedView& view) {
  constexpr int64_t kMinStride = 128;
  constexpr int64_t kMinDepth = 192;
  constexpr int64_t kMinColumns = 256;
  const StridedView::Axis& depth = view.axes.back();
  return use.getOperandNumber() == 0 && depth.size() == 1 && depth[0].stride >= kMinStride &&
         depth[0].extent >= kMinDepth &&
         TypeOf(use.getOwner()->getResult(0)).shape.back() >= kMinColumns &&
         TypeOf(use.get()).element_count() <= TypeOf(view.source).element_count();
}

// The reduction that alone reads a slice, each element once. Null if there is none.
mlir::Operation* ReductionOfSlice(mlir::Operation* op) {
  if (!mlir::isa<SliceOp>(op)) return nullptr;
  while (!op->use_empty() && llvm::all_equal(op->getUsers())) {
    op = *op->user_begin();
    if (!mlir::isa<PrimitiveOp>(op)) break;
    const std::optional<Family> family = FamilyOf(op->getResult(0));
    if (family == Family::kReduction) return op;
    if (family != Family::kElementwise && !mlir::isa<ReshapeOp>(op)) break;
  }
  return nullptr;
}

// Whether two reductions read the value, through slices that share no element, as they do when a
// long axis has been split into chunks and a remainder.
bool IsReducedInTwoParts(mlir::Value value) {
  if (!value.hasNUses(2)) return false;
  const mlir::Operation* first = ReductionOfSlice(*value.user_begin());
  const mlir::Operation* second = ReductionOfSlice(*std::next(value.user_begin()));
  if (first == nullptr || second == nullptr || first == second) return false;
  const Primitive a = Describe(mlir::cast<PrimitiveOp>(*value.user_begin()));
  const Primitive b = Describe(mlir::cast<PrimitiveOp>(*std::next(value.user_begin())));
  const auto ends_before = [](const Primitive& left, const Primitive& right, int64_t axis) {
    return left.strides[axis] == 1 && right.strides[axis] == 1 &&
           left.offsets[axis] + left.type.shape[axis] <= right.offsets[axis];
  };
  return llvm::any_of(Sequence(a.type.rank()), [&](int64_t axis) {
    return ends_before(a, b, axis) || ends_before(b, a, axis);
  });
}

// An epilogue is free in its dot, and a pad that computes nothing may never have to run.
bool IsOnlyPadded(mlir::Value value) {
  while (value.hasOneUse() && mlir::isa<ReshapeOp>(*value.user_begin()))
    value = value.user_begin()->getResult(0);
  return value.hasOneUse() && mlir::isa<PadOp>(*value.user_begin());
}

bool ShowsWindows(mlir::Value value) {
  for (; FamilyOf(value) == Family::kView; value = value.getDefiningOp()->getOperand(0)) {
    if (OpcodeOf(value) == Opcode::kAffineView) return true;
  }
  return false;
}

// Whether a transpose moves the last axis of something that a sum over windows reads many times.
bool IsTransposedForWindows(PrimitiveOp op) {
  if (op.getOpcode() != Opcode::kTranspose ||
      Describe(op).axes.back() == TypeOf(op->getResult(0)).rank() - 1)
    return false;
  mlir::Operation* user = op;
  do {
    if (!user->hasOneUse()) return false;
    user = *user->user_begin();
  } while (mlir::isa<PrimitiveOp>(user) && IsView(mlir::cast<PrimitiveOp>(user)));
  return mlir::isa<MulOp>(user) && llvm::any_of(user->getOperands(), ShowsWindows);
}

class RootFinder {
 public:
  explicit RootFinder(const FusePassOptions& options) : options_(options) {}

  std::vector<Root> Find(mlir::Block& body) {
    for (PrimitiveOp op : body.getOps<PrimitiveOp>()) {
      if (keen::FamilyOf(op.getOpcode()) == Family::kScatter)
        scattered_.insert(Viewed(op->getOperand(0)));
    }
    std::vector<Root> roots;
    for (PrimitiveOp op : body.getOps<PrimitiveOp>()) {
      const mlir::Value value = op->getResult(0);
      Size& size = sizes_[value] = SizeOf(op);
      if (!MustStore(op) && size.computing_ops < options_.max_ops / 2 &&
          size.view_depth < kMaxViewDepth)
        continue;
      Root& root = roots.emplace_back(Root{.op = op,
                                           .computing_ops = size.computing_ops,
                                           .is_alone = IsLookup(op) || IsForLibrary(op)});
      Collect(op, Read{}, root);
      stored_.insert(value);
      size = {.is_epilogue = size.is_epilogue};
    }
    return roots;
  }

 private:
  // Of what is computed inside a value that is not stored.
  struct Size {
    int computing_ops = 0;
    int view_depth = 0;
    bool is_epilogue = false;  // It is elementwise on a stored dot.
  };

  Size SizeOf(PrimitiveOp op) const {
    const bool is_free = IsFree(op);
    const bool keeps_order = keen::FamilyOf(op.getOpcode()) == Family::kElementwise ||
                             op.getOpcode() == Opcode::kReshape;
    Size size{is_free ? 0 : 1, is_free ? 1 : 0, op.getOpcode() == Opcode::kDot};
    for (const mlir::Value operand : op->getOperands()) {
      const Size inner = sizes_.lookup(operand);
      size.computing_ops += inner.computing_ops;
      if (is_free) size.view_depth += inner.view_depth;
      size.is_epilogue |= keeps_order && inner.is_epilogue;
    }
    return size;
  }

  bool IsStored(mlir::Value value) const {
    return IsArgumentOrDenseConstant(value) || stored_.contains(value);
  }

  bool IsLookup(PrimitiveOp op) const {
    if (op.getOpcode() != Opcode::kGather) return false;
    const mlir::Value table = Viewed(op->getOperand(0));
    return scattered_.contains(table) &&
           TypeOf(op->getResult(0)).element_count() < TypeOf(table).element_count();
  }

  // A convolution's patches are no matrix.
  bool IsForLibrary(PrimitiveOp op) const {
    if (!options_.isolates_large_dots || op.getOpcode() != Opcode::kDot) return false;
    const TensorType lhs = TypeOf(op->getOperand(0));
    const TensorType result = TypeOf(op->getResult(0));
    const auto is_matrix = [&](mlir::OpOperand& use) {
      const auto view = ResolveDotOperand(use, [&](mlir::Value value) { return IsStored(value); });
      return view && llvm::all_of(view->axes,
                                  [](const StridedView::Axis& axis) { return axis.size() <= 1; });
    };
    return IsFloat(result.dtype) && lhs.dtype == result.dtype &&
           static_cast<double>(result.element_count()) * lhs.shape.back() >= kLargeDotWork &&
           llvm::all_of(op->getOpOperands(), is_matrix);
  }

  bool MustStore(PrimitiveOp op) const {
    const Opcode opcode = op.getOpcode();
    const mlir::Value value = op->getResult(0);
    if (llvm::any_of(value.getUses(), [&](mlir::OpOperand& use) { return NeedsMemory(use); }))
      return true;
    if (IsFree(op)) return options_.copies_transposed && IsTransposedForWindows(op);
    const bool is_per_element =
        keen::FamilyOf(opcode) == Family::kElementwise || opcode == Opcode::kGather;
    return !is_per_element || IsLookup(op) || !IsReadOnce(value) ||
           (sizes_.lookup(value).is_epilogue && IsOnlyPadded(value));
  }

  bool NeedsMemory(mlir::OpOperand& use) const {
    auto user = mlir::dyn_cast<PrimitiveOp>(use.getOwner());
    if (!user) return true;
    if (IsUpdate(user.getOpcode())) return use.getOperandNumber() == 0;
    if (user.getOpcode() != Opcode::kDot) return false;
    const std::optional<StridedView> view =
        ResolveDotOperand(use, [&](mlir::Value value) { return IsStored(value); });
    return !view || (options_.copies_transposed && IsWorthTransposing(use, *view));
  }

  // Whether computing the value where it is read does no more work than storing it.
  static bool IsReadOnce(mlir::Value value) {
    // A kernel computes a scalar once, before its loops.
    const bool is_scalar = TypeOf(value).element_count() == 1;
    while (value.hasOneUse()) {
      mlir::OpOperand& use = *value.use_begin();
      auto user = mlir::dyn_cast<PrimitiveOp>(use.getOwner());
      if (!user) return true;
      if (ReadsAtRandom(use)) return false;
      if (!IsView(user)) return true;
      if (user.getOpcode() == Opcode::kBroadcast && !is_scalar) return false;
      value = user->getResult(0);
    }
    return IsReducedInTwoParts(value);
  }

  // `read` says how the root reads the result of `op`.
  void Collect(PrimitiveOp op, const Read& read, Root& root) const {
    root.ops.push_back(op);
    for (mlir::OpOperand& use : op->getOpOperands()) {
      Read inner = ReadOf(use, read);
      if (IsStored(use.get())) {
        inner.source = use.get();
        root.reads.push_back(std::move(inner));
      } else {
        Collect(use.get().getDefiningOp<PrimitiveOp>(), inner, root);
      }
    }
  }

  static Read ReadOf(mlir::OpOperand& use, const Read& of_result) {
    auto op = mlir::cast<PrimitiveOp>(use.getOwner());
    const Opcode opcode = op.getOpcode();
    if (opcode == Opcode::kBroadcast && of_result.kind == Read::kSameIndex) {
      return {nullptr, Read::kOwnRow,
              RowLayout::OfBroadcast(TypeOf(use.get()).shape, TypeOf(op->getResult(0)).shape)};
    }
    const bool moves = opcode == Opcode::kPad ||
                       (keen::FamilyOf(opcode) == Family::kView && opcode != Opcode::kReshape);
    return moves || ReadsAtRandom(use) ? Read{nullptr, Read::kAnyIndex} : of_result;
  }

  const FusePassOptions options_;
  llvm::DenseSet<mlir::Value> scattered_;
  llvm::DenseSet<mlir::Value> stored_;
  llvm::DenseMap<mlir::Value, Size> sizes_;
};

}  // namespace

std::vector<Root> FindRoots(mlir::Block& body, const FusePassOptions& options) {
  return RootFinder(options).Find(body);
}

}  // namespace keen::ir
