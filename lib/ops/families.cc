#include "lib/ops/families.h"

#include <limits>
#include <utility>

#include "lib/ops/array/segment.h"

namespace keen::ops {

Expander Unary(UnaryFormula formula) {
  return [formula = std::move(formula)](OpContext& op) { op.Return(formula(op.input(0))); };
}

Expander WideUnary(UnaryFormula formula) {
  return Unary([formula = std::move(formula)](Value x) { return formula(Widen(x)); });
}

Expander Binary(BinaryFormula formula) {
  return [formula = std::move(formula)](OpContext& op) {
    op.Return(formula(op.input(0), op.input(1)));
  };
}

Expander WideBinary(BinaryFormula formula) {
  return Binary(
      [formula = std::move(formula)](Value x, Value y) { return formula(Widen(x), Widen(y)); });
}

double LargestFinite(DType dtype) {
  switch (dtype) {
    case DType::kF16:
      return 0x1.ffcp15;
    case DType::kBF16:
      return 0x1.fep127;
    case DType::kF32:
      return std::numeric_limits<float>::max();
    default:
      return std::numeric_limits<double>::max();
  }
}

void RequireSameShape(const OpContext& op, int argument, int other) {
  const DimSpan shape = op.input(argument).shape();
  const DimSpan other_shape = op.input(other).shape();
  Require(shape == other_shape, op.input_name(argument), " has shape ", shape, " and ",
          op.input_name(other), " has ", other_shape, "; expected the same");
}

}  // namespace keen::ops

namespace keen {

void DefineTensorOps(OpRegistry& registry) {
  using namespace ops;
  DefineBlockOps(registry);
  DefineCoordinateOps(registry);
  DefineDiagonalOps(registry);
  DefineFillOps(registry);
  DefineGatherOps(registry);
  DefineJoinOps(registry);
  DefinePadOps(registry);
  DefineRearrangeOps(registry);
  DefineReverseOps(registry);
  DefineScatterOps(registry);
  DefineSegmentOps(registry);
  DefineShapeOps(registry);
  DefineSliceOps(registry);
  DefineSparseDenseOps(registry);
  DefineColorOps(registry);
  DefineCropOps(registry);
  DefineProjectiveOps(registry);
  DefineResizeOps(registry);
  DefineBesselOps(registry);
  DefineBinaryOps(registry);
  DefineBitOps(registry);
  DefineCastOps(registry);
  DefineComplexOps(registry);
  DefineEinsumOps(registry);
  DefineErrorFunctionOps(registry);
  DefineFakeQuantizationOps(registry);
  DefineGammaOps(registry);
  DefineCumulativeOps(registry);
  DefineLogicOps(registry);
  DefineMatMulOps(registry);
  DefineNamedIntegralOps(registry);
  DefineReduceOps(registry);
  DefineTrigonometricOps(registry);
  DefineUnaryOps(registry);
  DefineActivationOps(registry);
  DefineBatchNormOps(registry);
  DefineBiasOps(registry);
  DefineConvolutionOps(registry);
  DefineConvolutionVariantOps(registry);
  DefinePatchOps(registry);
  DefinePoolOps(registry);
  DefineRecurrentCellOps(registry);
  DefineLrnOps(registry);
  DefineSoftmaxOps(registry);
  registry.Define("NoOp").Expand([](OpContext&) {});
}

}  // namespace keen
