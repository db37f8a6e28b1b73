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
void Map(Operands operands, const HostTensor& result, Function function) {
  using A = Arithmetic<T>;
  const T* a = operands.front()->data<T>();
  const T* b = operands.back()->data<T>();
  auto* out = result.data<Result>();
  for (int64_t i = 0, count = result.type.element_count(); i < count; ++i) {
    if constexpr (std::is_invocable_v<Function, A>) {
      out[i] = Result(function(A(a[i])));
    } else {
      out[i] = Result(function(A(a[i]), A(b[i])));
    }
  }
}

template <typename T>
void EvaluateFloatFunction(Opcode opcode, Operands operands, const HostTensor& result) {
  using A = Arithmetic<T>;
  const auto function = [&]() -> A (*)(A) {
    switch (opcode) {
      case Opcode::kFloor:
        return [](A a) { return std::floor(a); };
      case Opcode::kCeil:
        return [](A a) { return std::ceil(a); };
      case Opcode::kRound:
        return [](A a) { return std::nearbyint(a); };
      case Opcode::kSqrt:
        return [](A a) { return std::sqrt(a); };
      case Opcode::kExp:
        return [](A a) { return std::exp(a); };
      case Opcode::kExpm1:
        return [](A a) { return std::expm1(a); };
      case Opcode::kLog:
        return [](A a) { return std::log(a); };
      case Opcode::kLog1p:
        return [](A a) { return std::log1p(a); };
      case Opcode::kTanh:
        return [](A a) { return std::tanh(a); };
      case Opcode::kSin:
        return [](A a) { return std::sin(a); };
      default:
        return [](A a) { return std::cos(a); };
    }
  }();
  // libm looks at the bits of its argument, so it would miss that a denormal counts as zero.
  Map<T>(operands, result, [&](A a) { return function(a == 0 ? std::copysign(A{0}, a) : a); });
}

template <typename T>
void EvaluateNumeric(Opcode opcode, Operands operands, const HostTensor& result) {
  using A = Arithmetic<T>;
  using W = Wrapping<A>;
  const auto map = [&](auto function) { Map<T>(operands, result, function); };
  switch (opcode) {
    case Opcode::kNeg:
      return map([](A a) { return Negate(a); });
    case Opcode::kAbs:
      return map([](A a) { return std::signbit(a) ? Negate(a) : a; });
    case Opcode::kAdd:
      return map([](W a, W b) { return a + b; });
    case Opcode::kSub:
      return map([](W a, W b) { return a - b; });
    case Opcode::kMul:
      return map([](W a, W b) { return a * b; });
    case Opcode::kDiv:
      return map([](A a, A b) { return Divide(a, b); });
    case Opcode::kRem:
      return map([](A a, A b) { return Remainder(a, b); });
    case Opcode::kPow:
      return map([](A a, A b) { return Power(a, b); });
    default:
      if constexpr (std::is_floating_point_v<A>) EvaluateFloatFunction<T>(opcode, operands, result);
  }
}

template <typename T>
void EvaluateTyped(Opcode opcode, Operands operands, const HostTensor& result) {
  using A = Arithmetic<T>;
  if constexpr (std::is_integral_v<A>) {
    if (opcode == Opcode::kAnd) return Map<T>(operands, result, std::bit_and<A>());
    if (opcode == Opcode::kOr) return Map<T>(operands, result, std::bit_or<A>());
    if (opcode == Opcode::kXor) return Map<T>(operands, result, std::bit_xor<A>());
    if (opcode == Opcode::kShl)
      return Map<T>(operands, result, [](A a, A b) { return ShiftLeft(a, b); });
    if (opcode == Opcode::kShr)
      return Map<T>(operands, result, [](A a, A b) { return ShiftRight(a, b); });
    using Not = std::conditional_t<std::is_same_v<T, Bool>, std::logical_not<A>, std::bit_not<A>>;
    if (opcode == Opcode::kNot) return Map<T>(operands, result, Not());
  }
  switch (opcode) {
    case Opcode::kMax:
      return Map<T>(operands, result, [](A a, A b) { return Maximum(a, b); });
    case Opcode::kMin:
      return Map<T>(operands, result, [](A a, A b) { return Minimum(a, b); });
    case Opcode::kEq:
      return Map<T, Bool>(operands, result, std::equal_to<A>());
    case Opcode::kNe:
      return Map<T, Bool>(operands, result, std::not_equal_to<A>());
    case Opcode::kLt:
      return Map<T, Bool>(operands, result, std::less<A>());
    case Opcode::kLe:
      return Map<T, Bool>(operands, result, std::less_equal<A>());
    case Opcode::kSelect:
      for (int64_t i = 0, count = result.type.element_count(); i < count; ++i) {
        result.data<T>()[i] = operands[operands[0]->data<Bool>()[i] ? 1 : 2]->template data<T>()[i];
      }
      return;
    case Opcode::kConvert:
      return VisitMachineType(result.type.dtype, [&]<typename To>(To) {
        Map<T, To>(operands, result, [](A a) { return ConvertScalar<To>(a); });
      });
    case Opcode::kBitcast:
      std::memcpy(result.data(), operands[0]->data(), result.type.byte_size());
      return;
    default:
      if constexpr (!std::is_same_v<T, Bool>) EvaluateNumeric<T>(opcode, operands, result);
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

void EvaluateElementwise(Opcode opcode, Operands operands, const HostTensor& result) {
  if (operands.back()->type.dtype == DType::kString)
    return EvaluateOnStrings(opcode, operands, result);
  VisitMachineType(operands.back()->type.dtype,
                   [&]<typename T>(T) { EvaluateTyped<T>(opcode, operands, result); });
}

}  // namespace keen::interpreter
