#include "lib/compiler/kernel/lower_fusion.h"

#include "dialects/keen/transforms/index_analysis.h"
#include "dialects/keen/transforms/strided_view.h"
#include "lib/compiler/kernel/kernel_builder.h"
#include "lib/ir/affine_map.h"
#include "lib/ir/verifier.h"
#include "lib/support/status.h"
#include "llvm/ADT/STLExtras.h"

namespace keen::compiler {
namespace {

using ir::RowLayout;

std::optional<Family> FamilyIn(const Program& fusion, ValueId value) {
  if (fusion.IsInput(value)) return std::nullopt;
  return FamilyOf(fusion.DefinitionOf(value).opcode);
}

// An operand of a dot as strides in an input of the fusion.
struct DotOperand {
  ValueId input;
  ir::StridedView view;
};

std::optional<DotOperand> ResolveOperand(const Program& fusion, const Instruction& dot,
                                         unsigned number) {
  absl::InlinedVector<const Instruction*, 8> views;
  ValueId value = dot.operands[number];
  for (; FamilyIn(fusion, value) == Family::kView; value = views.back()->operands[0])
    views.push_back(&fusion.DefinitionOf(value));
  if (!fusion.IsInput(value)) return std::nullopt;
  ir::StridedView view = ir::StridedView::Dense(fusion.TypeOf(value).shape);
  for (const Instruction* step : llvm::reverse(views)) {
    if (!view.Apply(*step, fusion.TypeOf(step->operands[0]).shape)) return std::nullopt;
  }
  if (!view.SuitsDot(number)) return std::nullopt;
  return DotOperand{value, std::move(view)};
}

bool IsSequential(std::optional<Family> family) {
  return family == Family::kScatter || family == Family::kScan;
}

// The value whose elements a result's loops count: of an update, only the new ones are written.
ValueId StoredPart(const Program& fusion, ValueId result) {
  const bool is_update = !fusion.IsInput(result) && IsUpdate(fusion.DefinitionOf(result).opcode);
  return is_update ? fusion.DefinitionOf(result).operands.back() : result;
}

RowLayout RowsOf(const Program& fusion, const Instruction& reduction) {
  return RowLayout::Of(fusion.TypeOf(reduction.operands[0]).shape, reduction.axes);
}

// The axes of the reduction, dot, scan or scatter, if the fusion has one.
struct Space {
  std::vector<Axis> axes;
  std::optional<RowLayout> rows;
  std::vector<DotOperand> dot_operands;  // those that a kernel can read
};

Space IterationSpace(const Program& fusion) {
  Space space;
  for (const Instruction& op : fusion.instructions) {
    if (op.opcode == Opcode::kDot) {
      for (const unsigned number : {0U, 1U}) {
        if (std::optional<DotOperand> operand = ResolveOperand(fusion, op, number))
          space.dot_operands.push_back(*std::move(operand));
      }
      const Dims& lhs = fusion.TypeOf(op.operands[0]).shape;
      int64_t steps = 1;
      if (space.dot_operands.size() == 2 && !space.dot_operands[0].view.axes.back().empty())
        steps = space.dot_operands[0].view.axes.back().back().extent;
      space.axes = {{{ElementCount(DimSpan(lhs).first(lhs.size() - 2))}},
                    {{lhs[lhs.size() - 2]}, false, false},
                    {{op.type.shape.back()}, false, false},
                    {{lhs.back() / steps, steps}, true, false}};
      return space;
    }
    if (IsSequential(FamilyOf(op.opcode))) {
      const DimSpan shape = fusion.TypeOf(op.operands.back()).shape;
      space.axes = {{{ElementCount(shape.first(op.axes[0]))}},
                    {{shape[op.axes[0]]}, true},
                    {{ElementCount(shape.subspan(op.axes[0] + 1))}}};
      return space;
    }
    if (FamilyOf(op.opcode) != Family::kReduction || space.rows) continue;
    for (const RowLayout::Run& run : space.rows.emplace(RowsOf(fusion, op)).runs)
      space.axes.push_back({{run.size}, run.is_reduced});
  }
  if (space.axes.empty())
    space.axes.push_back({{fusion.TypeOf(StoredPart(fusion, fusion.results[0])).element_count()}});
  return space;
}

class Lowering {
 public:
  Lowering(const Program& fusion, const Space& space, KernelBuilder& builder)
      : fusion_(fusion), space_(space), builder_(builder), lowered_(fusion.value_count()) {
    Dims parallel_axes;
    for (size_t axis = 0; axis < space.axes.size(); ++axis) {
      if (!space.axes[axis].is_reduced) parallel_axes.push_back(axis);
    }
    row_ = builder.PointIn(parallel_axes);
    element_ = space.dot_operands.empty() ? builder.PointIn(Sequence(space.axes.size())) : row_;
  }

  void LowerResult(ValueId result, int position) {
    if (FamilyIn(fusion_, result) == Family::kScatter)
      return LowerScatter(fusion_.DefinitionOf(result));
    if (FamilyIn(fusion_, result) == Family::kScan) return LowerScan(fusion_.DefinitionOf(result));
    const ValueId stored = StoredPart(fusion_, result);
    const TensorType& type = fusion_.TypeOf(stored);
    Position point = type.element_count() == ElementCount(element_.shape) ? element_ : row_;
    const NodeId value = Lower(stored, point);
    if (stored != result) {
      const Instruction& update = fusion_.DefinitionOf(result);
      point = builder_.Reshaped(point, type.shape);
      point.shape = update.type.shape;
      for (const auto [coordinate, offset] : llvm::zip(point.coordinates, update.offsets))
        coordinate.offset += offset;
    }
    builder_.AddStore(
        {value, builder_.ArgumentFor(/*is_result=*/true, position), builder_.Flatten(point)});
  }

  // Whether a reduction or a dot is read anywhere but at the point where the kernel has it.
  bool reads_other_rows() const { return reads_other_rows_; }

 private:
  // The loops always count up, so a backward scan mirrors its position.
  void LowerScan(const Instruction& scan) {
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
    for (const ValueId operand : scan.operands) node.operands.push_back(Lower(operand, point));
    builder_.AddStore({builder_.Add(std::move(node)), builder_.ArgumentFor(/*is_result=*/true, 0),
                       builder_.Flatten(point)});
  }

  // An update that is out of range stores back what the nearest element holds, so nothing branches.
  void LowerScatter(const Instruction& scatter) {
    const DType dtype = scatter.type.dtype;
    const int64_t size = scatter.type.shape[scatter.axes[0]];
    const NodeId index = builder_.Convert(Lower(scatter.operands[1], element_), DType::kI64);
    Position target = element_;
    target.shape[1] = size;
    target.coordinates[1] = builder_.Clamped(index, size - 1);
    const int result = builder_.ArgumentFor(/*is_result=*/true, 0);
    const Index place = builder_.Flatten(target);
    const NodeId old =
        builder_.Add({.kind = Node::kLoad, .dtype = dtype, .argument = result, .index = place});

    NodeId updated = Lower(scatter.operands[2], element_);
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

  NodeId Lower(ValueId value, const Position& position) {
    return Lower(value, position, builder_.Flatten(position));
  }

  NodeId Lower(ValueId value, const Position& position, const Index& flat) {
    if (fusion_.IsInput(value)) return Load(value, flat);
    for (const auto& [index, node] : lowered_[value]) {
      if (index == flat) return node;
    }
    const NodeId node = LowerOp(fusion_.DefinitionOf(value), position, flat);
    return lowered_[value].emplace_back(flat, node).second;
  }

  NodeId Load(ValueId input, Index index) {
    return builder_.Load(fusion_.TypeOf(input).dtype, input, std::move(index));
  }

  NodeId LowerOp(const Instruction& primitive, const Position& position, const Index& flat) {
    const DType dtype = primitive.type.dtype;
    const auto compute = [&](auto lower_operand) {
      absl::InlinedVector<NodeId, 3> operands;
      for (size_t i = 0; i < primitive.operands.size(); ++i) operands.push_back(lower_operand(i));
      return builder_.Compute(primitive.opcode, dtype, std::move(operands));
    };
    switch (FamilyOf(primitive.opcode)) {
      case Family::kElementwise:
        return compute([&](size_t i) { return Lower(primitive.operands[i], position, flat); });
      case Family::kReduction:
        reads_other_rows_ |= flat != builder_.Flatten(row_);
        return compute([&](size_t i) { return Lower(primitive.operands[i], element_); });
      case Family::kContraction:
        reads_other_rows_ |= flat != builder_.Flatten(row_);
        return compute([&](size_t i) { return LoadDotOperand(i); });
      case Family::kSource:
        if (primitive.opcode == Opcode::kIota) {
          const Index coordinate =
              builder_.Reshaped(position, primitive.type.shape).coordinates[primitive.axes[0]];
          return builder_.Compute(Opcode::kConvert, dtype, {builder_.IndexValue(coordinate)});
        }
        return builder_.Add({.kind = Node::kPrimitive, .dtype = dtype, .bits = primitive.bits});
      default:
        if (primitive.opcode == Opcode::kPad) return LowerPad(primitive, position);
        if (primitive.opcode == Opcode::kReshape)
          return Lower(primitive.operands[0], position, flat);
        return Lower(primitive.operands[0], SourcePosition(primitive, position));
    }
  }

  // Outside the operand, the nearest element is loaded and then not used.
  NodeId LowerPad(const Instruction& pad, const Position& position) {
    // The unpadded axes at the end stay one, so that their loop is never split.
    Position source{fusion_.TypeOf(pad.operands[0]).shape};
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
        {is_inside, Lower(pad.operands[0], source), Lower(pad.operands[1], {})});
  }

  NodeId IsInRange(NodeId index, int64_t size) {
    return builder_.WithSize(Opcode::kLt, builder_.Convert(index, DType::kU64), size);
  }

  NodeId LoadDotOperand(size_t number) {
    const auto& [input, view] = space_.dot_operands[number];
    Dims extents;
    Dims strides;
    for (const ir::StridedView::Axis& axis : view.axes) {
      for (const auto [extent, stride] : axis) {
        extents.push_back(extent);
        strides.push_back(stride);
      }
    }
    // The space's axes are the batches, the rows, the columns and the depth.
    const Position point = builder_.PointIn(number == 0 ? Dims{0, 1, 3} : Dims{0, 3, 2});
    Index index = builder_.Zero();
    index.offset = view.offset;
    for (const auto [coordinate, stride] :
         llvm::zip(builder_.Reshaped(point, extents).coordinates, strides)) {
      index.AddScaled(coordinate, stride);
    }
    return Load(input, std::move(index));
  }

  // Which element of its first operand a view or gather reads.
  Position SourcePosition(const Instruction& primitive, const Position& position) {
    const Dims& from = fusion_.TypeOf(primitive.operands[0]).shape;
    if (primitive.opcode == Opcode::kBroadcast)
      return BroadcastSource(RowLayout::OfBroadcast(from, primitive.type.shape), position);

    const Position result = builder_.Reshaped(position, primitive.type.shape);
    Position source{from, result.coordinates};
    if (primitive.opcode == Opcode::kGather) {
      const int64_t axis = primitive.axes[0];
      source.coordinates[axis] =
          builder_.Clamped(Lower(primitive.operands[1], position), from[axis] - 1);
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
          builder_.Clamped(Lower(primitive.operands[1], start), from[axis] - result.shape[axis]),
          1);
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

  const Program& fusion_;
  const Space& space_;
  KernelBuilder& builder_;
  Position row_;      // where results of the reductions or the dot are
  Position element_;  // where operands of the reductions are
  std::vector<absl::InlinedVector<std::pair<Index, NodeId>, 1>> lowered_;  // by value
  bool reads_other_rows_ = false;
};

absl::Status NotAFusion() {
  return InvalidArgument("is not a fusion that keen-prepare and keen-fuse make");
}

// Refuses what hand-written IR may hold, or a fusion at other sizes than it was made for.
absl::Status CheckOps(const Program& fusion, const Space& space) {
  Dims all;
  Dims parallel;
  for (const Axis& axis : space.axes) {
    all.push_back(ElementCount(axis.extents));
    if (!axis.is_reduced) parallel.push_back(axis.extents[0]);
  }
  const bool has_dot = !space.axes.back().may_split;
  const bool is_sequential = IsSequential(FamilyIn(fusion, fusion.results[0]));
  bool is_valid = llvm::all_of(fusion.results, [&](ValueId result) {
    const int64_t count = fusion.TypeOf(StoredPart(fusion, result)).element_count();
    return count == ElementCount(parallel) || (!has_dot && count == ElementCount(all));
  });
  int dots = 0;
  for (const Instruction& op : fusion.instructions) {
    const Family family = FamilyOf(op.opcode);
    if (op.opcode == Opcode::kDot)
      is_valid &= !is_sequential && ++dots == 1 && space.dot_operands.size() == 2;
    if (family == Family::kReduction)
      is_valid &= !has_dot && !is_sequential && RowsOf(fusion, op) == space.rows;
    if (family == Family::kScan || IsUpdate(op.opcode)) {
      is_valid &= &op == &fusion.instructions.back() && fusion.results.size() == 1 &&
                  fusion.results[0] == fusion.value_count() - 1;
    }
    if (IsUpdate(op.opcode)) is_valid &= fusion.IsInput(op.operands[0]);
    is_valid &= op.opcode != Opcode::kConcatenate && family != Family::kCollective;
    is_valid &= !IsArithmetic(op.opcode) || op.opcode == Opcode::kDot ||
                !IsHalf(fusion.TypeOf(op.operands[0]).dtype);
  }
  if (ElementCount(all) >= kFirstParameter) return InvalidArgument("has too many elements");
  return is_valid && ElementCount(all) > 0 ? absl::OkStatus() : NotAFusion();
}

}  // namespace

std::optional<ir::StridedView> LeftOperandOf(const Program& fusion) {
  const auto dot = std::ranges::find(fusion.instructions, Opcode::kDot, &Instruction::opcode);
  if (dot == fusion.instructions.end()) return std::nullopt;
  std::optional<DotOperand> lhs = ResolveOperand(fusion, *dot, 0);
  return lhs ? std::optional(std::move(lhs->view)) : std::nullopt;
}

std::optional<ZeroPadding> ZeroPaddingOf(const Program& fusion) {
  const auto pad = std::ranges::find(fusion.instructions, Opcode::kPad, &Instruction::opcode);
  const auto is_part = [&](const Instruction& op) {
    return &op == std::to_address(pad) || op.opcode == Opcode::kReshape ||
           (op.opcode == Opcode::kConstant && op.bits == 0);
  };
  if (pad == fusion.instructions.end() || fusion.inputs.size() != 1 || fusion.results.size() != 1 ||
      FamilyIn(fusion, pad->operands[1]) != Family::kSource ||
      !llvm::all_of(fusion.instructions, is_part))
    return std::nullopt;
  return ZeroPadding{fusion.TypeOf(pad->operands[0]).shape, pad->type.shape, pad->offsets};
}

absl::StatusOr<Kernel> LowerFusion(const Program& fusion) {
  if (fusion.results.empty()) return InvalidArgument("has no results");
  for (const Instruction& op : fusion.instructions) {
    for (const ValueId operand : op.operands) {
      if (fusion.TypeOf(operand).element_count() == 0) return NotAFusion();
    }
  }
  Space space = IterationSpace(fusion);
  KEEN_RETURN_IF_ERROR(CheckOps(fusion, space));
  while (true) {
    KernelBuilder builder(space.axes);
    Lowering lowering(fusion, space, builder);
    for (const auto [position, result] : llvm::enumerate(fusion.results))
      lowering.LowerResult(result, position);
    if (const std::optional<std::vector<Axis>>& finer_axes = builder.finer_axes()) {
      space.axes = *finer_axes;
      continue;
    }
    if (lowering.reads_other_rows()) return NotAFusion();
    return std::move(builder).Finish();
  }
}

}  // namespace keen::compiler
