#include "unittests/compiler/random_program.h"

#include <algorithm>
#include <array>

#include "lib/ir/verifier.h"
#include "unittests/compiler/both_tiers.h"

namespace keen {
namespace {

constexpr int64_t kMaxElements = 20000;
constexpr std::array<int64_t, 16> kSizes = {1, 1, 2, 2, 3, 3, 4, 5, 6, 8, 12, 16, 17, 33, 64, 70};
constexpr std::array kDTypes = {DType::kF32, DType::kF32, DType::kF32, DType::kF32,  DType::kI32,
                                DType::kI32, DType::kF64, DType::kF16, DType::kBF16, DType::kI8,
                                DType::kU8,  DType::kI16, DType::kI64, DType::kU64};

class Generator {
 public:
  explicit Generator(std::mt19937& random) : random_(random) {}

  Program Generate() {
    const Dims shape = RandomShape();
    const DType dtype = Pick(kDTypes);
    program_.inputs = {{dtype, shape}, {dtype, shape}, {dtype, RandomShape()}, {DType::kI64, {4}}};
    values_ = {0, 1, 2};
    for (int64_t steps = 1 + Below(14); steps > 0; --steps) {
      // Mostly the latest, for long chains; sometimes an older one, for values with several uses.
      const ValueId value = Step(Below(4) != 0 ? values_.back() : Pick(values_));
      if (Type(value).element_count() <= kMaxElements) values_.push_back(value);
    }
    program_.results = {values_.back()};
    while (Below(2) == 0) program_.results.push_back(Pick(values_));
    program_.RemoveDeadInstructions();
    return program_;
  }

 private:
  int64_t Below(int64_t bound) { return static_cast<int64_t>(random_() % bound); }
  template <typename List>
  typename List::value_type Pick(const List& list) {
    return list[Below(list.size())];
  }
  TensorType Type(ValueId value) const { return program_.TypeOf(value); }
  ValueId Emit(const Primitive& primitive, std::vector<ValueId> operands = {}) {
    return Append(program_, primitive, std::move(operands));
  }
  ValueId Retype(Opcode opcode, ValueId x, Dims shape) {
    return Emit({opcode, {Type(x).dtype, std::move(shape)}}, {x});
  }
  ValueId Convert(ValueId x, DType dtype) {
    return Emit({Opcode::kConvert, {dtype, Type(x).shape}}, {x});
  }
  ValueId With(Opcode opcode, ValueId x, int number) {
    return Emit({opcode, Type(x)}, {x, Emit({.opcode = Opcode::kConstant,
                                             .type = Type(x),
                                             .bits = BitsOf(Type(x).dtype, number)})});
  }

  Dims RandomShape() {
    Dims shape(Below(5));
    do {
      for (int64_t& size : shape) size = Pick(kSizes);
    } while (ElementCount(shape) > kMaxElements / 4);
    return shape;
  }

  // Some value of the wanted type, made from an earlier one.
  ValueId Any(const TensorType& type) {
    const ValueId source = Convert(Pick(values_), type.dtype);
    if (Type(source).element_count() == type.element_count())
      return Retype(Opcode::kReshape, source, type.shape);
    Dims narrow = type.shape;
    for (int64_t& size : narrow) size = Below(4) == 0 ? 1 : size;
    const int64_t count = ElementCount(narrow);
    ValueId flat = Retype(Opcode::kReshape, source, {Type(source).element_count()});
    const int64_t copies = CeilDiv(count, Type(flat).shape[0]);
    flat = Retype(Opcode::kReshape, Retype(Opcode::kBroadcast, flat, {copies, Type(flat).shape[0]}),
                  {copies * Type(flat).shape[0]});
    flat = Emit(
        {.opcode = Opcode::kSlice, .type = {type.dtype, {count}}, .offsets = {0}, .strides = {1}},
        {flat});
    return Retype(Opcode::kBroadcast, Retype(Opcode::kReshape, flat, narrow), type.shape);
  }

  // Floats become whole numbers in [-4, 4], and sums lose the sign of their zeros.
  ValueId BeforeSum(ValueId x) {
    return IsFloat(Type(x).dtype)
               ? Emit({Opcode::kRound, Type(x)}, {With(Opcode::kMin, With(Opcode::kMax, x, -4), 4)})
               : x;
  }
  ValueId AfterSum(ValueId x) { return With(Opcode::kAdd, x, 0); }

  ValueId Step(ValueId x) {
    const int64_t choice = Below(Type(x).rank() == 0 ? 8 : 27);
    switch (choice) {
      case 0:
        return Convert(x, Pick(kDTypes));
      case 1:
        return Reshape(x);
      case 2:
        return Broadcast(x);
      case 8:
      case 9:
        return Transpose(x);
      case 10:
      case 11:
        return Slice(x);
      case 12:
        return Gather(x);
      case 13:
        return Grow(x);
      case 14:
      case 15:
      case 16:
      case 17:
        return Reduce(x);
      case 18:
      case 19:
        return Dot(x);
      case 20:
      case 21:
        return Scatter(x);
      case 22:
        return Windows(x);
      case 23:
        return Windows(Grow(x));
      case 24:
        return Dot(Reshape(Windows(x)));
      case 25:
      case 26:
        return Scan(x);
      default:
        return Elementwise(x);
    }
  }

  ValueId Elementwise(ValueId x) {
    const TensorType type = Type(x);
    if (Below(4) == 0) {
      return Emit(
          {IsFloat(type.dtype) ? Pick(std::array{Opcode::kAbs, Opcode::kFloor, Opcode::kSqrt})
                               : Opcode::kNot,
           type},
          {x});
    }
    ValueId y = Any(type);
    if (type.rank() > 0 && Below(8) == 0)
      y = Convert(Emit({Opcode::kIota, {DType::kI32, type.shape}, {Below(type.rank())}}),
                  type.dtype);
    if (Below(5) != 0)
      return Emit(
          {Pick(std::array{Opcode::kAdd, Opcode::kSub, Opcode::kMul, Opcode::kDiv, Opcode::kMax}),
           type},
          {x, y});
    return Emit({Opcode::kSelect, type},
                {Emit({Opcode::kLt, {DType::kBool, type.shape}}, {x, y}), Any(type), x});
  }

  ValueId Reshape(ValueId x) {
    Dims shape(1 + Below(4), 1);
    int64_t count = Type(x).element_count();
    for (int64_t factor = 2; count > 1; ++factor) {
      for (; count % factor == 0; count /= factor) shape[Below(shape.size())] *= factor;
    }
    return Retype(Opcode::kReshape, x, shape);
  }

  ValueId Broadcast(ValueId x) {
    Dims shape = Type(x).shape;
    if (shape.size() >= 4) return x;
    const int64_t axis = Below(shape.size() + 1);
    shape.insert(shape.begin() + axis, 1);
    x = Retype(Opcode::kReshape, x, shape);
    shape[axis] = Pick(kSizes);
    return Retype(Opcode::kBroadcast, x, shape);
  }

  ValueId Transposed(ValueId x, const Dims& axes) {
    return Emit({Opcode::kTranspose, {Type(x).dtype, Permute(Type(x).shape, axes)}, axes}, {x});
  }

  ValueId Transpose(ValueId x) {
    Dims axes = Sequence(Type(x).rank());
    for (size_t i = 1; i < axes.size(); ++i) std::swap(axes[i], axes[Below(i + 1)]);
    return Transposed(x, axes);
  }

  ValueId Slice(ValueId x) {
    Primitive slice{Opcode::kSlice, Type(x)};
    for (int64_t& size : slice.type.shape) {
      const int64_t stride = Pick(std::array{1, 1, 1, 1, -1, -1, 2, 3, -2, 5});
      const int64_t skipped = Below(2) == 0 ? 0 : Below(size);
      slice.offsets.push_back(stride > 0 ? skipped : size - 1 - skipped);
      slice.strides.push_back(stride);
      size = CeilDiv(size - skipped, std::abs(stride));
    }
    if (Below(3) != 0) return Emit(slice, {x});
    const ValueId starts = Emit({.opcode = Opcode::kSlice,
                                 .type = {DType::kI64, {slice.type.rank()}},
                                 .offsets = {0},
                                 .strides = {1}},
                                {3});
    return Emit({Opcode::kDynamicSlice, slice.type}, {x, starts});
  }

  // Windows along one axis, whose taps are the next axis.
  ValueId Windows(ValueId x) {
    const TensorType type = Type(x);
    if (type.rank() > 3) return x;
    const int64_t along = Below(type.rank());
    const int64_t size = type.shape[along];
    const int64_t dilation = 1 + Below(2);
    const int64_t taps = 1 + Below(std::min<int64_t>(CeilDiv(size, dilation), 3));
    const int64_t stride = 1 + Below(3);
    Primitive view{.opcode = Opcode::kAffineView, .type = type, .offsets = Dims(type.rank(), 0)};
    view.type.shape[along] = (size - 1 - (taps - 1) * dilation) / stride + 1;
    view.type.shape.insert(view.type.shape.begin() + along + 1, taps);
    view.strides.assign(view.type.rank() * int64_t{type.rank()}, 0);
    for (int64_t axis = 0; axis < view.type.rank(); ++axis) {
      view.strides[axis * type.rank() + (axis <= along ? axis : axis - 1)] = axis == along ? stride
                                                                             : axis == along + 1
                                                                                 ? dilation
                                                                                 : 1;
    }
    return Emit(view, {x});
  }

  ValueId Gather(ValueId x) {
    Primitive gather{Opcode::kGather, Type(x), {Below(Type(x).rank())}};
    gather.type.shape[gather.axes[0]] = Pick(kSizes);
    return Emit(gather, {x, Any({Below(2) == 0 ? DType::kI32 : DType::kI64, gather.type.shape})});
  }

  // Both tiers take the same steps, so they round alike.
  ValueId Scan(ValueId x) {
    Primitive scan{Pick(std::array{Opcode::kScanSum, Opcode::kScanProd, Opcode::kScanLinear}),
                   Type(x),
                   {Below(Type(x).rank())}};
    scan.exclusive = Below(2) == 1;
    scan.reverse = Below(2) == 0;
    if (scan.opcode == Opcode::kScanLinear && IsFloat(scan.type.dtype))
      return Emit(scan, {x, Any(scan.type)});
    if (scan.opcode == Opcode::kScanLinear) scan.opcode = Opcode::kScanSum;
    return Emit(scan, {x});
  }

  // `x` is the base or the updates.
  ValueId Scatter(ValueId x) {
    const Opcode opcode =
        Pick(std::array{Opcode::kScatter, Opcode::kScatterAdd, Opcode::kScatterMul,
                        Opcode::kScatterDiv, Opcode::kScatterMax, Opcode::kScatterMin});
    const int64_t axis = Below(Type(x).rank());
    TensorType other = Type(x);
    other.shape[axis] = Pick(kSizes);
    const ValueId y = Any(other);
    const auto [base, updates] = Below(2) == 0 ? std::pair(x, y) : std::pair(y, x);
    const ValueId indices = Any({Below(2) == 0 ? DType::kI32 : DType::kI64, Type(updates).shape});
    return Emit({opcode, Type(base), {axis}}, {base, indices, updates});
  }

  ValueId Grow(ValueId x) {
    const int64_t axis = Below(Type(x).rank());
    TensorType piece = Type(x);
    piece.shape[axis] = 1 + Below(5);
    TensorType whole = Type(x);
    whole.shape[axis] += piece.shape[axis];
    Dims offsets(whole.rank(), 0);
    offsets[axis] = Below(piece.shape[axis] + 1);
    switch (Below(3)) {
      case 0:
        return Emit({Opcode::kConcatenate, whole, {axis}}, {Any(piece), x});
      case 1:
        return Emit({.opcode = Opcode::kPad, .type = whole, .offsets = offsets},
                    {x, Any({whole.dtype, {}})});
      default:
        return Emit({.opcode = Opcode::kUpdateSlice, .type = whole, .offsets = offsets},
                    {Any(whole), x});
    }
  }

  ValueId Reduce(ValueId x) {
    const TensorType type = Type(x);
    Dims axes;
    Dims kept = type.shape;
    for (int64_t axis = 0; axis < type.rank(); ++axis) {
      if (Below(2) == 0) continue;
      axes.push_back(axis);
      kept[axis] = 1;
    }
    // Like a softmax, several times over: each result feeds the next reduction of the same rows.
    while (true) {
      const Opcode opcode =
          Pick(std::array{Opcode::kReduceSum, Opcode::kReduceMax, Opcode::kReduceMin,
                          IsFloat(type.dtype) ? Opcode::kReduceSum : Opcode::kReduceProd});
      const ValueId total = AfterSum(
          Emit({opcode, {type.dtype, ReducedShape(type.shape, axes)}, axes}, {BeforeSum(x)}));
      if (Below(2) == 0) return total;
      values_.push_back(total);
      const ValueId spread =
          Retype(Opcode::kBroadcast, Retype(Opcode::kReshape, total, kept), type.shape);
      x = Emit({Below(2) == 0 ? Opcode::kSub : Opcode::kDiv, type}, {x, spread});
      if (Below(2) == 0) return x;
    }
  }

  ValueId Dot(ValueId x) {
    const int rank = Type(x).rank();
    if (rank < 2) return x;
    Dims swap = Sequence(rank);
    std::swap(swap[rank - 1], swap[rank - 2]);
    const ValueId lhs = Below(2) == 0 ? BeforeSum(x) : Transposed(BeforeSum(x), swap);
    TensorType result = Type(lhs);
    TensorType right = result;
    right.shape[rank - 2] = right.shape[rank - 1];
    right.shape[rank - 1] = result.shape[rank - 1] = Pick(kSizes);
    const ValueId rhs =
        Below(2) == 0 ? BeforeSum(Any(right))
                      : Transposed(BeforeSum(Any({right.dtype, Permute(right.shape, swap)})), swap);
    return AfterSum(Emit({Opcode::kDot, result}, {lhs, rhs}));
  }

  std::mt19937& random_;
  Program program_;
  std::vector<ValueId> values_;
};

}  // namespace

Program RandomProgram(std::mt19937& random) { return Generator(random).Generate(); }

}  // namespace keen
