// A small language for the code of a kernel, over the arith, math, vector and scf dialects. Only
// this layer names their ops.
#ifndef KEEN_LIB_COMPILER_VECTOR_SIMD_H_
#define KEEN_LIB_COMPILER_VECTOR_SIMD_H_

#include <cstdint>
#include <map>
#include <vector>

#include "lib/compiler/kernel/kernel.h"
#include "lib/exec/kernel_abi.h"
#include "lib/ir/opcode.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "mlir/IR/Builders.h"

namespace keen::compiler {

class Simd;

// A scalar or a vector. Where the two meet, the scalar is repeated in every lane. A bool is an i1,
// and a half the i16 of its bits.
struct Val {
  explicit operator bool() const { return value != nullptr; }
  // 0 for a scalar.
  int lanes() const;
  // A scalar of this one's dtype.
  Val Like(double number) const;
  Val LikeInteger(int64_t number) const;

  Simd* simd = nullptr;
  mlir::Value value;
  DType dtype = DType::kInvalid;
};

using Vals = std::vector<Val>;

// The address of an element.
struct Pointer {
  Pointer operator+(Val elements) const;
  Pointer operator+(int64_t elements) const;

  Simd* simd = nullptr;
  mlir::Value address;  // or a vector of them
  DType dtype = DType::kInvalid;
};

// The first `active` of `width` lanes. No memory is touched for the others.
struct Lanes {
  bool is_partial() const { return active < width || count; }

  int width;
  int active;
  Val count;  // In place of `active`, if that is known only when the kernel runs.
};

struct SimdTarget {
  bool has_fma_and_conversions = false;  // of f16, and to whole numbers
  // Addresses in the table are in global memory, and every whole vector is aligned, up to 16 bytes.
  // Denormals of f64 are not flushed.
  bool is_gpu = false;
};

class Simd {
 public:
  // A builder before the return of a new function with the signature of KEEN_CpuKernel.
  static mlir::OpBuilder StartCpuFunction(mlir::OpBuilder builder, llvm::StringRef name);

  // `builder` is in a function whose first parameter is the table of its arguments.
  Simd(mlir::OpBuilder builder, const SimdTarget& target, int argument_count);
  Simd(const Simd&) = delete;
  Simd& operator=(const Simd&) = delete;

  static void RegisterDialects(mlir::DialectRegistry& registry);

  const SimdTarget& target() const { return target_; }
  mlir::OpBuilder& builder() { return builder_; }
  mlir::Operation* function() const { return function_; }

  Pointer Argument(int index, DType dtype);
  // These five are for a CPU function.
  Pointer Scratch(Val byte_offset, DType dtype);
  // The slot after the arguments, which may be null.
  Pointer PackedOperand(DType dtype) {
    return Argument(KEEN_KERNEL_PACKED_OPERAND_WORD(argument_count_), dtype);
  }
  Val HasPackedOperand();
  Val first_task() { return {this, parameters_[1], DType::kI64}; }
  Val end_task() { return {this, parameters_[2], DType::kI64}; }

  Val Constant(DType dtype, uint64_t bits);
  Val Integer(int64_t number) { return Constant(DType::kI64, number); }
  // A size of a kernel, which may be a parameter.
  Val Size(int64_t size) {
    return IsParameter(size) ? Parameter(size, DType::kI64) : Integer(size);
  }
  Val Parameter(int64_t parameter, DType dtype);
  // 0, step, 2 * step, ...
  Val Steps(int width, int64_t step);
  Val Mask(Lanes lanes);

  // The machine's own instruction for an elementwise primitive, even where that is undefined for
  // some inputs, or calls libm. EmitElementwise builds the primitives from these.
  Val Instruction(Opcode opcode, llvm::ArrayRef<Val> operands);
  // Between floats, integers and bools. Undefined for a float that the integer cannot hold.
  Val Cast(Val value, DType dtype);
  Val Bitcast(Val value, DType dtype);
  // a * b + c, rounded once if the target can.
  Val MultiplyAdd(Val a, Val b, Val c);

  // For vectors of words, as Kernel::MultipliesWords describes. The CPU must have the instruction.
  Val MultiplyAddWords(Val a, Val b, Val c);

  Val Splat(Val value, int width);
  // `order` counts through the lanes of `a`, then of `b`.
  Val Shuffle(Val a, Val b, llvm::ArrayRef<int64_t> order);
  Val FirstLane(Val vector);

  Val Load(Pointer pointer);
  void Store(Pointer pointer, Val value);
  // Adjacent elements, or one for each of a vector of addresses. Inactive lanes read as zero.
  Val Load(Pointer pointer, Val mask, int width);

  Val Load(Pointer pointer, Lanes lanes);
  void Store(Pointer pointer, Val value, Lanes lanes);
  // To every `step`th element.
  void StoreApart(Pointer pointer, int step, Val value, Lanes lanes);
  void Prefetch(Pointer pointer, bool for_writing);
  // On x86: no value stays in a vector register past this point. It costs no instruction itself.
  void FreeVectorRegisters();
  Pointer Advance(Pointer pointer, Val elements);
  Pointer Choose(Val condition, Pointer a, Pointer b);

  using LoopBody = llvm::function_ref<Vals(Val counter, const Vals& carried)>;
  Vals For(Val begin, Val end, int64_t step, const Vals& initial, LoopBody body);
  void For(Val begin, Val end, int64_t step, llvm::function_ref<void(Val counter)> body);
  // `otherwise` gives the types of the results.
  Vals If(Val condition, llvm::function_ref<Vals()> then, const Vals& otherwise);
  void IfElse(Val condition, llvm::function_ref<void()> then, llvm::function_ref<void()> otherwise);

 private:
  mlir::Type TypeOf(DType dtype, int lanes);
  uint32_t AlignmentOf(DType dtype, int whole_lanes) const;
  template <typename Op, typename... Arguments>
  Op Make(Arguments&&... arguments);

  mlir::OpBuilder builder_;
  SimdTarget target_;
  mlir::Operation* function_;
  mlir::ValueRange parameters_;
  int argument_count_;
  std::map<std::pair<int64_t, DType>, Val> loaded_parameters_;
};

inline Val Apply(Opcode opcode, Val a) { return a.simd->Instruction(opcode, {a}); }
inline Val Apply(Opcode opcode, Val a, Val b) { return a.simd->Instruction(opcode, {a, b}); }
inline Val Select(Val condition, Val a, Val b) {
  return a.simd->Instruction(Opcode::kSelect, {condition, a, b});
}
inline Val MultiplyAdd(Val a, Val b, Val c) { return a.simd->MultiplyAdd(a, b, c); }

inline Val operator-(Val a) { return Apply(Opcode::kNeg, a); }
inline Val operator~(Val a) { return Apply(Opcode::kNot, a); }
inline Val operator+(Val a, Val b) { return Apply(Opcode::kAdd, a, b); }
inline Val operator-(Val a, Val b) { return Apply(Opcode::kSub, a, b); }
inline Val operator*(Val a, Val b) { return Apply(Opcode::kMul, a, b); }
inline Val operator/(Val a, Val b) { return Apply(Opcode::kDiv, a, b); }
inline Val operator%(Val a, Val b) { return Apply(Opcode::kRem, a, b); }
inline Val operator&(Val a, Val b) { return Apply(Opcode::kAnd, a, b); }
inline Val operator|(Val a, Val b) { return Apply(Opcode::kOr, a, b); }
inline Val operator<(Val a, Val b) { return Apply(Opcode::kLt, a, b); }
inline Val operator>(Val a, Val b) { return b < a; }
inline Val operator<=(Val a, Val b) { return Apply(Opcode::kLe, a, b); }
inline Val operator>=(Val a, Val b) { return b <= a; }
inline Val operator<<(Val a, int bits) { return Apply(Opcode::kShl, a, a.LikeInteger(bits)); }
inline Val operator>>(Val a, int bits) { return Apply(Opcode::kShr, a, a.LikeInteger(bits)); }
inline Val Equal(Val a, Val b) { return Apply(Opcode::kEq, a, b); }
inline Val IsNan(Val a) { return Apply(Opcode::kNe, a, a); }
// `b` unless `a` is less, or greater; so `b` if either is NaN.
inline Val Lesser(Val a, Val b) { return Select(a < b, a, b); }
inline Val Greater(Val a, Val b) { return Select(a > b, a, b); }

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_VECTOR_SIMD_H_
