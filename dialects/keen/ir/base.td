#ifndef KEEN_BASE_TD
#define KEEN_BASE_TD

include "dialects/keen/ir/interfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Keen_Dialect : Dialect {
  let name = "keen";
  let cppNamespace = "::keen::ir";
  let summary = "The primitives that every TensorFlow op expands into. They work on tensors with static shapes.";
  let description = [{
    The interpreter, the passes and the back ends are written for each primitive and never for a
    TensorFlow op, so the set of primitives is kept small. Anything that can be composed from others
    is left out. For example, `rsqrt` is a division and a square root, `argmax` is two reductions,
    `reverse` is a slice, and a complex tensor is a real one with a last axis of size 2. Variables
    and control flow stay on the host and never appear in the IR.

    Every primitive has a defined result for every input and never reads outside its operands, so a
    kernel cannot fail. These rules hold for all of them:

    - Operands never broadcast implicitly.
    - The types `i8` to `i64` are signed, `ui8` to `ui64` are unsigned, and `i1` is a bool.
    - Integer arithmetic wraps around.
    - Arithmetic on `f16` and `bf16` is done in `f32` and rounded once.
    - A denormal `f32` or `f64` operand of arithmetic counts as zero.
    - Simplification never changes a result. It does not reassociate, and it does not assume that
      values are finite.

    A program is a `func.func` with one block. It may call other functions with `func.call`, and
    every pipeline starts by inlining those calls.

    A traced op has a location that names its TensorFlow op, such as `loc("MatMul")`. If a graph node
    called that op, the location names both, as in `loc("dense/MatMul"("MatMul"))`. Diagnostics and
    profiles use these names.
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

// `opcode` is the name in lib/ir/opcodes.def, and `rule` is a function of factor_rule.h. The typing
// rule that the op builder checks is the verifier, and the interpreter is the constant folder.
class Keen_Primitive<string mnemonic, string opcode, string rule, list<Trait> traits = []>
    : Op<Keen_Dialect, mnemonic,
         traits # [Pure, Keen_PrimitiveOpInterface, Keen_FactorRuleOpInterface]> {
  let results = (outs Keen_Tensor:$result);
  let hasVerifier = 1;
  let hasFolder = 1;

  code commonDeclarations = [{
    ::keen::Opcode getOpcode() { return ::keen::Opcode::k}] # opcode # [{; }
    FactorRule getFactorRule() { return }] # rule # [{(*this); }
  }];
  code commonDefinitions = [{
    ::llvm::LogicalResult $cppClass::verify() { return VerifyPrimitive(*this); }
    ::mlir::OpFoldResult $cppClass::fold(FoldAdaptor adaptor) {
      return FoldPrimitive(*this, adaptor.getOperands());
    }
  }];
  let extraClassDeclaration = commonDeclarations;
  let extraClassDefinition = commonDefinitions;
}

// An op with an attribute `axis`. list_attributes.h says why it has an encoding of its own.
class Keen_AxisOp<string mnemonic, string opcode, string rule, list<Trait> traits = []>
    : Keen_Primitive<mnemonic, opcode, rule, traits> {
  let useCustomPropertiesEncoding = 1;
  let extraClassDefinition = commonDefinitions # [{
    ::llvm::LogicalResult $cppClass::readProperties(::mlir::DialectBytecodeReader& reader,
                                                    ::mlir::OperationState& state) {
      return ReadLists<$cppClass>(reader, state);
    }
    void $cppClass::writeProperties(::mlir::DialectBytecodeWriter& writer) {
      WriteLists(*this, writer);
    }
  }];
}

class Keen_UnaryOp<string mnemonic, string opcode, string text>
    : Keen_Primitive<mnemonic, opcode, "ElementwiseRule", [SameOperandsAndResultType]> {
  let summary = text;
  let arguments = (ins Keen_Tensor:$operand);
  let assemblyFormat = "$operand attr-dict `:` type($result)";
}

class Keen_BinaryOp<string mnemonic, string opcode, string text>
    : Keen_Primitive<mnemonic, opcode, "ElementwiseRule", [SameOperandsAndResultType]> {
  let summary = text;
  let arguments = (ins Keen_Tensor:$lhs, Keen_Tensor:$rhs);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` type($result)";
}

class Keen_BoolsLike<string source, string bools> : TypesMatchWith<
    bools # " is a tensor of i1 with the shape of " # source, source, bools, "BoolsLike($_self)">;

class Keen_CompareOp<string mnemonic, string opcode, string text>
    : Keen_Primitive<mnemonic, opcode, "ElementwiseRule",
                     [SameTypeOperands, Keen_BoolsLike<"lhs", "result">]> {
  let summary = text;
  let arguments = (ins Keen_Tensor:$lhs, Keen_Tensor:$rhs);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` type($lhs)";
}

// One operand, and a result whose type says the rest.
class Keen_RetypeOp<string mnemonic, string opcode, string rule, string text>
    : Keen_Primitive<mnemonic, opcode, rule> {
  let summary = text;
  let arguments = (ins Keen_Tensor:$operand);
  let assemblyFormat = "$operand attr-dict `:` type($operand) `->` type($result)";
}

class Keen_ScatterBase<string mnemonic, string opcode, string text>
    : Keen_AxisOp<mnemonic, opcode, "WholeAxisRule", [AllTypesMatch<["base", "result"]>]> {
  let summary = text;
  let description = [{
    A scatter is the reverse of `gather`. `indices` and `updates` have the same shape, which may
    differ from that of `base` only along `axis`. Along axis 0 of a matrix, `updates[i][j]` goes to
    `result[indices[i][j]][j]`. Updates are applied in order, and each is rounded on its own. An
    update whose index is out of range is dropped. To scatter whole rows, broadcast the indices.
  }];
  let arguments = (ins Keen_Tensor:$base, Keen_Tensor:$indices, Keen_Tensor:$updates,
                       I64Attr:$axis);
  let assemblyFormat = [{
    $base `at` $indices `along` ` ` `[` $axis `]` `with` $updates attr-dict
    `:` type($indices) `,` type($updates) `into` type($base)
  }];
}

class Keen_ScanOp<string mnemonic, string opcode, string text>
    : Keen_AxisOp<mnemonic, opcode, "WholeAxisRule", [SameOperandsAndResultType]> {
  let summary = text;
  let description = [{
    A scan accumulates the elements along `axis` into a total, strictly in order. It starts from the
    last element if it is marked `reverse`. Each result is the total after that element, or the total
    before it if the scan is marked `exclusive`. Totals of `f16` and `bf16` are kept in `f32`.

    ```mlir
    %sums = keen.scan_sum %x along [0] reverse exclusive : tensor<8xf32>
    ```

    The parser also reads `step [-1]` as `reverse` and `lag [1]` as `exclusive`, when both `step` and
    `lag` are given.
  }];
  let arguments = (ins Variadic<Keen_Tensor>:$inputs, I64Attr:$axis, UnitAttr:$reverse,
                       UnitAttr:$exclusive);
  let assemblyFormat = [{
    $inputs `along` ` ` `[` $axis `]` `` custom<ScanOrder>($reverse, $exclusive) attr-dict
    `:` type($result)
  }];
}

class Keen_ReduceOp<string mnemonic, string opcode, string text>
    : Keen_Primitive<mnemonic, opcode, "ReductionRule"> {
  let summary = text;
  let description = [{
    `axes` must be in increasing order, and the result does not have those axes. The elements may be
    combined in any order.
  }];
  let arguments = (ins Keen_Tensor:$operand, DenseI64ArrayAttr:$axes);
  let assemblyFormat = "$operand `over` $axes attr-dict `:` type($operand) `->` type($result)";
}

class Keen_BlockOp<string mnemonic, string opcode, string text>
    : Keen_Primitive<mnemonic, opcode, "WholeRule"> {
  let summary = text;
  let description = [{
    `split_axes` is as in `shard`. Devices that differ along a mesh axis marked -1 act independently.
    When an axis of size `n` is split `k` ways, each block has size `ceil(n / k)`. The part of a block
    that lies beyond `n` is zero when the block is made, and is dropped when it is gathered.
  }];
  let arguments = (ins Keen_Tensor:$operand, DenseI64ArrayAttr:$split_axes);
  let assemblyFormat = [{
    $operand `along` $split_axes attr-dict `:` type($operand) `->` type($result)
  }];
}

class Keen_AllReduceOp<string mnemonic, string opcode, string text>
    : Keen_Primitive<mnemonic, opcode, "WholeRule", [SameOperandsAndResultType]> {
  let summary = text;
  let description = [{
    `mesh_axes` lists the axes of the mesh to combine across, by number. The values are combined in
    the order of the devices.
  }];
  let arguments = (ins Keen_Tensor:$operand, DenseI64ArrayAttr:$mesh_axes);
  let assemblyFormat = "$operand `across` $mesh_axes attr-dict `:` type($result)";
}

#endif  // KEEN_BASE_TD
