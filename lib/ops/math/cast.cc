// Conversion between dtypes.
#include <cmath>

#include "lib/ops/families.h"

namespace keen::ops {
namespace {

// How many low bits of the fraction a truncating cast clears. TensorFlow rounds all other pairs.
int TruncatedBits(DType from, DType to) {
  if (from == DType::kF32 && to == DType::kBF16) return 23 - 7;
  from = PartType(from);
  to = PartType(to);
  if (from == DType::kF32 && to == DType::kF16) return 23 - 10;
  if (from == DType::kF64 && to == DType::kF16) return 52 - 10;
  if (from == DType::kF64 && to == DType::kF32) return 52 - 23;
  return 0;
}

Value ClearLowBits(Value x, int count) {
  if (IsComplex(x.dtype())) {
    return Complex(ClearLowBits(Real(x), count), ClearLowBits(Imag(x), count));
  }
  const Value bits = Bitcast(x, x.dtype() == DType::kF64 ? DType::kI64 : DType::kI32);
  return Select(IsNan(x), x, Bitcast(bits & -std::ldexp(1, count), x.dtype()));
}

void Cast(OpContext& op) {
  constexpr DTypeSet kConvertible = kMachineTypes | kComplexTypes;
  Value x = op.input(0);
  const DType from = x.dtype();
  const DType to = op.output_dtype();
  if (from != to && !(kConvertible.Contains(from) && kConvertible.Contains(to))) {
    Fail(absl::StatusCode::kUnimplemented, "cannot convert ", from, " to ", to);
  }
  const int cleared = op.attr<bool>("Truncate") ? TruncatedBits(from, to) : 0;
  if (cleared != 0) x = DifferentiateAs(ClearLowBits(x, cleared), x);
  op.Return(Convert(x, to));
}

}  // namespace

void DefineCastOps(OpRegistry& registry) {
  registry.Define("Cast")
      .Type("SrcT")
      .Type("DstT")
      .Attr("Truncate", false)
      .Input("x: SrcT [...s]")
      .Output("y: DstT [...s]")
      .Expand(Cast);
}

}  // namespace keen::ops
