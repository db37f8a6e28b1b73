// Complex numbers. In a Program, c64[...] is f32[...,2] and c128[...] is f64[...,2]; every function
// of the builder takes complex values, and is lowered here.
#ifndef KEEN_LIB_OPS_BUILDER_COMPLEX_H_
#define KEEN_LIB_OPS_BUILDER_COMPLEX_H_

#include "lib/ops/builder/builder.h"

namespace keen::ops {

// The dtype of a complex number's parts. Any other dtype is its own.
DType PartType(DType dtype);
// What a complex tensor is in a Program.
TensorType PairsType(const TensorType& type);
// What any tensor is there: its pairs if it is complex, and else itself.
TensorType StoredType(const TensorType& type);

// From f32 or f64 parts, which broadcast.
Value Complex(Value real, Value imaginary);
// These take real values too.
Value Real(Value z);
Value Imag(Value z);
Value Conj(Value z);

// For Builder::Emit: the real primitives for one that makes or reads complex values.
Value LowerComplex(const Primitive& primitive, Values operands);

}  // namespace keen::ops

#endif  // KEEN_LIB_OPS_BUILDER_COMPLEX_H_
