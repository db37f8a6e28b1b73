#include <cstring>
#include <utility>

#include "lib/ir/interpreter/arithmetic.h"
#include "lib/ir/interpreter/families.h"
#include "lib/ir/interpreter/strided_walk.h"
#include "lib/support/elements.h"

namespace keen::interpreter {
namespace {

// Calls apply(index in the updates, index in the result) for each update that is in range.
template <typename Visitor>
void ForEachUpdate(int64_t axis, const HostTensor& indices, DimSpan whole, Visitor apply) {
  View target = DenseView(whole);
  const int64_t stride = std::exchange(target.strides[axis], 0);
  const bool is_wide = indices.type.dtype == DType::kI64;
  Walk(indices.type.shape, DenseView(indices.type.shape), target, [&](int64_t i, int64_t j) {
    const int64_t index = is_wide ? indices.data<int64_t>()[i] : indices.data<int32_t>()[i];
    if (index >= 0 && index < whole[axis]) apply(i, j + index * stride);
  });
}

void Replace(int64_t axis, const HostTensor& indices, const HostTensor& updates,
             const HostTensor& result) {
  const size_t width = ByteWidth(result.type.dtype);
  ForEachUpdate(axis, indices, result.type.shape, [&](int64_t i, int64_t j) {
    if (result.type.dtype == DType::kString) {
      SetString(result, j, StringAt(updates, i));
    } else {
      std::memcpy(result.data() + j * width, updates.data() + i * width, width);
    }
  });
}

void Append(int64_t axis, const HostTensor& indices, const HostTensor& updates,
            const HostTensor& result) {
  ForEachUpdate(axis, indices, result.type.shape, [&](int64_t i, int64_t j) {
    const absl::string_view text = StringAt(updates, i);
    TF_TString_AppendN(&result.data<TF_TString>()[j], text.data(), text.size());
  });
}

template <typename T>
void Combine(const Primitive& primitive, const HostTensor& indices, const T* updates, T* result) {
  using A = Arithmetic<T>;
  using W = Wrapping<A>;
  const auto with = [&](auto combine) {
    ForEachUpdate(primitive.axes[0], indices, primitive.type.shape, [&](int64_t i, int64_t j) {
      result[j] = T(combine(A(result[j]), A(updates[i])));
    });
  };
  switch (primitive.opcode) {
    case Opcode::kScatterAdd:
      return with([](W a, W b) { return a + b; });
    case Opcode::kScatterMul:
      return with([](W a, W b) { return a * b; });
    case Opcode::kScatterDiv:
      return with([](A a, A b) { return Divide(a, b); });
    case Opcode::kScatterMax:
      return with([](A a, A b) { return Maximum(a, b); });
    default:
      return with([](A a, A b) { return Minimum(a, b); });
  }
}

}  // namespace

void EvaluateScatter(const Primitive& primitive, Operands operands, const HostTensor& result) {
  const HostTensor& indices = *operands[1];
  const HostTensor& updates = *operands[2];
  CopyElements(*operands[0], 0, result.type.element_count(), result, 0);
  if (primitive.opcode == Opcode::kScatter)
    return Replace(primitive.axes[0], indices, updates, result);
  if (result.type.dtype == DType::kString)
    return Append(primitive.axes[0], indices, updates, result);
  VisitMachineType(result.type.dtype, [&]<typename T>(T) {
    Combine(primitive, indices, updates.data<T>(), result.data<T>());
  });
}

}  // namespace keen::interpreter
