// The distributions that take a fixed number of bits for each value, as programs. They fuse with
// what reads them, and the stream is an argument, so a new seed compiles nothing.
#ifndef KEEN_LIB_HOST_OPS_RANDOM_DISTRIBUTIONS_H_
#define KEEN_LIB_HOST_OPS_RANDOM_DISTRIBUTIONS_H_

#include "lib/host_ops/random/philox.h"
#include "lib/ops/op_context.h"

namespace keen::random {

// The integers that can be drawn with all their bits.
inline constexpr DTypeSet kBitTypes = kIndexTypes | DType::kU32 | DType::kU64;

// The parts of `stream` are scalars.

// Floats in [0, 1).
ops::Value Uniform(const Stream<ops::Value>& stream, const TensorType& type);
// Floats of mean 0 and variance 1. f16 and bf16 are given as f32.
ops::Value Normal(const Stream<ops::Value>& stream, const TensorType& type);
// Every bit of an integer of the dtype's width, as u32 or u64.
ops::Value UniformBits(const Stream<ops::Value>& stream, const TensorType& type);

}  // namespace keen::random

#endif  // KEEN_LIB_HOST_OPS_RANDOM_DISTRIBUTIONS_H_
