#include "lib/ir/interpreter/elementwise.h"

#include <cmath>
#include <cstring>
#include <functional>

#include "lib/ir/interpreter/arithmetic.h"
#include "lib/ir/interpreter/families.h"
#include "lib/support/string_elements.h"

namespace keen::interpreter {
namespace {

// Applies a function of one or two Arithmetic<T> to every element.
template <typename T, typename Result = T, typename Function>
ElementLoop Map(Function /*stateless*/) {
  return [](int64_t count, const void* first, const void* second, const void*, void* result) {
    using A = Arithmetic<T>;
    const auto* a = static_cast<const T*>(first);
    auto* out = static_cast<Result*>(result);
    for (int64_t i = 0; i < count; ++i) {
      if constexpr (std::is_invocable_v<Function, A>) {
        out[i] = Result(Function()(A(a[i])));
      } else {
        out[i] = Result(Function()(A(a[i]), A(static_cast<const T*>(second)[i])));
      }
    }
  };
}

// libm looks at the bits of its argument, so it would miss that a denormal counts as zero.
template <typename A>
A Flushed(A a) {
  return a == 0 ? std::copysign(A{0}, a) : a;
}

template <typename T>
ElementLoop FloatFunctionLoop(Opcode opcode) {
  using A = Arithmetic<T>;
  switch (opcode) {
    case Opcode::kFloor:
      return Map<T>([](A a) { return std::floor(Flushed(a)); });
    case Opcode::kCeil:
      return Map<T>([](A a) { return std::ceil(Flushed(a)); });
    case Opcode::kRound:
      return Map<T>([](A a) { return std::nearbyint(Flushed(a)); });
    case Opcode::kSqrt:
      return Map<T>([](A a) { return std::sqrt(Flushed(a)); });
    case Opcode::kExp:
      return Map<T>([](A a) { return std::exp(Flushed(a)); });
    case Opcode::kExpm1:
      return Map<T>([](A a) { return std::expm1(Flushed(a)); });
    case Opcode::kLog:
      return Map<T>([](A a) { return std::log(Flushed(a)); });
    case Opcode::kLog1p:
      return Map<T>([](A a) { return std::log1p(Flushed(a)); });
    case Opcode::kTanh:
      return Map<T>([](A a) { return std::tanh(Flushed(a)); });
    case Opcode::kSin:
      return Map<T>([](A a) { return std::sin(Flushed(a)); });
    default:
      return Map<T>([](A a) { return std::cos(Flushed(a)); });
  }
}

template <typename T>
ElementLoop NumericLoop(Opcode opcode) {
  using A = Arithmetic<T>;
  using W = Wrapping<A>;
  switch (opcode) {
    case Opcode::kNeg:
      return Map<T>([](A a) { return Negate(a); });
    case Opcode::kAbs:
      return Map<T>([](A a) { return std::signbit(a) ? Negate(a) : a; });
    case Opcode::kAdd:
      return Map<T>([](W a, W b) { return a + b; });
    case Opcode::kSub:
      return Map<T>([](W a, W b) { return a - b; });
    case Opcode::kMul:
      return Map<T>([](W a, W b) { return a * b; });
    case Opcode::kDiv:
      return Map<T>([](A a, A b) { return Divide(a, b); });
    case Opcode::kRem:
      return Map<T>([](A a, A b) { return Remainder(a, b); });
    case Opcode::kPow:
      return Map<T>([](A a, A b) { return Power(a, b); });
    default:
      if constexpr (std::is_floating_point_v<A>) return FloatFunctionLoop<T>(opcode);
      return nullptr;
  }
}

template <typename T>
void SelectLoop(int64_t count, const void* conditions, const void* a, const void* b, void* result) {
  for (int64_t i = 0; i < count; ++i) {
    const T if_true = static_cast<const T*>(a)[i];
    const T if_false = static_cast<const T*>(b)[i];
    static_cast<T*>(result)[i] = static_cast<const Bool*>(conditions)[i] ? if_true : if_false;
  }
}

template <typename T>
ElementLoop TypedLoop(Opcode opcode, DType result) {
  using A = Arithmetic<T>;
  if constexpr (std::is_integral_v<A>) {
    if (opcode == Opcode::kAnd) return Map<T>(std::bit_and<A>());
    if (opcode == Opcode::kOr) return Map<T>(std::bit_or<A>());
    if (opcode == Opcode::kXor) return Map<T>(std::bit_xor<A>());
    if (opcode == Opcode::kShl) return Map<T>([](A a, A b) { return ShiftLeft(a, b); });
    if (opcode == Opcode::kShr) return Map<T>([](A a, A b) { return ShiftRight(a, b); });
    using Not = std::conditional_t<std::is_same_v<T, Bool>, std::logical_not<A>, std::bit_not<A>>;
    if (opcode == Opcode::kNot) return Map<T>(Not());
  }
  switch (opcode) {
    case Opcode::kMax:
      return Map<T>([](A a, A b) { return Maximum(a, b); });
    case Opcode::kMin:
      return Map<T>([](A a, A b) { return Minimum(a, b); });
    case Opcode::kEq:
      return Map<T, Bool>(std::equal_to<A>());
    case Opcode::kNe:
      return Map<T, Bool>(std::not_equal_to<A>());
    case Opcode::kLt:
      return Map<T, Bool>(std::less<A>());
    case Opcode::kLe:
      return Map<T, Bool>(std::less_equal<A>());
    case Opcode::kSelect:
      return SelectLoop<T>;
    case Opcode::kConvert:
      return VisitMachineType(result, []<typename To>(To) {
        return Map<T, To>([](A a) { return ConvertScalar<To>(a); });
      });
    case Opcode::kBitcast:
      return [](int64_t count, const void* a, const void*, const void*, void* out) {
        std::memcpy(out, a, count * sizeof(T));
      };
    default:
      if constexpr (!std::is_same_v<T, Bool>) return NumericLoop<T>(opcode);
      return nullptr;
  }
}

void EvaluateOnStrings(Opcode opcode, Operands operands, const HostTensor& result) {
  for (int64_t i = 0, count = result.type.element_count(); i < count; ++i) {
    const absl::string_view a = StringAt(*operands[0], i);
    const absl::string_view b = StringAt(*operands[1], i);
    if (opcode == Opcode::kAdd) {
      SetString(result, i, absl::StrCat(a, b));
    } else {
      result.data<uint8_t>()[i] = (a == b) == (opcode == Opcode::kEq) ? 1 : 0;
    }
  }
}

}  // namespace

ElementLoop FindElementLoop(Opcode opcode, DType operand, DType result) {
  return VisitMachineType(operand, [&]<typename T>(T) { return TypedLoop<T>(opcode, result); });
}

void EvaluateElementwise(Opcode opcode, Operands operands, const HostTensor& result) {
  if (operands.back()->type.dtype == DType::kString)
    return EvaluateOnStrings(opcode, operands, result);
  const ElementLoop loop = FindElementLoop(opcode, operands.back()->type.dtype, result.type.dtype);
  loop(result.type.element_count(), operands.front()->data(), operands[operands.size() / 2]->data(),
       operands.back()->data(), result.data());
}

}  // namespace keen::interpreter
