#include <algorithm>
#include <array>
#include <utility>

#include "lib/ir/affine_map.h"
#include "lib/ir/interpreter/families.h"
#include "lib/ir/interpreter/strided_walk.h"
#include "tensorflow/c/tf_tstring.h"

namespace keen::interpreter {
namespace {

// Calls `use` with a function that copies one element of `from`, by index, to one of `to`.
template <typename User>
void WithElementCopier(const void* from, const HostTensor& to, User use) {
  const auto use_words = [&]<typename Word>(Word) {
    use([source = static_cast<const Word*>(from), target = to.data<Word>()](int64_t i, int64_t j) {
      target[j] = source[i];
    });
  };
  if (to.type.dtype == DType::kString) {
    return use([&](int64_t i, int64_t j) {
      const TF_TString* cell = static_cast<const TF_TString*>(from) + i;
      TF_TString_Copy(to.data<TF_TString>() + j, TF_TString_GetDataPointer(cell),
                      TF_TString_GetSize(cell));
    });
  }
  // NOLINTBEGIN(bugprone-branch-clone): the branches differ in type.
  switch (ByteWidth(to.type.dtype)) {
    case 1:
      return use_words(uint8_t{});
    case 2:
      return use_words(uint16_t{});
    case 4:
      return use_words(uint32_t{});
    case 8:
      return use_words(uint64_t{});
    default:
      return use_words(std::array<uint64_t, 2>{});
  }
  // NOLINTEND(bugprone-branch-clone)
}

void Copy(DimSpan shape, const void* from, const View& source, const HostTensor& to,
          const View& target) {
  WithElementCopier(from, to, [&](auto copy) { Walk(shape, source, target, copy); });
}

void Fill(const void* element, const HostTensor& result) {
  Copy({result.type.element_count()}, element, {0, {0}}, result, {0, {1}});
}

View WindowAt(DimSpan whole, DimSpan offsets) {
  View view = DenseView(whole);
  for (size_t axis = 0; axis < offsets.size(); ++axis)
    view.offset += offsets[axis] * view.strides[axis];
  return view;
}

void Paste(const HostTensor& piece, DimSpan offsets, const HostTensor& result) {
  const Dims& shape = piece.type.shape;
  Copy(shape, piece.data(), DenseView(shape), result, WindowAt(result.type.shape, offsets));
}

// Where each element of a view's result is in its operand.
View SourceView(const Primitive& primitive, Operands operands) {
  const Dims& from = operands[0]->type.shape;
  const Dims& to = primitive.type.shape;
  AffineMap map = AffineMap::Of(primitive, from);
  for (size_t axis = 0; primitive.opcode == Opcode::kDynamicSlice && axis < from.size(); ++axis)
    map.offsets[axis] =
        std::clamp<int64_t>(operands[1]->data<int64_t>()[axis], 0, from[axis] - to[axis]);
  return {map.FlatOffset(from), map.FlatStrides(from)};
}

void Gather(int64_t axis, const HostTensor& operand, const HostTensor& indices,
            const HostTensor& result) {
  View source = DenseView(operand.type.shape);
  const int64_t stride = std::exchange(source.strides[axis], 0);
  const int64_t last = operand.type.shape[axis] - 1;
  const bool is_wide = indices.type.dtype == DType::kI64;
  WithElementCopier(operand.data(), result, [&](auto copy) {
    Walk(result.type.shape, source, DenseView(result.type.shape), [&](int64_t i, int64_t j) {
      const int64_t index = is_wide ? indices.data<int64_t>()[j] : indices.data<int32_t>()[j];
      copy(i + std::clamp<int64_t>(index, 0, last) * stride, j);
    });
  });
}

void Iota(int64_t axis, const HostTensor& result) {
  View counter{0, Dims(result.type.rank(), 0)};
  counter.strides[axis] = 1;
  const bool is_wide = result.type.dtype == DType::kI64;
  Walk(result.type.shape, counter, DenseView(result.type.shape), [&](int64_t value, int64_t j) {
    if (is_wide) {
      result.data<int64_t>()[j] = value;
    } else {
      result.data<int32_t>()[j] = static_cast<int32_t>(value);
    }
  });
}

}  // namespace

void EvaluateMovement(const Primitive& primitive, Operands operands, const HostTensor& result) {
  const Dims& shape = result.type.shape;
  switch (primitive.opcode) {
    case Opcode::kConstant:
    case Opcode::kEmpty:
      return Fill(&primitive.bits, result);
    case Opcode::kIota:
      return Iota(primitive.axes[0], result);
    case Opcode::kGather:
      return Gather(primitive.axes[0], *operands[0], *operands[1], result);
    case Opcode::kUpdateSlice:
      Paste(*operands[0], {}, result);
      return Paste(*operands[1], primitive.offsets, result);
    case Opcode::kPad:
      Fill(operands[1]->data(), result);
      return Paste(*operands[0], primitive.offsets, result);
    case Opcode::kConcatenate: {
      Dims offsets(shape.size(), 0);
      for (const HostTensor* piece : operands) {
        Paste(*piece, offsets, result);
        offsets[primitive.axes[0]] += piece->type.shape[primitive.axes[0]];
      }
      return;
    }
    default:
      return Copy(shape, operands[0]->data(), SourceView(primitive, operands), result,
                  DenseView(shape));
  }
}

}  // namespace keen::interpreter
