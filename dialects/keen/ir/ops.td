#ifndef KEEN_OPS_TD
#define KEEN_OPS_TD

include "dialects/keen/ir/base.td"
include "mlir/IR/BuiltinAttributeInterfaces.td"

// Elementwise

def Keen_NegOp : Keen_UnaryOp<"neg", "Neg", "Negation">;
def Keen_AbsOp : Keen_UnaryOp<"abs", "Abs", "Absolute value; the least integer stays as it is">;
def Keen_NotOp : Keen_UnaryOp<"not", "Not", "Logical or bitwise complement">;
def Keen_FloorOp : Keen_UnaryOp<"floor", "Floor", "Rounds down">;
def Keen_CeilOp : Keen_UnaryOp<"ceil", "Ceil", "Rounds up">;
def Keen_RoundOp : Keen_UnaryOp<"round", "Round", "Rounds to the nearest integer, ties to even">;
def Keen_SqrtOp : Keen_UnaryOp<"sqrt", "Sqrt", "Square root">;
def Keen_ExpOp : Keen_UnaryOp<"exp", "Exp", "Exponential">;
def Keen_Expm1Op : Keen_UnaryOp<"expm1", "Expm1", "`exp(x) - 1`, accurate near zero">;
def Keen_LogOp : Keen_UnaryOp<"log", "Log", "Natural logarithm">;
def Keen_Log1pOp : Keen_UnaryOp<"log1p", "Log1p", "`log(1 + x)`, accurate near zero">;
def Keen_TanhOp : Keen_UnaryOp<"tanh", "Tanh", "Hyperbolic tangent">;
def Keen_SinOp : Keen_UnaryOp<"sin", "Sin", "Sine">;
def Keen_CosOp : Keen_UnaryOp<"cos", "Cos", "Cosine">;

def Keen_AddOp : Keen_BinaryOp<"add", "Add", "Sum">;
def Keen_SubOp : Keen_BinaryOp<"sub", "Sub", "Difference">;
def Keen_MulOp : Keen_BinaryOp<"mul", "Mul", "Product">;
def Keen_DivOp : Keen_BinaryOp<"div", "Div", "Quotient; integers truncate, and give 0 for a zero divisor">;
def Keen_RemOp : Keen_BinaryOp<"rem", "Rem", "Remainder with the sign of `lhs`; integers give 0 for a zero divisor">;
def Keen_PowOp : Keen_BinaryOp<"pow", "Pow", "Power, as C's `pow`; an integer exponent is read as unsigned">;
def Keen_MaxOp : Keen_BinaryOp<"max", "Max", "The greater; NaN if either is, and `rhs` if they are equal">;
def Keen_MinOp : Keen_BinaryOp<"min", "Min", "The lesser; NaN if either is, and `rhs` if they are equal">;
def Keen_AndOp : Keen_BinaryOp<"and", "And", "Logical or bitwise and">;
def Keen_OrOp : Keen_BinaryOp<"or", "Or", "Logical or bitwise or">;
def Keen_XorOp : Keen_BinaryOp<"xor", "Xor", "Logical or bitwise exclusive or">;
def Keen_ShlOp : Keen_BinaryOp<"shl", "Shl", "Shifts left, by a count clamped to [0, width - 1]">;
def Keen_ShrOp : Keen_BinaryOp<"shr", "Shr", "Shifts right, by a count clamped likewise; signed integers keep their sign">;

def Keen_EqOp : Keen_CompareOp<"eq", "Eq", "Equal; false for NaN">;
def Keen_NeOp : Keen_CompareOp<"ne", "Ne", "Not equal; true for NaN">;
def Keen_LtOp : Keen_CompareOp<"lt", "Lt", "Less; false for NaN">;
def Keen_LeOp : Keen_CompareOp<"le", "Le", "Less or equal; false for NaN">;

def Keen_SelectOp : Keen_Primitive<"select", "Select", "ElementwiseRule",
    [AllTypesMatch<["on_true", "on_false", "result"]>, Keen_BoolsLike<"result", "condition">]> {
  let summary = "Chooses each element by a condition";
  let arguments = (ins Keen_Tensor:$condition, Keen_Tensor:$on_true, Keen_Tensor:$on_false);
  let assemblyFormat = "$condition `,` $on_true `,` $on_false attr-dict `:` type($result)";
}

def Keen_ConvertOp : Keen_RetypeOp<"convert", "Convert", "ElementwiseRule", "Converts to another element type"> {
  let description = [{
    A float is rounded to the nearest even value, by way of `f32` if either type is `f16` or `bf16`.
    A float becomes an integer by truncating and saturating, and NaN becomes 0. Integers wrap around.
    As a bool, everything but zero is true.
  }];
}

def Keen_BitcastOp : Keen_RetypeOp<"bitcast", "Bitcast", "ElementwiseRule", "Reads the bits as another type of the same width">;

// Sources

def Keen_ConstantOp : Keen_Primitive<"constant", "Constant", "SourceRule",
    [ConstantLike, AllTypesMatch<["value", "result"]>]> {
  let summary = "A tensor whose elements are written in the IR";
  let description = [{
    A constant whose elements are all the same (a splat) becomes part of the kernels that use it. Any
    other constant is dense, and kernels read it from memory as they read an argument. The library
    traces only splats and passes other data as arguments, so that new data never causes a
    compilation.

    ```mlir
    %half = keen.constant dense<0.5> : tensor<2x3xf32>
    %table = keen.constant dense<[2, 3, 5]> : tensor<3xi32>
    ```
  }];
  let arguments = (ins ElementsAttr:$value);
  let assemblyFormat = "attr-dict $value";
  let extraClassDeclaration = commonDeclarations # [{
    bool isDense() { return !::llvm::isa<::mlir::SplatElementsAttr>(getValue()); }
  }];
}

def Keen_IotaOp : Keen_AxisOp<"iota", "Iota", "SourceRule"> {
  let summary = "Each element's index along one axis";
  let arguments = (ins I64Attr:$axis);
  let assemblyFormat = "`along` ` ` `[` $axis `]` attr-dict `:` type($result)";
}

def Keen_EmptyOp : Keen_Primitive<"empty", "Empty", "SourceRule"> {
  let summary = "A tensor whose elements do not matter";
  let description = [{
    `update_slice` ops fill such a tensor. Simplification also writes every tensor that has no
    elements this way.
  }];
  let assemblyFormat = "attr-dict `:` type($result)";
}

// Views. Inside a kernel, a view only changes an index and copies nothing.

def Keen_BroadcastOp : Keen_RetypeOp<"broadcast", "Broadcast", "ViewRule", "Adds leading axes and stretches those of size 1, as NumPy does">;
def Keen_ReshapeOp : Keen_RetypeOp<"reshape", "Reshape", "ReshapeRule", "The same elements in row-major order, in another shape">;

def Keen_TransposeOp : Keen_Primitive<"transpose", "Transpose", "ViewRule"> {
  let summary = "Makes axis `permutation[i]` of the operand axis `i`";
  let arguments = (ins Keen_Tensor:$operand, DenseI64ArrayAttr:$permutation);
  let assemblyFormat = [{
    $operand `by` $permutation attr-dict `:` type($operand) `->` type($result)
  }];
}

def Keen_SliceOp : Keen_Primitive<"slice", "Slice", "ViewRule"> {
  let summary = "Element `i` is the operand's `offsets + strides * i`";
  let description = [{
    A negative stride reverses:

    ```mlir
    %reversed = keen.slice %x at [3] step [-1] : tensor<4xf32> -> tensor<4xf32>
    ```
  }];
  let arguments = (ins Keen_Tensor:$operand, DenseI64ArrayAttr:$offsets, DenseI64ArrayAttr:$strides);
  let assemblyFormat = [{
    $operand `at` $offsets `step` $strides attr-dict `:` type($operand) `->` type($result)
  }];
}

def Keen_DynamicSliceOp : Keen_Primitive<"dynamic_slice", "DynamicSlice", "ViewRule"> {
  let summary = "A window whose position is known only at run time";
  let description = "`starts` has an `i64` for each axis, which is clamped so that the window fits.";
  let arguments = (ins Keen_Tensor:$operand, Keen_Tensor:$starts);
  let assemblyFormat = "$operand `at` $starts attr-dict `:` type(operands) `->` type($result)";
}

def Keen_AffineViewOp : Keen_Primitive<"affine_view", "AffineView", "ViewRule"> {
  let summary = "Element `i` is the operand's `offsets + i * strides`, for a matrix of strides";
  let description = [{
    `strides` is a matrix in row-major order. It has a row for each axis of the result, which says how
    far one step along that axis moves along each axis of the operand. Elements may repeat. A
    convolution is a `dot` of such a view, and pooling is a reduction of one. The first view below
    has the sliding windows of size 3 of a vector, and the second is the diagonal of a matrix.

    ```mlir
    %w = keen.affine_view %v at [0] step [1, 1] : tensor<8xf32> -> tensor<6x3xf32>
    %d = keen.affine_view %m at [0, 0] step [1, 1] : tensor<4x4xf32> -> tensor<4xf32>
    ```
  }];
  let arguments = (ins Keen_Tensor:$operand, DenseI64ArrayAttr:$offsets, DenseI64ArrayAttr:$strides);
  let assemblyFormat = [{
    $operand `at` $offsets `step` $strides attr-dict `:` type($operand) `->` type($result)
  }];
}

// Movement

def Keen_GatherOp : Keen_AxisOp<"gather", "Gather", "GatherRule"> {
  let summary = "Replaces one coordinate of each element by an index";
  let description = [{
    `indices` has the result's shape, and is clamped to the axis. Along axis 0 of a matrix,
    `result[i][j] = operand[indices[i][j]][j]`. To gather whole rows, broadcast the indices.
  }];
  let arguments = (ins Keen_Tensor:$operand, Keen_Tensor:$indices, I64Attr:$axis);
  let assemblyFormat = [{
    $operand `at` $indices `along` ` ` `[` $axis `]` attr-dict `:` type(operands) `->` type($result)
  }];
}

def Keen_UpdateSliceOp : Keen_Primitive<"update_slice", "UpdateSlice", "WindowRule",
    [AllTypesMatch<["base", "result"]>]> {
  let summary = "`base` with a window replaced";
  let arguments = (ins Keen_Tensor:$base, Keen_Tensor:$update, DenseI64ArrayAttr:$offsets);
  let assemblyFormat = [{
    $base `at` $offsets `with` $update attr-dict `:` type($update) `into` type($base)
  }];
}

def Keen_PadOp : Keen_Primitive<"pad", "Pad", "WindowRule"> {
  let summary = "The operand at `offsets` in a tensor filled with the scalar `fill`";
  let arguments = (ins Keen_Tensor:$operand, Keen_Tensor:$fill, DenseI64ArrayAttr:$offsets);
  let assemblyFormat = [{
    $operand `at` $offsets `with` $fill attr-dict `:` type(operands) `->` type($result)
  }];
}

def Keen_ConcatenateOp : Keen_AxisOp<"concatenate", "Concatenate", "WholeAxisRule"> {
  let summary = "Joins tensors along one axis";
  let arguments = (ins Variadic<Keen_Tensor>:$pieces, I64Attr:$axis);
  let assemblyFormat = [{
    $pieces `along` ` ` `[` $axis `]` attr-dict `:` type($pieces) `->` type($result)
  }];
}

// Scatters

def Keen_ScatterOp : Keen_ScatterBase<"scatter", "Scatter", "`base` with elements replaced">;
def Keen_ScatterAddOp : Keen_ScatterBase<"scatter_add", "ScatterAdd", "`base` with updates added, or for strings appended">;
def Keen_ScatterMulOp : Keen_ScatterBase<"scatter_mul", "ScatterMul", "`base` multiplied by updates">;
def Keen_ScatterDivOp : Keen_ScatterBase<"scatter_div", "ScatterDiv", "`base` divided by updates">;
def Keen_ScatterMaxOp : Keen_ScatterBase<"scatter_max", "ScatterMax", "The `max` of `base` and updates">;
def Keen_ScatterMinOp : Keen_ScatterBase<"scatter_min", "ScatterMin", "The `min` of `base` and updates">;

// Scans

def Keen_ScanSumOp : Keen_ScanOp<"scan_sum", "ScanSum", "Running sum">;
def Keen_ScanProdOp : Keen_ScanOp<"scan_prod", "ScanProd", "Running product">;
def Keen_ScanLogSumExpOp : Keen_ScanOp<"scan_logsumexp", "ScanLogSumExp",
                                       "Running logarithm of the sum of exponentials">;
def Keen_ScanLinearOp : Keen_ScanOp<"scan_linear", "ScanLinear",
                                    "Of two inputs, `total = a * total + b`, starting from 0">;

// Reductions and contraction

def Keen_ReduceSumOp : Keen_ReduceOp<"reduce_sum", "ReduceSum", "Sum over axes">;
def Keen_ReduceProdOp : Keen_ReduceOp<"reduce_prod", "ReduceProd", "Product over axes">;
def Keen_ReduceMaxOp : Keen_ReduceOp<"reduce_max", "ReduceMax", "Maximum over axes; NaN if any element is">;
def Keen_ReduceMinOp : Keen_ReduceOp<"reduce_min", "ReduceMin", "Minimum over axes; NaN if any element is">;

def Keen_DotOp : Keen_Primitive<"dot", "Dot", "DotRule"> {
  let summary = "Batched matmul, `[...,m,k] x [...,k,n] -> [...,m,n]`";
  let description = [{
    Transposed and broadcast operands are written as views, which a kernel reads in place. The terms
    may be added in any order, and with fused multiply-adds. Operands of `f16` or `bf16` are summed
    in `f32`, and the result may have either type.

    An operand may also be narrower than the result, and is then converted first. A result of `f32`
    takes `f16`, `bf16` and integers of 8 bits, and one of `i32` takes integers of 8 bits.

    ```mlir
    %y = keen.dot %x, %w : tensor<4x8xf32>, tensor<8x2xbf16> -> tensor<4x2xf32>
    %z = keen.dot %a, %b : tensor<4x8xi8>, tensor<8x2xi8> -> tensor<4x2xi32>
    ```
  }];
  let arguments = (ins Keen_Tensor:$lhs, Keen_Tensor:$rhs);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` type(operands) `->` type($result)";
}

// Meshes. Each of these belongs in a function that has a `keen.mesh`.

def Keen_ShardOp : Keen_Primitive<"shard", "Shard", "WholeRule", [SameOperandsAndResultType]> {
  let summary = "The operand, split another way";
  let description = [{
    `split_axes` has an entry for each axis of the mesh: the axis of the tensor that it splits, or -1
    if the devices along it hold the same data.

    The attribute `keen.sharding` says the same about an argument, an op or a result. It has a list
    for each axis of the tensor, with the names of the mesh axes that split it. On one device,
    neither the op nor the attribute has any effect.

    ```mlir
    func.func @f(%x: tensor<8x6xf32> {keen.sharding = #keen.sharding<[["data"], []]>})
        -> tensor<8x6xf32> attributes {keen.mesh = #keen.mesh<["data", "model"] = [4, 2]>} {
      %y = keen.shard %x along [0, 1] : tensor<8x6xf32>
      return %y : tensor<8x6xf32>
    }
    ```
  }];
  let arguments = (ins Keen_Tensor:$operand, DenseI64ArrayAttr:$split_axes);
  let assemblyFormat = "$operand `along` $split_axes attr-dict `:` type($result)";
}

def Keen_AllSliceOp : Keen_BlockOp<"all_slice", "AllSlice", "This device's block of the operand, which needs no communication">;
def Keen_AllGatherOp : Keen_BlockOp<"all_gather", "AllGather", "The devices' blocks, joined">;
def Keen_ReduceScatterOp : Keen_BlockOp<"reduce_scatter", "ReduceScatter", "This device's block of the sum of the devices' operands">;

def Keen_AllReduceSumOp : Keen_AllReduceOp<"all_reduce_sum", "AllReduceSum", "Sum over devices">;
def Keen_AllReduceProdOp : Keen_AllReduceOp<"all_reduce_prod", "AllReduceProd", "Product over devices">;
def Keen_AllReduceMaxOp : Keen_AllReduceOp<"all_reduce_max", "AllReduceMax", "Maximum over devices">;
def Keen_AllReduceMinOp : Keen_AllReduceOp<"all_reduce_min", "AllReduceMin", "Minimum over devices">;

// Kernels

def Keen_FusionOp : Op<Keen_Dialect, "fusion", [Pure, IsolatedFromAbove, SingleBlock]> {
  let summary = "Primitives that run as one kernel";
  let description = [{
    A fusion means the same as its body. Only the values that it yields are stored in memory.

    ```mlir
    %y = keen.fusion(%x) : (tensor<8xf32>) -> tensor<8xf32> {
    ^bb0(%a: tensor<8xf32>):
      %0 = keen.exp %a : tensor<8xf32>
      %1 = keen.add %0, %a : tensor<8xf32>
      keen.yield %1 : tensor<8xf32>
    }
    ```
  }];
  let arguments = (ins Variadic<Keen_Tensor>:$inputs);
  let results = (outs Variadic<Keen_Tensor>:$outputs);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "`(` $inputs `)` attr-dict `:` functional-type($inputs, $outputs) $region";
  let hasRegionVerifier = 1;
  let extraClassDeclaration = [{
    ::mlir::OperandRange getYielded();
    // The input that the kernel updates in place, if it yields an `update_slice` or a scatter;
    // else null.
    ::mlir::Value getUpdatedInput();
  }];
}

def Keen_CompositeOp : Op<Keen_Dialect, "composite", [Pure, IsolatedFromAbove, SingleBlock]> {
  let summary = "A named computation, with its expansion as a region";
  let description = [{
    A composite means the same as its body, which holds primitives or fusions. A back end that has a
    schedule for the name runs the body as one kernel with several stages for each tile, and then
    never stores the values that the body does not yield. Otherwise the body is inlined, so a name
    never changes a result's meaning. `keen-group-stages` says which names the CPU knows.

    ```mlir
    %y = keen.composite "square"(%x) : (tensor<8xf32>) -> tensor<8xf32> {
    ^bb0(%a: tensor<8xf32>):
      %0 = keen.mul %a, %a : tensor<8xf32>
      keen.yield %0 : tensor<8xf32>
    }
    ```
  }];
  let arguments = (ins StrAttr:$name, Variadic<Keen_Tensor>:$inputs);
  let results = (outs Variadic<Keen_Tensor>:$outputs);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    $name `` `(` $inputs `)` attr-dict `:` functional-type($inputs, $outputs) $region
  }];
  let hasRegionVerifier = 1;
}

def Keen_YieldOp : Op<Keen_Dialect, "yield",
    [Pure, Terminator, ParentOneOf<["FusionOp", "CompositeOp"]>]> {
  let summary = "The results of a fusion or a composite";
  let arguments = (ins Variadic<Keen_Tensor>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}

#endif  // KEEN_OPS_TD
