#include "lib/compiler/vector/simd.h"

#include "dialects/keen/ir/primitive.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace keen::compiler {
namespace {

namespace arith = mlir::arith;
namespace math = mlir::math;
namespace LLVM = mlir::LLVM;

// The op that an elementwise primitive is for floats, for signed and for unsigned integers.
struct InstructionNames {
  const char* for_float = nullptr;
  const char* for_signed = nullptr;
  const char* for_unsigned = for_signed;
};

InstructionNames NamesOf(Opcode opcode) {
  switch (opcode) {
    case Opcode::kNeg:
      return {"arith.negf"};
    case Opcode::kAbs:
      return {"math.absf"};
    case Opcode::kFloor:
      return {"math.floor"};
    case Opcode::kCeil:
      return {"math.ceil"};
    case Opcode::kRound:
      return {"math.roundeven"};
    case Opcode::kSqrt:
      return {"math.sqrt"};
    case Opcode::kSin:
      return {"math.sin"};
    case Opcode::kCos:
      return {"math.cos"};
    case Opcode::kPow:
      return {"math.powf"};
    case Opcode::kAdd:
      return {"arith.addf", "arith.addi"};
    case Opcode::kSub:
      return {"arith.subf", "arith.subi"};
    case Opcode::kMul:
      return {"arith.mulf", "arith.muli"};
    case Opcode::kDiv:
      return {"arith.divf", "arith.divsi", "arith.divui"};
    case Opcode::kRem:
      return {"arith.remf", "arith.remsi", "arith.remui"};
    case Opcode::kAnd:
      return {nullptr, "arith.andi"};
    case Opcode::kOr:
      return {nullptr, "arith.ori"};
    case Opcode::kNot:
    case Opcode::kXor:
      return {nullptr, "arith.xori"};
    case Opcode::kShl:
      return {nullptr, "arith.shli"};
    case Opcode::kShr:
      return {nullptr, "arith.shrsi", "arith.shrui"};
    default:
      return {"arith.select", "arith.select"};
  }
}

std::pair<arith::CmpFPredicate, arith::CmpIPredicate> PredicatesOf(Opcode opcode, bool is_signed) {
  using F = arith::CmpFPredicate;
  using I = arith::CmpIPredicate;
  switch (opcode) {
    case Opcode::kEq:
      return {F::OEQ, I::eq};
    case Opcode::kNe:
      return {F::UNE, I::ne};
    case Opcode::kLt:
      return {F::OLT, is_signed ? I::slt : I::ult};
    default:
      return {F::OLE, is_signed ? I::sle : I::ule};
  }
}

int BitWidth(DType dtype) {
  return dtype == DType::kBool ? 1 : 8 * static_cast<int>(ByteWidth(dtype));
}

// What memory holds.
DType StoredDType(DType dtype) { return dtype == DType::kBool ? DType::kU8 : dtype; }

llvm::SmallVector<mlir::Value> ValuesOf(llvm::ArrayRef<Val> vals) {
  return llvm::map_to_vector(vals, [](const Val& val) { return val.value; });
}

Vals Rebind(Vals vals, mlir::ValueRange values) {
  for (const auto [val, value] : llvm::zip(vals, values)) val.value = value;
  return vals;
}

}  // namespace

int Val::lanes() const {
  const auto vector = mlir::dyn_cast<mlir::VectorType>(value.getType());
  return vector ? static_cast<int>(vector.getNumElements()) : 0;
}

Val Val::Like(double number) const { return simd->Constant(dtype, BitsOf(dtype, number)); }
Val Val::LikeInteger(int64_t number) const { return simd->Constant(dtype, BitsOf(dtype, number)); }

Pointer Pointer::operator+(Val elements) const { return simd->Advance(*this, elements); }
Pointer Pointer::operator+(int64_t elements) const {
  return elements == 0 ? *this : *this + simd->Integer(elements);
}

template <typename Op, typename... Arguments>
Op Simd::Make(Arguments&&... arguments) {
  return Op::create(builder_, builder_.getUnknownLoc(), std::forward<Arguments>(arguments)...);
}

void Simd::RegisterDialects(mlir::DialectRegistry& registry) {
  registry.insert<arith::ArithDialect, mlir::func::FuncDialect, LLVM::LLVMDialect,
                  math::MathDialect, mlir::scf::SCFDialect, mlir::vector::VectorDialect>();
}

mlir::OpBuilder Simd::StartCpuFunction(mlir::OpBuilder builder, llvm::StringRef name) {
  const mlir::Location location = builder.getUnknownLoc();
  const mlir::Type pointer = LLVM::LLVMPointerType::get(builder.getContext());
  auto function = mlir::func::FuncOp::create(
      builder, location, name,
      builder.getFunctionType({pointer, builder.getI64Type(), builder.getI64Type(), pointer}, {}));
  builder.setInsertionPointToStart(function.addEntryBlock());
  builder.setInsertionPoint(mlir::func::ReturnOp::create(builder, location));
  return builder;
}

Simd::Simd(mlir::OpBuilder builder, const SimdTarget& target, int argument_count)
    : builder_(builder),
      target_(target),
      function_(builder.getBlock()->getParentOp()),
      parameters_(builder.getBlock()->getArguments()),
      argument_count_(argument_count) {}

uint32_t Simd::AlignmentOf(DType dtype, int whole_lanes) const {
  const auto bytes = static_cast<uint32_t>(ByteWidth(dtype));
  return target_.is_gpu ? std::clamp(bytes * whole_lanes, bytes, 16U) : bytes;
}

mlir::Type Simd::TypeOf(DType dtype, int lanes) {
  const bool is_native_float = IsFloat(dtype) && !IsHalf(dtype);
  const mlir::Type element = is_native_float ? ir::ToMlirType(dtype, builder_.getContext())
                                             : builder_.getIntegerType(BitWidth(dtype));
  return lanes == 0 ? element : mlir::VectorType::get(lanes, element);
}

Pointer Simd::Argument(int index, DType dtype) {
  const Pointer slot = Pointer{this, parameters_[0], DType::kI64} + index;
  const mlir::Type generic = parameters_[0].getType();
  if (!target_.is_gpu) return {this, Make<LLVM::LoadOp>(generic, slot.address), dtype};
  constexpr unsigned kGlobalAddressSpace = 1;
  auto global = Make<LLVM::LoadOp>(
      LLVM::LLVMPointerType::get(builder_.getContext(), kGlobalAddressSpace), slot.address);
  return {this, Make<LLVM::AddrSpaceCastOp>(generic, global), dtype};
}

Val Simd::HasPackedOperand() {
  return Cast(Load(Pointer{this, parameters_[0], DType::kI64} +
                   KEEN_KERNEL_PACKED_OPERAND_WORD(argument_count_)),
              DType::kBool);
}

// At the function's start: LLVM could not tell that stores leave the parameters alone.
Val Simd::Parameter(int64_t parameter, DType dtype) {
  Val& loaded = loaded_parameters_[{parameter, dtype}];
  if (loaded) return loaded;
  const mlir::OpBuilder::InsertionGuard guard(builder_);
  builder_.setInsertionPointToStart(&function_->getRegion(0).front());
  Pointer slot = Pointer{this, parameters_[0], DType::kI64} +
                 (KEEN_KERNEL_FIRST_PARAMETER_WORD(argument_count_) + parameter - kFirstParameter);
  slot.dtype = dtype;
  return loaded = Load(slot);
}

Pointer Simd::Scratch(Val byte_offset, DType dtype) {
  return {this, (Pointer{this, parameters_[3], DType::kU8} + byte_offset).address, dtype};
}

Val Simd::Constant(DType dtype, uint64_t bits) {
  const mlir::Type type = TypeOf(dtype, 0);
  const llvm::APInt word(BitWidth(dtype), bits, /*isSigned=*/false, /*implicitTrunc=*/true);
  auto float_type = mlir::dyn_cast<mlir::FloatType>(type);
  const mlir::TypedAttr value =
      float_type ? mlir::TypedAttr(builder_.getFloatAttr(
                       type, llvm::APFloat(float_type.getFloatSemantics(), word)))
                 : builder_.getIntegerAttr(type, word);
  return {this, Make<arith::ConstantOp>(value), dtype};
}

Val Simd::Steps(int width, int64_t step) {
  if (IsParameter(step)) return Steps(width, 1) * Size(step);
  llvm::SmallVector<int64_t> steps;
  for (uint64_t lane = 0; lane < width; ++lane) steps.push_back(static_cast<int64_t>(lane * step));
  return {this, Make<arith::ConstantOp>(builder_.getI64VectorAttr(steps)), DType::kI64};
}

Val Simd::Mask(Lanes lanes) {
  if (lanes.count) return Cast(Steps(lanes.width, 1), DType::kI32) < Cast(lanes.count, DType::kI32);
  llvm::SmallVector<bool> bits(lanes.active, true);
  bits.resize(lanes.width, false);
  return {this, Make<arith::ConstantOp>(builder_.getBoolVectorAttr(bits)), DType::kBool};
}

Val Simd::Instruction(Opcode opcode, llvm::ArrayRef<Val> operands) {
  const DType dtype = operands.back().dtype;
  if (opcode == Opcode::kNeg && !IsFloat(dtype)) return operands[0].Like(0) - operands[0];
  llvm::SmallVector<Val, 3> inputs(operands);
  if (opcode == Opcode::kNot) inputs.push_back(Constant(dtype, ~uint64_t{0}));
  int lanes = 0;
  for (const Val& input : inputs) lanes = std::max(lanes, input.lanes());
  for (Val& input : inputs) input = Splat(input, lanes);

  if (IsComparison(opcode)) {
    const auto [for_float, for_integer] = PredicatesOf(opcode, IsSigned(dtype));
    if (IsFloat(dtype))
      return {this, Make<arith::CmpFOp>(for_float, inputs[0].value, inputs[1].value), DType::kBool};
    return {this, Make<arith::CmpIOp>(for_integer, inputs[0].value, inputs[1].value), DType::kBool};
  }
  const InstructionNames names = NamesOf(opcode);
  const char* name = IsFloat(dtype)    ? names.for_float
                     : IsSigned(dtype) ? names.for_signed
                                       : names.for_unsigned;
  const mlir::OperationState state(builder_.getUnknownLoc(), name, ValuesOf(inputs),
                                   {TypeOf(dtype, lanes)});
  return {this, builder_.create(state)->getResult(0), dtype};
}

Val Simd::Cast(Val value, DType dtype) {
  const DType from = value.dtype;
  if (dtype == DType::kBool) return Apply(Opcode::kNe, value, value.Like(0));
  const mlir::Type type = TypeOf(dtype, value.lanes());
  const mlir::Type f16 = value.lanes() == 0
                             ? mlir::Type(builder_.getF16Type())
                             : mlir::VectorType::get(value.lanes(), builder_.getF16Type());
  const bool widens = BitWidth(dtype) > BitWidth(from);
  mlir::Value cast = value.value;
  if (from == DType::kF16) {
    cast = Make<arith::ExtFOp>(type, Make<arith::BitcastOp>(f16, cast), arith::FastMathFlagsAttr());
  } else if (dtype == DType::kF16) {
    cast = Make<arith::BitcastOp>(type, Make<arith::TruncFOp>(f16, cast));
  } else if (type != cast.getType()) {
    const char* name = !widens ? "arith.trunci" : IsSigned(from) ? "arith.extsi" : "arith.extui";
    if (IsFloat(dtype)) name = IsSigned(from) ? "arith.sitofp" : "arith.uitofp";
    if (IsFloat(from)) name = IsSigned(dtype) ? "arith.fptosi" : "arith.fptoui";
    if (IsFloat(from) && IsFloat(dtype)) name = widens ? "arith.extf" : "arith.truncf";
    cast = builder_.create(mlir::OperationState(builder_.getUnknownLoc(), name, cast, {type}))
               ->getResult(0);
  }
  return {this, cast, dtype};
}

Val Simd::Bitcast(Val value, DType dtype) {
  const mlir::Type type = TypeOf(dtype, value.lanes());
  return {this,
          type == value.value.getType() ? value.value : Make<arith::BitcastOp>(type, value.value),
          dtype};
}

Val Simd::MultiplyAdd(Val a, Val b, Val c) {
  if (!target_.has_fma_and_conversions || !IsFloat(a.dtype)) return a * b + c;
  const int lanes = std::max({a.lanes(), b.lanes(), c.lanes()});
  if (lanes == 0) return {this, Make<math::FmaOp>(a.value, b.value, c.value), a.dtype};
  return {this,
          Make<mlir::vector::FMAOp>(Splat(a, lanes).value, Splat(b, lanes).value,
                                    Splat(c, lanes).value),
          a.dtype};
}

Val Simd::MultiplyAddWords(Val a, Val b, Val c) {
  const bool is_float = IsFloat(c.dtype);
  const int64_t lanes = c.lanes();
  const auto parts = is_float ? mlir::VectorType::get(2 * lanes, builder_.getBF16Type())
                              : mlir::VectorType::get(4 * lanes, builder_.getI8Type());
  const std::string name = absl::StrCat(
      is_float ? "llvm.x86.avx512bf16.dpbf16ps." : "llvm.x86.avx512.vpdpbusd.", 32 * lanes);
  const llvm::SmallVector<mlir::Value> operands = {c.value, Make<LLVM::BitcastOp>(parts, a.value),
                                                   Make<LLVM::BitcastOp>(parts, b.value)};
  c.value = Make<LLVM::CallIntrinsicOp>(c.value.getType(), builder_.getStringAttr(name),
                                        mlir::ValueRange(operands))
                .getResult(0);
  return c;
}

Val Simd::Splat(Val value, int width) {
  if (value.lanes() == width) return value;
  const auto type = mlir::cast<mlir::VectorType>(TypeOf(value.dtype, width));
  if (auto constant = value.value.getDefiningOp<arith::ConstantOp>()) {
    return {this,
            Make<arith::ConstantOp>(
                mlir::DenseElementsAttr::get(type, mlir::Attribute(constant.getValue()))),
            value.dtype};
  }
  return {this, Make<mlir::vector::BroadcastOp>(type, value.value), value.dtype};
}

Val Simd::Shuffle(Val a, Val b, llvm::ArrayRef<int64_t> order) {
  return {this, Make<mlir::vector::ShuffleOp>(a.value, b.value, order), a.dtype};
}

Val Simd::FirstLane(Val vector) {
  return {this, Make<mlir::vector::ExtractOp>(vector.value, 0), vector.dtype};
}

Pointer Simd::Advance(Pointer pointer, Val elements) {
  mlir::Type type = parameters_[0].getType();
  if (elements.lanes() != 0) type = mlir::VectorType::get(elements.lanes(), type);
  pointer.address = Make<LLVM::GEPOp>(type, TypeOf(StoredDType(pointer.dtype), 0), pointer.address,
                                      mlir::ValueRange(elements.value));
  return pointer;
}

Pointer Simd::Choose(Val condition, Pointer a, Pointer b) {
  a.address = Make<LLVM::SelectOp>(condition.value, a.address, b.address);
  return a;
}

Val Simd::Load(Pointer pointer) { return Load(pointer, Val{}, 0); }
void Simd::Store(Pointer pointer, Val value) { Store(pointer, value, {0, 0}); }

Val Simd::Load(Pointer pointer, Lanes lanes) {
  return Load(pointer, lanes.is_partial() ? Mask(lanes) : Val{}, lanes.width);
}

Val Simd::Load(Pointer pointer, Val mask, int width) {
  const DType stored = StoredDType(pointer.dtype);
  const mlir::Type type = TypeOf(stored, width);
  const auto alignment = static_cast<uint32_t>(ByteWidth(stored));
  const bool is_gather = mlir::isa<mlir::VectorType>(pointer.address.getType());
  Val loaded{this, nullptr, stored};
  if (!mask && !is_gather) {
    loaded.value = Make<LLVM::LoadOp>(type, pointer.address, AlignmentOf(stored, width));
  } else {
    const mlir::Value zeros = Splat(Constant(stored, 0), width).value;
    if (is_gather) {
      loaded.value = Make<LLVM::masked_gather>(
          type, pointer.address, (mask ? mask : Mask({width, width})).value, zeros, alignment);
    } else {
      loaded.value = Make<LLVM::MaskedLoadOp>(type, pointer.address, mask.value, zeros, alignment);
    }
  }
  return stored == pointer.dtype ? loaded : Cast(loaded, pointer.dtype);
}

// A fixed part of a vector is stored in pieces whose lengths are powers of two. A masked store
// would be slower on AMD, and LLVM 22 writes too many bytes for one that truncates a single fixed
// lane.
void Simd::Store(Pointer pointer, Val value, Lanes lanes) {
  const DType stored = StoredDType(pointer.dtype);
  const Val data = Splat(stored == pointer.dtype ? value : Cast(value, stored), lanes.width);
  const auto alignment = static_cast<uint32_t>(ByteWidth(stored));
  if (mlir::isa<mlir::VectorType>(pointer.address.getType())) {
    Make<LLVM::masked_scatter>(data.value, pointer.address, Mask(lanes).value, alignment);
  } else if (lanes.count) {
    Make<LLVM::MaskedStoreOp>(data.value, pointer.address, Mask(lanes).value, alignment);
  } else if (lanes.active == lanes.width) {
    Make<LLVM::StoreOp>(data.value, pointer.address, AlignmentOf(stored, lanes.width));
  } else {
    for (int64_t first = 0, count = 0; first < lanes.active; first += count) {
      count = static_cast<int64_t>(llvm::bit_floor<uint64_t>(lanes.active - first));
      const Val piece = Shuffle(data, data, llvm::to_vector(llvm::seq(first, first + count)));
      Make<LLVM::StoreOp>(piece.value, (pointer + first).address, alignment);
    }
  }
}

void Simd::StoreApart(Pointer pointer, int step, Val value, Lanes lanes) {
  const DType stored = StoredDType(pointer.dtype);
  const Val data = Splat(stored == pointer.dtype ? value : Cast(value, stored), lanes.width);
  llvm::SmallVector<int64_t> order(llvm::PowerOf2Ceil(step) * lanes.width, lanes.width);
  for (int64_t lane = 0; lane < lanes.width; ++lane) order[lane * step] = lane;
  const Val mask = Shuffle(Mask(lanes), Mask({lanes.width, 0}), order);
  Make<LLVM::MaskedStoreOp>(Shuffle(data, data, order).value, pointer.address, mask.value,
                            static_cast<uint32_t>(ByteWidth(stored)));
}

void Simd::Prefetch(Pointer pointer, bool for_writing) {
  constexpr uint32_t kIntoL2 = 2;
  constexpr uint32_t kDataCache = 1;
  Make<LLVM::Prefetch>(pointer.address, for_writing ? 1U : 0U, kIntoL2, kDataCache);
}

void Simd::FreeVectorRegisters() {
  constexpr int kMostRegisters = 32;
  std::string clobbers;
  for (int i = 0; i < kMostRegisters; ++i)
    absl::StrAppend(&clobbers, i > 0 ? "," : "", "~{xmm", i, "}");
  LLVM::InlineAsmOp::create(
      builder_, builder_.getUnknownLoc(), mlir::Type(), mlir::ValueRange(), "", clobbers,
      /*has_side_effects=*/true, /*is_align_stack=*/false, LLVM::tailcallkind::TailCallKind::None,
      LLVM::AsmDialectAttr(), mlir::ArrayAttr());
}

Vals Simd::For(Val begin, Val end, int64_t step, const Vals& initial, LoopBody body) {
  auto loop = Make<mlir::scf::ForOp>(
      begin.value, end.value, Integer(step).value, ValuesOf(initial),
      [](mlir::OpBuilder&, mlir::Location, mlir::Value, mlir::ValueRange) {});
  const mlir::OpBuilder::InsertionGuard guard(builder_);
  builder_.setInsertionPointToEnd(loop.getBody());
  const Vals carried =
      body({this, loop.getInductionVar(), DType::kI64}, Rebind(initial, loop.getRegionIterArgs()));
  Make<mlir::scf::YieldOp>(ValuesOf(carried));
  return Rebind(initial, loop.getResults());
}

void Simd::For(Val begin, Val end, int64_t step, llvm::function_ref<void(Val)> body) {
  For(begin, end, step, {}, [&](Val counter, const Vals&) {
    body(counter);
    return Vals();
  });
}

Vals Simd::If(Val condition, llvm::function_ref<Vals()> then, const Vals& otherwise) {
  const llvm::SmallVector<mlir::Value> others = ValuesOf(otherwise);
  auto branch = Make<mlir::scf::IfOp>(mlir::ValueRange(others).getTypes(), condition.value,
                                      /*addThenBlock=*/true, /*addElseBlock=*/true);
  const mlir::OpBuilder::InsertionGuard guard(builder_);
  builder_.setInsertionPointToEnd(branch.thenBlock());
  const Vals results = then();
  Make<mlir::scf::YieldOp>(ValuesOf(results));
  builder_.setInsertionPointToEnd(branch.elseBlock());
  Make<mlir::scf::YieldOp>(others);
  return Rebind(otherwise, branch.getResults());
}

void Simd::IfElse(Val condition, llvm::function_ref<void()> then,
                  llvm::function_ref<void()> otherwise) {
  auto branch = Make<mlir::scf::IfOp>(condition.value, /*withElseRegion=*/true);
  const mlir::OpBuilder::InsertionGuard guard(builder_);
  builder_.setInsertionPointToStart(branch.thenBlock());
  then();
  builder_.setInsertionPointToStart(branch.elseBlock());
  otherwise();
}

}  // namespace keen::compiler
