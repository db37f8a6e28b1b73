#include "lib/compiler/kernel/lower_fusion.h"

#include "dialects/keen/transforms/index_analysis.h"
#include "dialects/keen/transforms/strided_view.h"
#include "lib/compiler/kernel/kernel_builder.h"
#include "lib/ir/affine_map.h"
#include "lib/ir/verifier.h"
#include "lib/support/status.h"

namespace keen::compiler {
namespace {

using ir::PrimitiveOp;
using ir::RowLayout;
using ir::TypeOf;

std::optional<ir::StridedView> ViewOfInput(mlir::OpOperand& use) {
  return ir::ResolveDotOperand(use, llvm::IsaPred<mlir::BlockArgument>);
}

bool IsSequential(std::optional<Family> family) {
  return family == Family::kScatter || family == Family::kScan;
}

// The value whose elements a result's loops count: of an update, only the new ones are written.
mlir::Value StoredPart(mlir::Value result) {
  auto op = result.getDefiningOp<PrimitiveOp>();
  return op && IsUpdate(op.getOpcode()) ? op->getOperands().back() : result;
}

// The axes of the reduction, dot, scan or scatter, if the fusion has one.
std::vector<Axis> IterationSpace(ir::FusionOp fusion) {
  std::vector<Axis> axes;
  for (PrimitiveOp op : fusion.getBody()->getOps<PrimitiveOp>()) {
    if (op.getOpcode() == Opcode::kDot) {
      const Dims lhs = TypeOf(op->getOperand(0)).shape;
      const int64_t batches = ElementCount(DimSpan(lhs).first(lhs.size() - 2));
      const std::optional<ir::StridedView> view = ViewOfInput(op->getOpOperand(0));
      const int64_t steps =
          view && !view->axes.back().empty() ? view->axes.back().back().extent : 1;
      return {{{batches}},
              {{lhs[lhs.size() - 2]}, false, false},
              {{TypeOf(op->getResult(0)).shape.back()}, false, false},
              {{lhs.back() / steps, steps}, true, false}};
    }
    if (IsSequential(FamilyOf(op.getOpcode()))) {
      const Dims shape = TypeOf(op->getOperands().back()).shape;
      const int64_t axis = ir::Describe(op).axes[0];
      return {{{ElementCount(DimSpan(shape).first(axis))}},
              {{shape[axis]}, true},
              {{ElementCount(DimSpan(shape).subspan(axis + 1))}}};
    }
    if (FamilyOf(op.getOpcode()) != Family::kReduction || !axes.empty()) continue;
    for (const RowLayout::Run& run :
         RowLayout::Of(TypeOf(op->getOperand(0)).shape, ir::Describe(op).axes).runs) {
      axes.push_back({{run.size}, run.is_reduced});
    }
  }
  if (axes.empty()) axes.push_back({{TypeOf(StoredPart(fusion.getYielded()[0])).element_count()}});
  return axes;
}

class Lowering {
 public:
  Lowering(KernelBuilder& builder, const std::vector<Axis>& axes, bool has_dot)
      : builder_(builder) {
    Dims parallel_axes;
    for (size_t axis = 0; axis < axes.size(); ++axis) {
      if (!axes[axis].is_reduced) parallel_axes.push_back(axis);
    }
    row_ = builder.PointIn(parallel_axes);
    element_ = has_dot ? row_ : builder.PointIn(Sequence(axes.size()));
  }

  void LowerResult(mlir::Value result, int position) {
    if (ir::FamilyOf(result) == Family::kScatter)
      return LowerScatter(result.getDefiningOp<PrimitiveOp>());
    if (ir::FamilyOf(result) == Family::kScan)
      return LowerScan(result.getDefiningOp<PrimitiveOp>());
    const mlir::Value stored = StoredPart(result);
    const TensorType type = TypeOf(stored);
    Position point = type.element_count() == ElementCount(element_.shape) ? element_ : row_;
    const NodeId value = Lower(stored, point);
    if (auto update = result.getDefiningOp<ir::UpdateSliceOp>()) {
      point = builder_.Reshaped(point, type.shape);
      point.shape = TypeOf(result).shape;
      for (const auto [coordinate, offset] : llvm::zip(point.coordinates, update.getOffsets()))
        coordinate.offset += offset;
    }
    builder_.AddStore(
        {value, builder_.ArgumentFor(/*is_result=*/true, position), builder_.Flatten(point)});
  }

 private:
  // The loops always count up, so a backward scan mirrors its position.
  void LowerScan(PrimitiveOp op) {
    const Primitive scan = ir::Describe(op);
    Position point = element_;
    if (scan.reverse) {
      point.coordinates[1] = builder_.Zero();
      point.coordinates[1].offset = point.shape[1] - 1;
      point.coordinates[1].AddScaled(element_.coordinates[1], -1);
    }
    Node node{.kind = Node::kPrimitive,
              .dtype = scan.type.dtype,
              .opcode = scan.opcode,
              .is_exclusive = scan.exclusive};
    for (const mlir::Value operand : op->getOperands())
      node.operands.push_back(Lower(operand, point));
    builder_.AddStore({builder_.Add(std::move(node)), builder_.ArgumentFor(/*is_result=*/true, 0),
                       builder_.Flatten(point)});
  }

  // An update that is out of range stores back what the nearest element holds, so nothing branches.
  void LowerScatter(PrimitiveOp op) {
    const Primitive scatter = ir::Describe(op);
    const DType dtype = scatter.type.dtype;
    const int64_t size = scatter.type.shape[scatter.axes[0]];
    const NodeId index = builder_.Convert(Lower(op->getOperand(1), element_), DType::kI64);
    Position target = element_;
    target.shape[1] = size;
    target.coordinates[1] = builder_.Clamped(index, size - 1);
    const int result = builder_.ArgumentFor(/*is_result=*/true, 0);
    const Index place = builder_.Flatten(target);
    const NodeId old =
        builder_.Add({.kind = Node::kLoad, .dtype = dtype, .argument = result, .index = place});

    NodeId updated = Lower(op->getOperand(2), element_);
    if (scatter.opcode != Opcode::kScatter) {
      const DType wide = IsHalf(dtype) ? DType::kF32 : dtype;
      updated = builder_.Compute(CombinerOf(scatter.opcode), wide,
                                 {builder_.Convert(old, wide), builder_.Convert(updated, wide)});
    }
    builder_.AddStore(
        {builder_.Compute(Opcode::kSelect, dtype,
                          {IsInRange(index, size), builder_.Convert(updated, dtype), old}),
         result, place});
  }

  NodeId Lower(mlir::Value value, const Position& position) {
    Index flat = builder_.Flatten(position);
    if (mlir::isa<mlir::BlockArgument>(value)) return Load(value, std::move(flat));
    const std::pair key(value.getAsOpaquePointer(), flat.ToString());
    if (const auto found = lowered_.find(key); found != lowered_.end()) return found->second;
    const NodeId node = LowerOp(value.getDefiningOp<PrimitiveOp>(), position);
    return lowered_[key] = node;
  }

  NodeId Load(mlir::Value input, Index index) {
    const int position = static_cast<int>(mlir::cast<mlir::BlockArgument>(input).getArgNumber());
    return builder_.Add({.kind = Node::kLoad,
                         .dtype = TypeOf(input).dtype,
                         .argument = builder_.ArgumentFor(/*is_result=*/false, position),
                         .index = std::move(index)});
  }

  NodeId LowerOp(PrimitiveOp op, const Position& position) {
    const Primitive primitive = ir::Describe(op);
    const DType dtype = primitive.type.dtype;
    const auto compute = [&](auto lower_operand) {
      absl::InlinedVector<NodeId, 3> operands;
      for (mlir::OpOperand& use : op->getOpOperands()) operands.push_back(lower_operand(use));
      return builder_.Compute(primitive.opcode, dtype, std::move(operands));
    };
    switch (FamilyOf(primitive.opcode)) {
      case Family::kElementwise:
        return compute([&](mlir::OpOperand& use) { return Lower(use.get(), position); });
      // Fusion has made sure that these two are only ever read at the current point.
      case Family::kReduction:
        return compute([&](mlir::OpOperand& use) { return Lower(use.get(), element_); });
      case Family::kContraction:
        return compute([&](mlir::OpOperand& use) { return LoadDotOperand(use); });
      case Family::kSource:
        if (primitive.opcode == Opcode::kIota) {
          const Index coordinate =
              builder_.Reshaped(position, primitive.type.shape).coordinates[primitive.axes[0]];
          return builder_.Compute(Opcode::kConvert, dtype, {builder_.IndexValue(coordinate)});
        }
        return builder_.Add({.kind = Node::kPrimitive, .dtype = dtype, .bits = primitive.bits});
      default:
        if (primitive.opcode == Opcode::kPad) return LowerPad(op, primitive, position);
        return Lower(op->getOperand(0), SourcePosition(op, primitive, position));
    }
  }

  // Outside the operand, the nearest element is loaded and then not used.
  NodeId LowerPad(PrimitiveOp op, const Primitive& pad, const Position& position) {
    // The unpadded axes at the end stay one, so that their loop is never split.
    Position source{TypeOf(op->getOperand(0)).shape};
    Dims padded = pad.type.shape;
    while (padded.size() > 1 &&
           std::equal(padded.end() - 2, padded.end(), source.shape.end() - 2)) {
      for (Dims* shape : {&padded, &source.shape}) {
        shape->end()[-2] *= shape->back();
        shape->pop_back();
      }
    }
    source.coordinates = builder_.Reshaped(position, padded).coordinates;
    NodeId is_inside = builder_.Add({.kind = Node::kPrimitive, .dtype = DType::kBool, .bits = 1});
    for (size_t axis = 0; axis < padded.size(); ++axis) {
      const int64_t size = source.shape[axis];
      if (size == padded[axis]) continue;
      source.coordinates[axis].offset -= pad.offsets[axis];
      const NodeId coordinate = builder_.IndexValue(source.coordinates[axis]);
      is_inside =
          builder_.Compute(Opcode::kAnd, DType::kBool, {is_inside, IsInRange(coordinate, size)});
      source.coordinates[axis] = builder_.Clamped(coordinate, size - 1);
    }
    return builder_.Compute(
        Opcode::kSelect, pad.type.dtype,
        {is_inside, Lower(op->getOperand(0), source), Lower(op->getOperand(1), {})});
  }

  NodeId IsInRange(NodeId index, int64_t size) {
    return builder_.Compute(Opcode::kLt, DType::kBool,
                            {builder_.Convert(index, DType::kU64),
                             builder_.Convert(builder_.Constant(size), DType::kU64)});
  }

  NodeId LoadDotOperand(mlir::OpOperand& use) {
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): CheckOps has looked.
    const ir::StridedView view = *ViewOfInput(use);
    Dims extents;
    Dims strides;
    for (const ir::StridedView::Axis& axis : view.axes) {
      for (const auto [extent, stride] : axis) {
        extents.push_back(extent);
        strides.push_back(stride);
      }
    }
    // The space's axes are the batches, the rows, the columns and the depth.
    const Position point =
        builder_.PointIn(use.getOperandNumber() == 0 ? Dims{0, 1, 3} : Dims{0, 3, 2});
    Index index = builder_.Zero();
    index.offset = view.offset;
    for (const auto [coordinate, stride] :
         llvm::zip(builder_.Reshaped(point, extents).coordinates, strides)) {
      index.AddScaled(coordinate, stride);
    }
    return Load(view.source, std::move(index));
  }

  // Which element of its first operand a view or gather reads.
  Position SourcePosition(PrimitiveOp op, const Primitive& primitive, const Position& position) {
    const Dims from = TypeOf(op->getOperand(0)).shape;
    if (primitive.opcode == Opcode::kReshape) return position;
    if (primitive.opcode == Opcode::kBroadcast)
      return BroadcastSource(RowLayout::OfBroadcast(from, primitive.type.shape), position);

    const Position result = builder_.Reshaped(position, primitive.type.shape);
    Position source{from, result.coordinates};
    if (primitive.opcode == Opcode::kGather) {
      const int64_t axis = primitive.axes[0];
      source.coordinates[axis] =
          builder_.Clamped(Lower(op->getOperand(1), position), from[axis] - 1);
      return source;
    }
    const AffineMap map = AffineMap::Of(primitive, from);
    source.coordinates.assign(from.size(), builder_.Zero());
    for (size_t axis = 0; axis < from.size(); ++axis) {
      Index& coordinate = source.coordinates[axis];
      coordinate.offset = map.offsets[axis];
      for (size_t i = 0; i < result.shape.size(); ++i) {
        if (map.Step(i, axis) != 0) coordinate.AddScaled(result.coordinates[i], map.Step(i, axis));
      }
      if (primitive.opcode != Opcode::kDynamicSlice) continue;
      Position start{{static_cast<int64_t>(from.size())}, {builder_.Zero()}};
      start.coordinates[0].offset = axis;
      coordinate.AddScaled(
          builder_.Clamped(Lower(op->getOperand(1), start), from[axis] - result.shape[axis]), 1);
    }
    return source;
  }

  Position BroadcastSource(const RowLayout& layout, const Position& position) {
    Dims sizes;
    for (const RowLayout::Run& run : layout.runs) sizes.push_back(run.size);
    Position source;
    for (const auto [run, coordinate] :
         llvm::zip(layout.runs, builder_.Reshaped(position, sizes).coordinates)) {
      if (run.is_reduced) continue;
      source.shape.push_back(run.size);
      source.coordinates.push_back(coordinate);
    }
    return source;
  }

  KernelBuilder& builder_;
  Position row_;      // where results of the reductions or the dot are
  Position element_;  // where operands of the reductions are
  absl::flat_hash_map<std::pair<void*, std::string>, NodeId> lowered_;
};

// Refuses what hand-written IR may hold and keen-fuse never makes.
absl::Status CheckOps(ir::FusionOp fusion, const std::vector<Axis>& axes) {
  Dims all;
  Dims parallel;
  for (const Axis& axis : axes) {
    all.push_back(ElementCount(axis.extents));
    if (!axis.is_reduced) parallel.push_back(axis.extents[0]);
  }
  const bool has_dot = !axes.back().may_split;
  const bool is_sequential = IsSequential(ir::FamilyOf(fusion.getYielded()[0]));
  const auto fits = [&](mlir::Value value) {
    const int64_t count = TypeOf(value).element_count();
    return count == ElementCount(parallel) || (!has_dot && count == ElementCount(all));
  };
  bool is_valid = llvm::all_of(fusion.getYielded(),
                               [&](mlir::Value result) { return fits(StoredPart(result)); });
  int dots = 0;
  for (PrimitiveOp op : fusion.getBody()->getOps<PrimitiveOp>()) {
    const Opcode opcode = op.getOpcode();
    const Family family = FamilyOf(opcode);
    const mlir::Value result = op->getResult(0);
    if (opcode == Opcode::kDot)
      is_valid &= !is_sequential && ++dots == 1 && ViewOfInput(op->getOpOperand(0)) &&
                  ViewOfInput(op->getOpOperand(1));
    if (family == Family::kReduction)
      is_valid &= !has_dot && !is_sequential &&
                  TypeOf(op->getOperand(0)).element_count() == ElementCount(all);
    if (family == Family::kScan)
      is_valid &=
          fusion.getNumResults() == 1 && result.hasOneUse() && fusion.getYielded()[0] == result;
    if (IsUpdate(opcode))
      is_valid &=
          fusion.getUpdatedInput() && result.hasOneUse() && fusion.getYielded()[0] == result;
    is_valid &= opcode != Opcode::kConcatenate && family != Family::kCollective;
    is_valid &= llvm::all_of(
        op->getOperands(), [](mlir::Value operand) { return TypeOf(operand).element_count() > 0; });
    is_valid &=
        !IsArithmetic(opcode) || opcode == Opcode::kDot || !IsHalf(TypeOf(op->getOperand(0)).dtype);
  }
  if (ElementCount(all) >= kFirstParameter) return InvalidArgument("has too many elements");
  if (is_valid && ElementCount(all) > 0) return absl::OkStatus();
  return InvalidArgument("is not a fusion that keen-prepare and keen-fuse make");
}

}  // namespace

absl::StatusOr<Kernel> LowerFusion(ir::FusionOp fusion) {
  if (fusion.getNumResults() == 0) return InvalidArgument("has no results");
  std::vector<Axis> axes = IterationSpace(fusion);
  KEEN_RETURN_IF_ERROR(CheckOps(fusion, axes));
  while (true) {
    KernelBuilder builder(axes);
    Lowering lowering(builder, axes, /*has_dot=*/!axes.back().may_split);
    for (const auto [position, result] : llvm::enumerate(fusion.getYielded()))
      lowering.LowerResult(result, position);
    const std::optional<std::vector<Axis>>& finer_axes = builder.finer_axes();
    if (!finer_axes) return std::move(builder).Finish();
    axes = *finer_axes;
  }
}

}  // namespace keen::compiler
