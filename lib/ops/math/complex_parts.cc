// Ops that put complex numbers together and take them apart.
#include "lib/ops/builder/complex_math.h"
#include "lib/ops/families.h"

namespace keen::ops {
namespace {

constexpr DTypeSet kPartTypes = {DType::kF32, DType::kF64};

void ReturnInSamePrecision(OpContext& op, Value result) {
  if (result.dtype() != op.output_dtype()) {
    Fail(absl::StatusCode::kNotFound, "no kernel for T = ", op.input(0).dtype(),
         " and Tout = ", op.output_dtype(), "; there is one for Tout = ", result.dtype());
  }
  op.Return(result);
}

}  // namespace

void DefineComplexOps(OpRegistry& registry) {
  registry.Define("Complex")
      .Type("T", kPartTypes, DType::kF32)
      .Type("Tout", kComplexTypes, DType::kC64)
      .Input("real: T")
      .Input("imag: T")
      .Output("out: Tout")
      .Shapes(BroadcastInputs)
      .Expand([](OpContext& op) { ReturnInSamePrecision(op, Complex(op.input(0), op.input(1))); });
  registry.Define("Conj")
      .Type("T", kComplexTypes | DType::kVariant, DType::kC64)
      .Lacks("T", DType::kVariant)
      .Input("input: T")
      .Output("output: T")
      .Shapes(LikeFirstInput)
      .Expand(Unary(Conj));

  const auto to_real = [&](absl::string_view name, Value (*formula)(Value),
                           absl::string_view input = "input: T",
                           absl::string_view output = "output: Tout") {
    registry.Define(name)
        .Type("T", kComplexTypes, DType::kC64)
        .Type("Tout", kPartTypes, DType::kF32)
        .Input(input)
        .Output(output)
        .Shapes(LikeFirstInput)
        .Expand([formula](OpContext& op) { ReturnInSamePrecision(op, formula(op.input(0))); });
  };
  to_real("Real", Real);
  to_real("Imag", Imag);
  to_real("Angle", [](Value z) { return Atan2(Imag(z), Real(z)); });
  to_real("ComplexAbs", Abs, "x: T", "y: Tout");
}

}  // namespace keen::ops
