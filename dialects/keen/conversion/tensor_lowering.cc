#include "dialects/keen/conversion/tensor_lowering.h"

#include "dialects/keen/conversion/scalar_lowering.h"
#include "lib/ir/affine_map.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace keen::ir {
namespace {

namespace arith = mlir::arith;
namespace linalg = mlir::linalg;
namespace scf = mlir::scf;
namespace tensor = mlir::tensor;
using mlir::Location;
using mlir::OpBuilder;
using mlir::Value;
using mlir::ValueRange;
using Values = llvm::SmallVector<Value>;
using Indices = llvm::SmallVector<mlir::OpFoldResult>;

llvm::ArrayRef<int64_t> AsArray(const Dims& dims) { return {dims.data(), dims.size()}; }

class TensorLowering {
 public:
  TensorLowering(OpBuilder& builder, PrimitiveOp op, ValueRange operands)
      : builder_(op.getLoc(), builder),
        scalars_(builder_),
        op_(Describe(op)),
        type_(op_.type),
        operands_(operands),
        from_(llvm::map_to_vector<3>(op->getOperands(), TypeOf)) {}

  Value Lower() {
    switch (keen::FamilyOf(op_.opcode)) {
      case Family::kElementwise:
        return Map(type_, operands_, [&](ValueRange elements) {
          return scalars_.Apply(op_.opcode, from_.back().dtype, type_.dtype, elements);
        });
      case Family::kSource:
        return Source();
      case Family::kView:
        return View();
      case Family::kMovement:
        return Movement();
      case Family::kScatter:
        return Scatter();
      case Family::kScan:
        return Scan();
      case Family::kReduction:
        return Reduction();
      default:
        return Dot();
    }
  }

 private:
  // Calls `body` with the builder inside the region that `inner` is in.
  template <typename Body>
  auto Inside(OpBuilder& inner, Body body) {
    const OpBuilder::InsertionGuard guard(builder_);
    builder_.restoreInsertionPoint(inner.saveInsertionPoint());
    return body();
  }

  mlir::RankedTensorType Signless(const TensorType& type) {
    return mlir::RankedTensorType::get(AsArray(type.shape),
                                       SignlessType(type.dtype, builder_.getContext()));
  }
  Value Empty(const TensorType& type) {
    return tensor::EmptyOp::create(builder_, Signless(type), ValueRange());
  }
  Value Fill(const TensorType& type, uint64_t bits) {
    const Value element = scalars_.FromBits(type.dtype, bits);
    return linalg::FillOp::create(builder_, element, Empty(type)).getResult(0);
  }
  Value Index(int64_t number) { return arith::ConstantIndexOp::create(builder_, number); }
  Indices Static(const Dims& dims) {
    return mlir::getAsIndexOpFoldResult(builder_.getContext(), AsArray(dims));
  }
  Indices Ones() { return Static(Dims(type_.rank(), 1)); }
  Value ToIndex(Value integer) {
    return arith::IndexCastOp::create(builder_, builder_.getIndexType(), integer);
  }
  Value Clamp(Value index, int64_t last) {
    const Value positive = arith::MaxSIOp::create(builder_, index, Index(0));
    return arith::MinSIOp::create(builder_, positive, Index(last));
  }
  // Inside Map.
  Values Position() {
    return llvm::map_to_vector(Sequence(type_.rank()), [&](int64_t axis) -> Value {
      return linalg::IndexOp::create(builder_, axis);
    });
  }

  // A linalg.generic over the elements of `type`. `input_map` is the identity by default.
  Value Map(const TensorType& type, ValueRange inputs,
            llvm::function_ref<Value(ValueRange)> element, mlir::AffineMap input_map = {}) {
    const mlir::AffineMap identity = builder_.getMultiDimIdentityMap(type.rank());
    llvm::SmallVector<mlir::AffineMap> maps(inputs.size(), input_map ? input_map : identity);
    maps.push_back(identity);
    const llvm::SmallVector<mlir::utils::IteratorType> iterators(
        type.rank(), mlir::utils::IteratorType::parallel);
    const auto body = [&](OpBuilder& inner, Location, ValueRange arguments) {
      Inside(inner, [&] { linalg::YieldOp::create(builder_, element(arguments.drop_back())); });
    };
    return linalg::GenericOp::create(builder_, Signless(type), inputs, Empty(type), maps, iterators,
                                     body)
        .getResult(0);
  }

  Value Convert(Value x, const TensorType& from, DType to) {
    if (from.dtype == to) return x;
    return Map({to, from.shape}, x,
               [&](ValueRange elements) { return scalars_.Convert(elements[0], from.dtype, to); });
  }

  Value Reshape(Value x, const TensorType& to) {
    const auto from = mlir::cast<mlir::RankedTensorType>(x.getType());
    if (from == Signless(to)) return x;
    const auto all_axes = [](int64_t rank) -> llvm::SmallVector<mlir::ReassociationIndices> {
      return {llvm::to_vector<2>(llvm::seq(rank))};
    };
    const llvm::ArrayRef<mlir::ReassociationIndices> none;
    if (to.rank() == 0) return tensor::CollapseShapeOp::create(builder_, Signless(to), x, none);
    if (from.getRank() == 0) return tensor::ExpandShapeOp::create(builder_, Signless(to), x, none);
    if (from.getRank() > 1)
      x = tensor::CollapseShapeOp::create(builder_, x, all_axes(from.getRank()));
    if (to.rank() > 1)
      x = tensor::ExpandShapeOp::create(builder_, Signless(to), x, all_axes(to.rank()));
    return x;
  }

  Value Source() {
    if (op_.opcode == Opcode::kEmpty) return Empty(type_);
    if (op_.opcode == Opcode::kConstant) return Fill(type_, op_.bits);
    return Map(type_, {}, [&](ValueRange) -> Value {
      return arith::IndexCastOp::create(builder_, Signless(type_).getElementType(),
                                        linalg::IndexOp::create(builder_, op_.axes[0]));
    });
  }

  Value Broadcast() {
    llvm::SmallVector<mlir::AffineExpr> coordinates;
    int axis = type_.rank() - from_[0].rank();
    for (const int64_t size : from_[0].shape) {
      coordinates.push_back(size == type_.shape[axis] ? builder_.getAffineDimExpr(axis)
                                                      : builder_.getAffineConstantExpr(0));
      ++axis;
    }
    return Map(
        type_, operands_, [](ValueRange elements) { return elements[0]; },
        mlir::AffineMap::get(type_.rank(), 0, coordinates, builder_.getContext()));
  }

  Value DynamicSlice() {
    Indices offsets;
    for (int axis = 0; axis < type_.rank(); ++axis) {
      const Value start = ToIndex(tensor::ExtractOp::create(builder_, operands_[1], Index(axis)));
      offsets.push_back(Clamp(start, from_[0].shape[axis] - type_.shape[axis]));
    }
    return tensor::ExtractSliceOp::create(builder_, operands_[0], offsets, Static(type_.shape),
                                          Ones());
  }

  // tensor.extract_slice can neither repeat elements nor go backwards.
  Value ComputedView() {
    const AffineMap map = AffineMap::Of(op_, from_[0].shape);
    return Map(type_, {}, [&](ValueRange) -> Value {
      const Values position = Position();
      Values source;
      for (const auto [source_axis, offset] : llvm::enumerate(map.offsets)) {
        Value coordinate = Index(offset);
        for (const auto [axis, index] : llvm::enumerate(position)) {
          if (const int64_t step = map.Step(axis, source_axis); step != 0) {
            const Value term = builder_.createOrFold<arith::MulIOp>(index, Index(step));
            coordinate = builder_.createOrFold<arith::AddIOp>(term, coordinate);
          }
        }
        source.push_back(coordinate);
      }
      return tensor::ExtractOp::create(builder_, operands_[0], source);
    });
  }

  Value View() {
    switch (op_.opcode) {
      case Opcode::kBroadcast:
        return Broadcast();
      case Opcode::kReshape:
        return Reshape(operands_[0], type_);
      case Opcode::kTranspose:
        return linalg::TransposeOp::create(builder_, operands_[0], Empty(type_), AsArray(op_.axes))
            ->getResult(0);
      case Opcode::kDynamicSlice:
        return DynamicSlice();
      default:
        if (op_.opcode != Opcode::kSlice ||
            llvm::any_of(op_.strides, [](int64_t s) { return s <= 0; }))
          return ComputedView();
        return tensor::ExtractSliceOp::create(builder_, operands_[0], Static(op_.offsets),
                                              Static(type_.shape), Static(op_.strides));
    }
  }

  Value Pad() {
    Dims after = type_.shape;
    for (int axis = 0; axis < type_.rank(); ++axis)
      after[axis] -= op_.offsets[axis] + from_[0].shape[axis];
    const Value fill = tensor::ExtractOp::create(builder_, operands_[1], ValueRange());
    return tensor::PadOp::create(builder_, Signless(type_), operands_[0], Static(op_.offsets),
                                 Static(after), fill);
  }

  Value Movement() {
    switch (op_.opcode) {
      case Opcode::kGather:
        return Map(type_, operands_[1], [&](ValueRange index) -> Value {
          Values source = Position();
          source[op_.axes[0]] = Clamp(ToIndex(index[0]), from_[0].shape[op_.axes[0]] - 1);
          return tensor::ExtractOp::create(builder_, operands_[0], source);
        });
      case Opcode::kUpdateSlice:
        return tensor::InsertSliceOp::create(builder_, operands_[1], operands_[0],
                                             Static(op_.offsets), Static(from_[1].shape), Ones());
      case Opcode::kPad:
        return Pad();
      default:
        return tensor::ConcatOp::create(builder_, op_.axes[0], operands_);
    }
  }

  // An update that is out of range writes back the nearest element as it is.
  Value ScatterOne(Value base, ValueRange position) {
    const int64_t axis = op_.axes[0];
    const Value index = ToIndex(tensor::ExtractOp::create(builder_, operands_[1], position));
    Values target(position);
    target[axis] = Clamp(index, type_.shape[axis] - 1);
    const Value old = tensor::ExtractOp::create(builder_, base, target);
    Value update = tensor::ExtractOp::create(builder_, operands_[2], position);
    if (op_.opcode != Opcode::kScatter)
      update = scalars_.Apply(CombinerOf(op_.opcode), type_.dtype, type_.dtype, {old, update});
    const Value is_inside =
        arith::CmpIOp::create(builder_, arith::CmpIPredicate::eq, index, target[axis]);
    return tensor::InsertOp::create(
        builder_, arith::SelectOp::create(builder_, is_inside, update, old), base, target);
  }

  // Scatters and scans are loops, since a linalg op's iterations have no order.
  Value Scatter() {
    const Values zeros(type_.rank(), Index(0));
    const Values ones(type_.rank(), Index(1));
    const Values sizes =
        llvm::map_to_vector(from_[2].shape, [&](int64_t size) { return Index(size); });
    const auto body = [&](OpBuilder& inner, Location, ValueRange position, ValueRange base) {
      return Inside(inner, [&] { return scf::ValueVector{ScatterOne(base[0], position)}; });
    };
    return scf::buildLoopNest(builder_, builder_.getLoc(), zeros, sizes, ones, operands_[0], body)
        .results[0];
  }

  Value Scan() {
    const int64_t axis = op_.axes[0];
    const TensorType all{ArithmeticType(type_.dtype), type_.shape};
    TensorType row = all;
    row.shape[axis] = 1;
    const Values inputs =
        llvm::map_to_vector(operands_, [&](Value x) { return Convert(x, type_, all.dtype); });
    // The loop carries the results and the totals.
    const auto step = [&](Value count, ValueRange carried) {
      Indices offsets = Static(Dims(all.rank(), 0));
      if (op_.reverse) count = arith::SubIOp::create(builder_, Index(all.shape[axis] - 1), count);
      offsets[axis] = count;
      Values rows = {carried[1]};
      for (const Value input : inputs)
        rows.push_back(
            tensor::ExtractSliceOp::create(builder_, input, offsets, Static(row.shape), Ones()));
      const Value totals = Map(row, rows, [&](ValueRange elements) {
        return scalars_.ScanStep(op_.opcode, all.dtype, elements[0], elements.drop_front());
      });
      const Value results =
          tensor::InsertSliceOp::create(builder_, op_.exclusive ? carried[1] : totals, carried[0],
                                        offsets, Static(row.shape), Ones());
      // As an update of the old totals, they can stay in one buffer.
      const Value updated = tensor::InsertSliceOp::create(
          builder_, totals, carried[1], Static(Dims(all.rank(), 0)), Static(row.shape), Ones());
      scf::YieldOp::create(builder_, ValueRange{results, updated});
    };
    const Values initial = {Empty(all), Fill(row, IdentityBits(op_.opcode, all.dtype))};
    const Values bounds = {Index(0), Index(all.shape[axis]), Index(1)};
    auto loop =
        scf::ForOp::create(builder_, bounds[0], bounds[1], bounds[2], initial,
                           [&](OpBuilder& inner, Location, Value count, ValueRange carried) {
                             Inside(inner, [&] { step(count, carried); });
                           });
    return Convert(loop.getResult(0), all, type_.dtype);
  }

  Value Reduction() {
    const TensorType totals{ArithmeticType(type_.dtype), type_.shape};
    const Value input = Convert(operands_[0], from_[0], totals.dtype);
    const auto body = [&](OpBuilder& inner, Location, ValueRange arguments) {
      Inside(inner, [&] {
        linalg::YieldOp::create(builder_,
                                scalars_.Apply(CombinerOf(op_.opcode), totals.dtype, totals.dtype,
                                               {arguments[1], arguments[0]}));
      });
    };
    auto reduce = linalg::ReduceOp::create(builder_, input,
                                           Fill(totals, IdentityBits(op_.opcode, totals.dtype)),
                                           AsArray(op_.axes), body);
    return Convert(reduce.getResult(0), totals, type_.dtype);
  }

  Value Dot() {
    const auto with_one_batch_axis = [](const TensorType& type) {
      if (type.rank() <= 3) return type;
      const int64_t rows = type.shape.end()[-2];
      const int64_t columns = type.shape.back();
      return TensorType{type.dtype, {type.element_count() / (rows * columns), rows, columns}};
    };
    const TensorType sums{ArithmeticType(type_.dtype), type_.shape};
    const auto input = [&](int i) {
      // linalg would extend every integer by its sign.
      const DType dtype = from_[i].dtype == DType::kU8 ? type_.dtype : from_[i].dtype;
      return Reshape(Convert(operands_[i], from_[i], dtype),
                     with_one_batch_axis({dtype, from_[i].shape}));
    };
    const Values inputs = {input(0), input(1)};
    const Value zeros = Fill(with_one_batch_axis(sums), 0);
    const Value result = type_.rank() == 2
                             ? linalg::MatmulOp::create(builder_, inputs, zeros).getResult(0)
                             : linalg::BatchMatmulOp::create(builder_, inputs, zeros).getResult(0);
    return Convert(Reshape(result, sums), sums, type_.dtype);
  }

  mlir::ImplicitLocOpBuilder builder_;
  ScalarLowering scalars_;
  const Primitive op_;
  const TensorType& type_;
  const ValueRange operands_;
  const llvm::SmallVector<TensorType, 3> from_;  // the operands' types
};

}  // namespace

Value LowerToLinalg(OpBuilder& builder, PrimitiveOp op, ValueRange operands) {
  return TensorLowering(builder, op, operands).Lower();
}

}  // namespace keen::ir
