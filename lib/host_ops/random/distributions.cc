#include "lib/host_ops/random/distributions.h"

#include <cmath>
#include <numbers>
#include <vector>

namespace keen::random {
namespace {

using ops::Value;

// A block makes two values of 64 bits, or four narrower ones.
bool IsWide(DType dtype) { return ByteWidth(dtype) == 8; }

// Each word of every block that `type` needs, as a vector.
Block<Value> BlocksFor(const Stream<Value>& stream, const TensorType& type) {
  ops::RequireOk(CheckType(type));
  const int64_t count = CeilDiv(type.element_count(), IsWide(type.dtype) ? 2 : 4);
  const Value index = stream.key.builder().Iota({DType::kI64, {count}}, 0);
  return stream.Skip(Convert(index, DType::kU64)).FirstBlock();
}

// Puts the values of each block next to each other, and drops those of the last that are spare.
Value Interleave(ops::Values values, const TensorType& type) {
  const Value blocks = Stack(values, 1);
  const Value flat = Reshape(blocks, {blocks.element_count()});
  return Reshape(SliceAxis(flat, 0, 0, type.element_count()), type.shape);
}

// The bits that each of a block's floats is made from. Unlike an integer, a double has its first
// word on top.
std::vector<Value> FloatBits(const Block<Value>& words, DType dtype) {
  if (IsWide(dtype)) return {JoinWords(words[1], words[0]), JoinWords(words[3], words[2])};
  std::vector<Value> bits;
  for (Value word : words) bits.push_back(Convert(word, DType::kU32));
  return bits;
}

// Takes the low bits as the mantissa of a float in [1, 2), and subtracts 1.
Value ToUnitInterval(Value bits, DType dtype) {
  const int mantissa = IsWide(dtype)          ? 52
                       : dtype == DType::kF32 ? 23
                       : dtype == DType::kF16 ? 10
                                              : 7;
  if (IsHalf(dtype)) bits = Convert(bits, DType::kU16);
  const Value one = Bitcast(bits.builder().Constant({dtype, {}}, 1), bits.dtype());
  return Bitcast((bits & (std::ldexp(1, mantissa) - 1)) | one, dtype) - 1;
}

}  // namespace

Value Uniform(const Stream<Value>& stream, const TensorType& type) {
  return ToUnitInterval(Interleave(FloatBits(BlocksFor(stream, type), type.dtype), type),
                        type.dtype);
}

Value Normal(const Stream<Value>& stream, const TensorType& type) {
  const DType dtype = IsWide(type.dtype) ? DType::kF64 : DType::kF32;
  const std::vector<Value> bits = FloatBits(BlocksFor(stream, type), dtype);
  std::vector<Value> values;
  for (size_t i = 0; i < bits.size(); i += 2) {
    const Value radius = Sqrt(-2 * Log(Maximum(ToUnitInterval(bits[i], dtype), kLeastUniform)));
    const Value turns = Convert(ToUnitInterval(bits[i + 1], dtype), DType::kF64);
    const Value angle = Convert(2 * std::numbers::pi * turns, dtype);
    values.insert(values.end(), {Sin(angle) * radius, Cos(angle) * radius});
  }
  return Interleave(values, type);
}

Value UniformBits(const Stream<Value>& stream, const TensorType& type) {
  const Block<Value> words = BlocksFor(stream, type);
  if (!IsWide(type.dtype)) return Interleave(FloatBits(words, type.dtype), type);
  return Interleave({JoinWords(words[0], words[1]), JoinWords(words[2], words[3])}, type);
}

}  // namespace keen::random
