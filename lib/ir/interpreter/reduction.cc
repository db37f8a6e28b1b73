#include <algorithm>
#include <functional>

#include "lib/ir/interpreter/arithmetic.h"
#include "lib/ir/interpreter/families.h"
#include "lib/ir/interpreter/strided_walk.h"

namespace keen::interpreter {
namespace {

template <typename T, typename Total, typename Combiner>
absl::Status Reduce(const Primitive& primitive, const HostTensor& operand, const HostTensor& result,
                    Combiner combine) {
  const int64_t count = result.type.element_count();
  KEEN_ASSIGN_OR_RETURN(const Ref<Buffer> storage, Buffer::Allocate(count * sizeof(Total)));
  auto* totals = static_cast<Total*>(storage->data());
  const uint64_t identity = IdentityBits(primitive.opcode, result.type.dtype);
  std::fill_n(totals, count, LoadScalar<Total>(result.type.dtype, &identity));

  View target = DenseView(result.type.shape);
  for (int64_t axis : primitive.axes) target.strides.insert(target.strides.begin() + axis, 0);
  const T* elements = operand.data<T>();
  Walk(operand.type.shape, DenseView(operand.type.shape), target, [&](int64_t i, int64_t j) {
    totals[j] = combine(totals[j], ConvertScalar<Total>(elements[i]));
  });
  std::transform(totals, totals + count, result.data<T>(), ConvertScalar<T, Total>);
  return absl::OkStatus();
}

}  // namespace

absl::Status EvaluateReduction(const Primitive& primitive, const HostTensor& operand,
                               const HostTensor& result) {
  return VisitMachineType(operand.type.dtype, [&]<typename T>(T) {
    using A = Arithmetic<T>;
    switch (primitive.opcode) {
      case Opcode::kReduceSum:
        return Reduce<T, Accumulator<T>>(primitive, operand, result, std::plus<>());
      case Opcode::kReduceProd:
        return Reduce<T, Accumulator<T>>(primitive, operand, result, std::multiplies<>());
      case Opcode::kReduceMax:
        return Reduce<T, A>(primitive, operand, result, [](A a, A b) { return Maximum(a, b); });
      default:
        return Reduce<T, A>(primitive, operand, result, [](A a, A b) { return Minimum(a, b); });
    }
  });
}

}  // namespace keen::interpreter
