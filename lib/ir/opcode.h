// The primitives that every op expands into.
#ifndef KEEN_LIB_IR_OPCODE_H_
#define KEEN_LIB_IR_OPCODE_H_

#include <array>
#include <cstdint>

#include "lib/support/dtype.h"
#include "lib/support/scalar.h"

namespace keen {

enum class Opcode : uint8_t {
#define KEEN_PRIMITIVE(name, ...) k##name,
#include "lib/ir/opcodes.def"
};

enum class Family : uint8_t {
  kElementwise,
  kSource,    // has no operands
  kView,      // only changes which element of its first operand is read
  kMovement,  // copies elements, but not by an affine map of one operand
  kScatter,
  kScan,
  kReduction,
  kContraction,
  kCollective,  // has a meaning only on a mesh of devices
};

// Only the interpreter moves elements that are not of kMachineTypes.
inline constexpr DTypeSet kMovableTypes = DTypeSet::All() - DType::kResource - DType::kVariant;

struct OpcodeInfo {
  const char* mnemonic;
  Family family;
  int operand_count;  // -1: one or more
  DTypeSet dtypes;
};

inline constexpr std::array kOpcodeInfo = {
#define KEEN_PRIMITIVE(name, mnemonic, family, operand_count, dtypes) \
  OpcodeInfo{mnemonic, Family::family, operand_count, dtypes},
#include "lib/ir/opcodes.def"
};

constexpr const OpcodeInfo& InfoOf(Opcode opcode) { return kOpcodeInfo[static_cast<int>(opcode)]; }
constexpr Family FamilyOf(Opcode opcode) { return InfoOf(opcode).family; }

constexpr bool IsComparison(Opcode opcode) {
  return opcode >= Opcode::kEq && opcode <= Opcode::kLe;
}

constexpr bool IsAllReduce(Opcode opcode) {
  return opcode >= Opcode::kAllReduceSum && opcode <= Opcode::kAllReduceMin;
}

// Whether devices need each other's values for it.
constexpr bool Communicates(Opcode opcode) {
  return opcode == Opcode::kAllGather || opcode == Opcode::kReduceScatter || IsAllReduce(opcode);
}

// Whether the result is the first operand with some elements changed, so that a kernel can write
// those alone.
constexpr bool IsUpdate(Opcode opcode) {
  return opcode == Opcode::kUpdateSlice || FamilyOf(opcode) == Family::kScatter;
}

// Whether the primitive computes on its operands' values, and does not just move or convert them.
// A scatter does not count, since it leaves most elements alone.
constexpr bool IsArithmetic(Opcode opcode) {
  const Family family = FamilyOf(opcode);
  if (family != Family::kElementwise)
    return family == Family::kScan || family == Family::kReduction ||
           family == Family::kContraction;
  return opcode != Opcode::kSelect && opcode != Opcode::kConvert && opcode != Opcode::kBitcast;
}

// Whether a dot with this result may have such a narrower operand.
constexpr bool DotWidens(DType operand, DType result) {
  const bool is_byte = operand == DType::kI8 || operand == DType::kU8;
  return result == DType::kF32 ? is_byte || IsHalf(operand) : is_byte && result == DType::kI32;
}

// A rough count of machine instructions per element, for cost models.
constexpr int CostOf(Opcode opcode) {
  if (opcode == Opcode::kPow || opcode == Opcode::kRem) return 64;
  if (opcode == Opcode::kScanLogSumExp) return 40;
  if (opcode >= Opcode::kExp && opcode <= Opcode::kCos) return 16;
  return opcode == Opcode::kSqrt || opcode == Opcode::kDiv ? 6 : 1;
}

// The elementwise primitive that a reduction folds with, or that a scatter other than the plain
// one applies.
constexpr Opcode CombinerOf(Opcode opcode) {
  switch (opcode) {
    case Opcode::kReduceSum:
    case Opcode::kScatterAdd:
      return Opcode::kAdd;
    case Opcode::kReduceProd:
    case Opcode::kScatterMul:
      return Opcode::kMul;
    case Opcode::kScatterDiv:
      return Opcode::kDiv;
    case Opcode::kReduceMax:
    case Opcode::kScatterMax:
      return Opcode::kMax;
    default:
      return Opcode::kMin;
  }
}

// The bits of a reduction's or a scan's total over no elements.
inline uint64_t IdentityBits(Opcode reduction, DType dtype) {
  switch (reduction) {
    case Opcode::kReduceSum:
    case Opcode::kScanSum:
    case Opcode::kScanLinear:
      return 0;
    case Opcode::kReduceProd:
    case Opcode::kScanProd:
      return BitsOf(dtype, 1);
    case Opcode::kReduceMax:
    case Opcode::kScanLogSumExp:
      return LowestBits(dtype);
    default:
      return HighestBits(dtype);
  }
}

}  // namespace keen

#endif  // KEEN_LIB_IR_OPCODE_H_
