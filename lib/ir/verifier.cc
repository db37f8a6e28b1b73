#include "lib/ir/verifier.h"

#include <algorithm>
#include <functional>

#include "lib/support/status.h"

namespace keen {
namespace {

using Operands = absl::Span<const TensorType>;

absl::Status ExpectResult(const Primitive& primitive, const TensorType& expected) {
  if (primitive.type == expected) return absl::OkStatus();
  return InvalidArgument("result is ", ToString(primitive.type), "; expected ", ToString(expected));
}

absl::Status ExpectOperand(Operands operands, int index, const TensorType& expected) {
  if (operands[index] == expected) return absl::OkStatus();
  return InvalidArgument("operand ", index, " is ", ToString(operands[index]), "; expected ",
                         ToString(expected));
}

absl::Status ExpectOneAxis(const Primitive& primitive) {
  if (primitive.axes.size() == 1 && primitive.axes[0] >= 0 &&
      primitive.axes[0] < primitive.type.rank()) {
    return absl::OkStatus();
  }
  return InvalidArgument("axes are ", ToString(primitive.axes), "; expected one axis of ",
                         ToString(primitive.type));
}

// Checks that the elements offsets + strides * i, for i in `window`, lie in `whole`.
absl::Status ExpectWindow(DimSpan window, DimSpan offsets, DimSpan strides, DimSpan whole) {
  const size_t rank = whole.size();
  bool fits = window.size() == rank && offsets.size() == rank && strides.size() == rank;
  for (size_t axis = 0; fits && axis < rank; ++axis) {
    const __int128 last = offsets[axis] + __int128{strides[axis]} * (window[axis] - 1);
    fits = offsets[axis] >= 0 && strides[axis] != 0 &&
           (window[axis] == 0 ? offsets[axis] <= whole[axis]
                              : offsets[axis] < whole[axis] && last >= 0 && last < whole[axis]);
  }
  if (fits) return absl::OkStatus();
  return InvalidArgument("a window of ", ToString(window), " at ", ToString(offsets),
                         " with strides ", ToString(strides), " does not fit in ", ToString(whole));
}

absl::Status ExpectDenseWindow(DimSpan window, DimSpan offsets, DimSpan whole) {
  return ExpectWindow(window, offsets, Dims(whole.size(), 1), whole);
}

// Strings are joined and compared as they are moved: by the interpreter alone.
bool IsOnStrings(Opcode opcode, DType dtype) {
  return dtype == DType::kString &&
         (opcode == Opcode::kAdd || opcode == Opcode::kEq || opcode == Opcode::kNe);
}

absl::Status VerifyElementwise(const Primitive& primitive, Operands operands) {
  const TensorType& data = operands.back();
  const Opcode opcode = primitive.opcode;
  for (int i = 0; i + 1 < operands.size(); ++i) {
    const bool is_condition = opcode == Opcode::kSelect && i == 0;
    KEEN_RETURN_IF_ERROR(
        ExpectOperand(operands, i, {is_condition ? DType::kBool : data.dtype, data.shape}));
  }
  DType result = IsComparison(opcode) ? DType::kBool : data.dtype;
  if (opcode == Opcode::kConvert || opcode == Opcode::kBitcast) {
    result = primitive.type.dtype;
    if (!InfoOf(opcode).dtypes.Contains(result) ||
        (opcode == Opcode::kBitcast && ByteWidth(result) != ByteWidth(data.dtype))) {
      return InvalidArgument("cannot turn ", Name(data.dtype), " into ", Name(result));
    }
  }
  return ExpectResult(primitive, {result, data.shape});
}

absl::Status VerifyBroadcast(DimSpan from, DimSpan to) {
  const auto stretches = [](int64_t a, int64_t b) { return a == b || a == 1; };
  if (from.size() <= to.size() && std::equal(from.rbegin(), from.rend(), to.rbegin(), stretches)) {
    return absl::OkStatus();
  }
  return InvalidArgument("cannot broadcast ", ToString(from), " to ", ToString(to));
}

absl::Status VerifyTranspose(const Primitive& primitive, const TensorType& operand) {
  Dims sorted = primitive.axes;
  std::ranges::sort(sorted);
  if (sorted != Sequence(operand.rank())) {
    return InvalidArgument(ToString(primitive.axes), " is not a permutation of the axes of ",
                           ToString(operand));
  }
  return ExpectResult(primitive, {operand.dtype, Permute(operand.shape, primitive.axes)});
}

absl::Status VerifyAffineView(const Primitive& primitive, DimSpan from) {
  const Dims& to = primitive.type.shape;
  bool fits = primitive.offsets.size() == from.size() &&
              primitive.strides.size() == to.size() * from.size();
  for (size_t source = 0; fits && ElementCount(to) > 0 && source < from.size(); ++source) {
    __int128 least = primitive.offsets[source];
    __int128 most = least;
    for (size_t axis = 0; axis < to.size(); ++axis) {
      const __int128 reach =
          __int128{primitive.strides[axis * from.size() + source]} * (to[axis] - 1);
      (reach < 0 ? least : most) += reach;
    }
    fits = least >= 0 && most < from[source];
  }
  if (fits) return absl::OkStatus();
  return InvalidArgument("a view of ", ToString(to), " at ", ToString(primitive.offsets),
                         " with strides ", ToString(primitive.strides), " does not fit in ",
                         ToString(from));
}

absl::Status VerifyGather(const Primitive& primitive, Operands operands) {
  KEEN_RETURN_IF_ERROR(ExpectOneAxis(primitive));
  const TensorType& indices = operands[1];
  if (!kIndexTypes.Contains(indices.dtype) || indices.shape != primitive.type.shape) {
    return InvalidArgument("indices are ", ToString(indices),
                           "; expected i32 or i64 of the result's shape");
  }
  const int64_t axis = primitive.axes[0];
  TensorType expected = primitive.type;
  if (operands[0].rank() == expected.rank()) expected.shape[axis] = operands[0].shape[axis];
  KEEN_RETURN_IF_ERROR(ExpectOperand(operands, 0, expected));
  if (expected.shape[axis] == 0 && indices.element_count() != 0) {
    return InvalidArgument("axis ", axis, " of ", ToString(expected), " has nothing to gather");
  }
  return absl::OkStatus();
}

absl::Status VerifyScatter(const Primitive& primitive, Operands operands) {
  KEEN_RETURN_IF_ERROR(ExpectResult(primitive, operands[0]));
  KEEN_RETURN_IF_ERROR(ExpectOneAxis(primitive));
  const int64_t axis = primitive.axes[0];
  TensorType expected = primitive.type;
  if (operands[2].rank() == expected.rank()) expected.shape[axis] = operands[2].shape[axis];
  KEEN_RETURN_IF_ERROR(ExpectOperand(operands, 2, expected));
  if (kIndexTypes.Contains(operands[1].dtype) && operands[1].shape == expected.shape)
    return absl::OkStatus();
  return InvalidArgument("indices are ", ToString(operands[1]),
                         "; expected i32 or i64 of the updates' shape");
}

absl::Status VerifyScan(const Primitive& primitive, Operands operands) {
  for (int i = 0; i < operands.size(); ++i)
    KEEN_RETURN_IF_ERROR(ExpectOperand(operands, i, primitive.type));
  return ExpectOneAxis(primitive);
}

absl::Status VerifyConcatenate(const Primitive& primitive, Operands operands) {
  KEEN_RETURN_IF_ERROR(ExpectOneAxis(primitive));
  const int64_t axis = primitive.axes[0];
  __int128 total = 0;
  TensorType expected = primitive.type;
  for (int i = 0; i < operands.size(); ++i) {
    if (operands[i].rank() == expected.rank()) expected.shape[axis] = operands[i].shape[axis];
    KEEN_RETURN_IF_ERROR(ExpectOperand(operands, i, expected));
    total += expected.shape[axis];
  }
  if (total == primitive.type.shape[axis]) return absl::OkStatus();
  return InvalidArgument("the operands' sizes on axis ", axis, " do not add up to ",
                         primitive.type.shape[axis]);
}

absl::Status VerifyReduction(const Primitive& primitive, const TensorType& operand) {
  const Dims& axes = primitive.axes;
  if (std::ranges::adjacent_find(axes, std::greater_equal()) != axes.end() ||
      (!axes.empty() && (axes.front() < 0 || axes.back() >= operand.rank()))) {
    return InvalidArgument("axes are ", ToString(axes), "; expected increasing axes of ",
                           ToString(operand));
  }
  return ExpectResult(primitive, {operand.dtype, ReducedShape(operand.shape, axes)});
}

absl::Status VerifyDot(const Primitive& primitive, const TensorType& lhs, const TensorType& rhs) {
  const int rank = lhs.rank();
  if (rank < 2 || rhs.rank() != rank || lhs.shape[rank - 1] != rhs.shape[rank - 2] ||
      !std::equal(lhs.shape.begin(), lhs.shape.end() - 2, rhs.shape.begin())) {
    return InvalidArgument("operands are ", ToString(lhs), " and ", ToString(rhs),
                           "; expected [...,m,k] and [...,k,n]");
  }
  TensorType expected = lhs;
  expected.shape.back() = rhs.shape.back();
  const DType result = primitive.type.dtype;
  const auto fits = [&](DType operand) { return operand == result || DotWidens(operand, result); };
  if (fits(lhs.dtype) && fits(rhs.dtype)) {
    expected.dtype = result;
  } else if (lhs.dtype != rhs.dtype) {
    return InvalidArgument("operands are ", ToString(lhs), " and ", ToString(rhs),
                           "; expected one dtype, or ones that widen to ", Name(result));
  }
  return ExpectResult(primitive, expected);
}

// As far as that is possible without the mesh.
absl::Status VerifyCollective(const Primitive& primitive, const TensorType& operand) {
  const Dims& axes = primitive.axes;
  const bool is_valid =
      IsAllReduce(primitive.opcode)
          ? !axes.empty() && axes[0] >= 0 &&
                std::ranges::adjacent_find(axes, std::greater_equal()) == axes.end()
          : std::ranges::all_of(axes,
                                [&](int64_t axis) { return axis >= -1 && axis < operand.rank(); });
  if (!is_valid) {
    return InvalidArgument("axes are ", ToString(axes),
                           IsAllReduce(primitive.opcode) ? "; expected increasing axes of the mesh"
                                                         : "; expected -1 or axes of the operand");
  }
  const bool keeps_type = IsAllReduce(primitive.opcode) || primitive.opcode == Opcode::kShard;
  return keeps_type || primitive.type.rank() != operand.rank() ? ExpectResult(primitive, operand)
                                                               : absl::OkStatus();
}

// The rules of the primitives whose result has the dtype of their first operand.
absl::Status VerifyShapes(const Primitive& primitive, Operands operands) {
  const TensorType& first = operands[0];
  const Dims& shape = primitive.type.shape;
  switch (primitive.opcode) {
    case Opcode::kBroadcast:
      return VerifyBroadcast(first.shape, shape);
    case Opcode::kReshape:
      if (first.element_count() == ElementCount(shape)) return absl::OkStatus();
      return InvalidArgument("cannot reshape ", ToString(first.shape), " to ", ToString(shape));
    case Opcode::kTranspose:
      return VerifyTranspose(primitive, first);
    case Opcode::kSlice:
      return ExpectWindow(shape, primitive.offsets, primitive.strides, first.shape);
    case Opcode::kDynamicSlice:
      KEEN_RETURN_IF_ERROR(ExpectOperand(operands, 1, {DType::kI64, {first.rank()}}));
      return ExpectDenseWindow(shape, Dims(first.rank(), 0), first.shape);
    case Opcode::kAffineView:
      return VerifyAffineView(primitive, first.shape);
    case Opcode::kGather:
      return VerifyGather(primitive, operands);
    case Opcode::kUpdateSlice:
      KEEN_RETURN_IF_ERROR(ExpectOperand(operands, 1, {first.dtype, operands[1].shape}));
      KEEN_RETURN_IF_ERROR(ExpectResult(primitive, first));
      return ExpectDenseWindow(operands[1].shape, primitive.offsets, shape);
    case Opcode::kPad:
      KEEN_RETURN_IF_ERROR(ExpectOperand(operands, 1, {first.dtype, {}}));
      return ExpectDenseWindow(first.shape, primitive.offsets, shape);
    case Opcode::kConcatenate:
      return VerifyConcatenate(primitive, operands);
    default:
      return VerifyReduction(primitive, first);
  }
}

}  // namespace

absl::Status Verify(const Primitive& primitive, Operands operands) {
  const OpcodeInfo& info = InfoOf(primitive.opcode);
  if (info.operand_count < 0 ? operands.empty() : operands.size() != info.operand_count) {
    return InvalidArgument("cannot take ", operands.size(), " operands");
  }
  KEEN_RETURN_IF_ERROR(CheckType(primitive.type));
  const bool is_elementwise = info.family == Family::kElementwise;
  const DType dtype = is_elementwise ? operands.back().dtype : primitive.type.dtype;
  if (!info.dtypes.Contains(dtype) && !IsOnStrings(primitive.opcode, dtype)) {
    return InvalidArgument("is not defined for ", Name(dtype), "; expected one of ",
                           info.dtypes.ToString());
  }
  if (is_elementwise) return VerifyElementwise(primitive, operands);
  if (primitive.opcode == Opcode::kIota) return ExpectOneAxis(primitive);
  if (info.family == Family::kSource) return absl::OkStatus();
  if (info.family == Family::kScan) return VerifyScan(primitive, operands);
  if (info.family == Family::kScatter) return VerifyScatter(primitive, operands);
  if (primitive.opcode == Opcode::kDot) return VerifyDot(primitive, operands[0], operands[1]);
  KEEN_RETURN_IF_ERROR(ExpectResult(primitive, {operands[0].dtype, primitive.type.shape}));
  if (info.family == Family::kCollective) return VerifyCollective(primitive, operands[0]);
  return VerifyShapes(primitive, operands);
}

Dims ReducedShape(DimSpan shape, DimSpan axes) {
  Dims kept;
  for (int64_t axis = 0; axis < shape.size(); ++axis) {
    if (std::ranges::find(axes, axis) == axes.end()) kept.push_back(shape[axis]);
  }
  return kept;
}

Dims Permute(DimSpan dims, DimSpan axes) {
  Dims permuted;
  for (int64_t axis : axes) permuted.push_back(dims[axis]);
  return permuted;
}

}  // namespace keen
