#ifndef KEEN_BASE_TD
#define KEEN_BASE_TD

include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Keen_Dialect : Dialect {
  let name = "keen";
  let cppNamespace = "::keen::ir";
  let summary = "Primitives on statically shaped tensors, which every TensorFlow op expands into.";
  let description = [{
    The interpreter, the passes and the back end are written per primitive, never per TensorFlow
    op, so the set is small. What can be composed is left out: `rsqrt` is a division and a square
    root, `argmax` two reductions, `reverse` a slice, and a complex tensor a real one with a last
    axis of 2. Variables and control flow stay on the host and never appear.

    Every primitive is total. It has a defined result for every input and stays within its
    operands, so kernels cannot fail. Operands never broadcast implicitly. `i8` to `i64` are
    signed, `ui8` to `ui64` unsigned, and `i1` is a bool. Integer arithmetic wraps. Arithmetic on
    `f16` and `bf16` is done in `f32` and rounded once. Denormal `f32` and `f64` operands of
    arithmetic count as zero.

    Simplification never changes a result: it neither reassociates nor assumes that values are
    finite.
  }];
  let hasConstantMaterializer = 1;
  let hasOperationAttrVerify = 1;
  let hasRegionArgAttrVerify = 1;
  let hasRegionResultAttrVerify = 1;
  let useDefaultAttributePrinterParser = 1;
  let extraClassDeclaration = "void RegisterAttributes();";
}

def Keen_Tensor : RankedTensorOf<
    [I1, I8, I16, I32, I64, UI8, UI16, UI32, UI64, F16, BF16, F32, F64],
    [HasStaticShapePred, CPred<"!::llvm::cast<::mlir::RankedTensorType>($_self).getEncoding()">]> {
  let summary = "static tensor of bools, integers or floats";
}

def Keen_PrimitiveOpInterface : OpInterface<"PrimitiveOp"> {
  let cppNamespace = "::keen::ir";
  let description = "An op that stands for a `keen::Opcode`.";
  let methods = [InterfaceMethod<"", "::keen::Opcode", "getOpcode">];
}

// `opcode` is the name in lib/ir/opcodes.def. The typing rule that the op builder checks
// is the verifier, and the interpreter is the constant folder.
class Keen_Primitive<string mnemonic, string opcode, list<Trait> traits = []>
    : Op<Keen_Dialect, mnemonic, traits # [Pure, Keen_PrimitiveOpInterface]> {
  let results = (outs Keen_Tensor:$result);
  let hasVerifier = 1;
  let hasFolder = 1;
  let extraClassDeclaration =
      "::keen::Opcode getOpcode() { return ::keen::Opcode::k" # opcode # "; }";
  let extraClassDefinition = [{
    ::llvm::LogicalResult $cppClass::verify() { return VerifyPrimitive(*this); }
    ::mlir::OpFoldResult $cppClass::fold(FoldAdaptor adaptor) {
      return FoldPrimitive(*this, adaptor.getOperands());
    }
  }];
}

class Keen_UnaryOp<string mnemonic, string opcode, string text>
    : Keen_Primitive<mnemonic, opcode, [SameOperandsAndResultType]> {
  let summary = text;
  let arguments = (ins Keen_Tensor:$operand);
  let assemblyFormat = "$operand attr-dict `:` type($result)";
}

class Keen_BinaryOp<string mnemonic, string opcode, string text>
    : Keen_Primitive<mnemonic, opcode, [SameOperandsAndResultType]> {
  let summary = text;
  let arguments = (ins Keen_Tensor:$lhs, Keen_Tensor:$rhs);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` type($result)";
}

class Keen_BoolsLike<string source, string bools> : TypesMatchWith<
    bools # " is a tensor of i1 with the shape of " # source, source, bools, "BoolsLike($_self)">;

class Keen_CompareOp<string mnemonic, string opcode, string text>
    : Keen_Primitive<mnemonic, opcode, [SameTypeOperands, Keen_BoolsLike<"lhs", "result">]> {
  let summary = text;
  let arguments = (ins Keen_Tensor:$lhs, Keen_Tensor:$rhs);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` type($lhs)";
}

// One operand, and a result whose type says the rest.
class Keen_RetypeOp<string mnemonic, string opcode, string text>
    : Keen_Primitive<mnemonic, opcode> {
  let summary = text;
  let arguments = (ins Keen_Tensor:$operand);
  let assemblyFormat = "$operand attr-dict `:` type($operand) `->` type($result)";
}

class Keen_ScatterBase<string mnemonic, string opcode, string text>
    : Keen_Primitive<mnemonic, opcode, [AllTypesMatch<["base", "result"]>]> {
  let summary = text;
  let description = [{
    The dual of `gather`. `indices` and `updates` have one shape, which differs from that of `base`
    only along the axis. Along axis 0 of a matrix, `updates[i][j]` goes to `result[indices[i][j]][j]`.
    Updates apply in order, each with its own rounding, and those whose index is out of range are
    dropped. Whole rows are scattered by broadcasting the indices.
  }];
  let arguments = (ins Keen_Tensor:$base, Keen_Tensor:$indices, Keen_Tensor:$updates,
                       DenseI64ArrayAttr:$axes);
  let assemblyFormat = [{
    $base `at` $indices `along` $axes `with` $updates attr-dict `:` type($indices) `,` type($updates)
    `into` type($base)
  }];
}

class Keen_ScanOp<string mnemonic, string opcode, string text>
    : Keen_Primitive<mnemonic, opcode, [SameOperandsAndResultType]> {
  let summary = text;
  let description = [{
    Takes the elements along the axis into a total, strictly in order: forwards if `step` is `[1]`,
    and backwards if it is `[-1]`. The result is the total after each element, or with `lag [1]`,
    the total before it. Totals of f16 and bf16 are kept in f32.
  }];
  let arguments = (ins Variadic<Keen_Tensor>:$inputs, DenseI64ArrayAttr:$axes,
                       DenseI64ArrayAttr:$strides, DenseI64ArrayAttr:$offsets);
  let assemblyFormat = [{
    $inputs `along` $axes `step` $strides `lag` $offsets attr-dict `:` type($result)
  }];
}

class Keen_ReduceOp<string mnemonic, string opcode, string text>
    : Keen_Primitive<mnemonic, opcode> {
  let summary = text;
  let description = "`axes` increase, and the result lacks them. Elements combine in any order.";
  let arguments = (ins Keen_Tensor:$operand, DenseI64ArrayAttr:$axes);
  let assemblyFormat = "$operand `over` $axes attr-dict `:` type($operand) `->` type($result)";
}

class Keen_BlockOp<string mnemonic, string opcode, string text>
    : Keen_Primitive<mnemonic, opcode> {
  let summary = text;
  let description = [{
    `axes` is as in `shard`, and the devices that differ along its other mesh axes act apart. An axis
    of size `n` that is split `k` ways has blocks of `ceil(n / k)`; what lies beyond `n` is zero when
    it is made, and is dropped when it is gathered.
  }];
  let arguments = (ins Keen_Tensor:$operand, DenseI64ArrayAttr:$axes);
  let assemblyFormat = "$operand `along` $axes attr-dict `:` type($operand) `->` type($result)";
}

class Keen_AllReduceOp<string mnemonic, string opcode, string text>
    : Keen_Primitive<mnemonic, opcode, [SameOperandsAndResultType]> {
  let summary = text;
  let description = "`axes` are the mesh's, by number. The devices' values combine in their order.";
  let arguments = (ins Keen_Tensor:$operand, DenseI64ArrayAttr:$axes);
  let assemblyFormat = "$operand `across` $axes attr-dict `:` type($result)";
}

#endif  // KEEN_BASE_TD
