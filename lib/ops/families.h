// The families of tensor ops, and what their definitions share.
#ifndef KEEN_LIB_OPS_FAMILIES_H_
#define KEEN_LIB_OPS_FAMILIES_H_

#include <functional>

#include "lib/ops/gradient_context.h"
#include "lib/ops/op_context.h"
#include "lib/ops/registry.h"
#include "lib/ops/shapes/shape_context.h"

namespace keen::ops {

// Sets that recur in TensorFlow's signatures.
inline constexpr DTypeSet kQuantizedTypes = {DType::kQI8, DType::kQU8, DType::kQI16, DType::kQU16,
                                             DType::kQI32};
inline constexpr DTypeSet kInexactTypes = kFloatTypes | kComplexTypes;
inline constexpr DTypeSet kHandleTypes = {DType::kResource, DType::kVariant};

using Expander = std::function<void(OpContext&)>;
using UnaryFormula = std::function<Value(Value)>;
using BinaryFormula = std::function<Value(Value, Value)>;

// Expansions that return a formula of the op's inputs. The wide ones give it f16 and bf16 as f32,
// which suits a formula that rounds more than once.
Expander Unary(UnaryFormula formula);
Expander WideUnary(UnaryFormula formula);
Expander Binary(BinaryFormula formula);
Expander WideBinary(BinaryFormula formula);

// A scalar of the dtype of `x`, which may be any movable one.
inline Value ZeroOf(Value x) { return x.builder().Constant({x.dtype(), {}}, 0); }

// For integers, a number that saturates to the largest.
double LargestFinite(DType dtype);

// Rejects inputs of different shapes, for ops that do not broadcast.
void RequireSameShape(const OpContext& op, int argument, int other);

// array/
void DefineBlockOps(OpRegistry& registry);
void DefineCoordinateOps(OpRegistry& registry);
void DefineDiagonalOps(OpRegistry& registry);
void DefineFillOps(OpRegistry& registry);
void DefineGatherOps(OpRegistry& registry);
void DefineJoinOps(OpRegistry& registry);
void DefinePadOps(OpRegistry& registry);
void DefineRearrangeOps(OpRegistry& registry);
void DefineReverseOps(OpRegistry& registry);
void DefineScatterOps(OpRegistry& registry);
void DefineSegmentOps(OpRegistry& registry);
void DefineShapeOps(OpRegistry& registry);
void DefineSliceOps(OpRegistry& registry);
// image/
void DefineColorOps(OpRegistry& registry);
void DefineCropOps(OpRegistry& registry);
void DefineProjectiveOps(OpRegistry& registry);
void DefineResizeOps(OpRegistry& registry);
// math/
void DefineBesselOps(OpRegistry& registry);
void DefineBinaryOps(OpRegistry& registry);
void DefineBitOps(OpRegistry& registry);
void DefineCastOps(OpRegistry& registry);
void DefineComplexOps(OpRegistry& registry);
void DefineEinsumOps(OpRegistry& registry);
void DefineErrorFunctionOps(OpRegistry& registry);
void DefineFakeQuantizationOps(OpRegistry& registry);
void DefineGammaOps(OpRegistry& registry);
void DefineCumulativeOps(OpRegistry& registry);
void DefineLogicOps(OpRegistry& registry);
void DefineMatMulOps(OpRegistry& registry);
void DefineNamedIntegralOps(OpRegistry& registry);
void DefineReduceOps(OpRegistry& registry);
void DefineTrigonometricOps(OpRegistry& registry);
void DefineUnaryOps(OpRegistry& registry);
// nn/
void DefineActivationOps(OpRegistry& registry);
void DefineBatchNormOps(OpRegistry& registry);
void DefineBiasOps(OpRegistry& registry);
void DefineConvolutionOps(OpRegistry& registry);
void DefineConvolutionVariantOps(OpRegistry& registry);
void DefinePatchOps(OpRegistry& registry);
void DefinePoolOps(OpRegistry& registry);
void DefineRecurrentCellOps(OpRegistry& registry);
void DefineLrnOps(OpRegistry& registry);
void DefineSoftmaxOps(OpRegistry& registry);

}  // namespace keen::ops

#endif  // KEEN_LIB_OPS_FAMILIES_H_
