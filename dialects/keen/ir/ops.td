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

def Keen_SelectOp : Keen_Primitive<"select", "Select",
    [AllTypesMatch<["on_true", "on_false", "result"]>, Keen_BoolsLike<"result", "condition">]> {
  let summary = "Chooses each element by a condition";
  let arguments = (ins Keen_Tensor:$condition, Keen_Tensor:$on_true, Keen_Tensor:$on_false);
  let assemblyFormat = "$condition `,` $on_true `,` $on_false attr-dict `:` type($result)";
}

def Keen_ConvertOp : Keen_RetypeOp<"convert", "Convert", "Converts to another element type"> {
  let description = [{
    Floats round to nearest even, through `f32` if either type is a half. A float becomes an
    integer by truncating and saturating, and NaN gives 0. Integers wrap. Everything but zero is
    true.
  }];
}

def Keen_BitcastOp : Keen_RetypeOp<"bitcast", "Bitcast", "Reads the bits as another type of the same width">;

// Sources

def Keen_ConstantOp : Keen_Primitive<"constant", "Constant",
    [ConstantLike, AllTypesMatch<["value", "result"]>]> {
  let summary = "A tensor whose elements are all the same";
  let description = [{
    Other data is an argument of the function, so that it never causes a compilation.

    ```mlir
    %half = keen.constant dense<0.5> : tensor<2x3xf32>
    ```
  }];
  let arguments = (ins ElementsAttr:$value);
  let assemblyFormat = "attr-dict $value";
}

def Keen_IotaOp : Keen_Primitive<"iota", "Iota"> {
  let summary = "Each element's index along one axis";
  let arguments = (ins DenseI64ArrayAttr:$axes);
  let assemblyFormat = "`along` $axes attr-dict `:` type($result)";
}

def Keen_EmptyOp : Keen_Primitive<"empty", "Empty"> {
  let summary = "A tensor whose elements do not matter";
  let description = "What `update_slice` ops fill, and the form of every tensor without elements.";
  let assemblyFormat = "attr-dict `:` type($result)";
}

// Views. In a kernel they change an index and cost nothing.

def Keen_BroadcastOp : Keen_RetypeOp<"broadcast", "Broadcast", "Adds leading axes and stretches those of size 1, as NumPy does">;
def Keen_ReshapeOp : Keen_RetypeOp<"reshape", "Reshape", "The same elements in row-major order, in another shape">;

def Keen_TransposeOp : Keen_Primitive<"transpose", "Transpose"> {
  let summary = "Makes axis `axes[i]` of the operand axis `i`";
  let arguments = (ins Keen_Tensor:$operand, DenseI64ArrayAttr:$axes);
  let assemblyFormat = "$operand `by` $axes attr-dict `:` type($operand) `->` type($result)";
}

def Keen_SliceOp : Keen_Primitive<"slice", "Slice"> {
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

def Keen_DynamicSliceOp : Keen_Primitive<"dynamic_slice", "DynamicSlice"> {
  let summary = "A window whose position is known only at run time";
  let description = "`starts` has an `i64` for each axis, which is clamped so that the window fits.";
  let arguments = (ins Keen_Tensor:$operand, Keen_Tensor:$starts);
  let assemblyFormat = "$operand `at` $starts attr-dict `:` type(operands) `->` type($result)";
}

def Keen_AffineViewOp : Keen_Primitive<"affine_view", "AffineView"> {
  let summary = "Element `i` is the operand's `offsets + i * strides`, for a matrix of strides";
  let description = [{
    `strides` has, for each axis of the result in turn, how far one step of it moves along each axis
    of the operand. Elements may repeat. Convolution is a `dot` of such a view, and pooling a
    reduction of one. These are the windows of three of a vector, and the diagonal of a matrix:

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

def Keen_GatherOp : Keen_Primitive<"gather", "Gather"> {
  let summary = "Replaces one coordinate of each element by an index";
  let description = [{
    `indices` has the result's shape, and is clamped to the axis. Along axis 0 of a matrix,
    `result[i][j] = operand[indices[i][j]][j]`. Whole rows are gathered by broadcasting the indices.
  }];
  let arguments = (ins Keen_Tensor:$operand, Keen_Tensor:$indices, DenseI64ArrayAttr:$axes);
  let assemblyFormat = [{
    $operand `at` $indices `along` $axes attr-dict `:` type(operands) `->` type($result)
  }];
}

def Keen_UpdateSliceOp : Keen_Primitive<"update_slice", "UpdateSlice",
    [AllTypesMatch<["base", "result"]>]> {
  let summary = "`base` with a window replaced";
  let arguments = (ins Keen_Tensor:$base, Keen_Tensor:$update, DenseI64ArrayAttr:$offsets);
  let assemblyFormat = [{
    $base `at` $offsets `with` $update attr-dict `:` type($update) `into` type($base)
  }];
}

def Keen_PadOp : Keen_Primitive<"pad", "Pad"> {
  let summary = "The operand at `offsets` in a tensor filled with the scalar `fill`";
  let arguments = (ins Keen_Tensor:$operand, Keen_Tensor:$fill, DenseI64ArrayAttr:$offsets);
  let assemblyFormat = [{
    $operand `at` $offsets `with` $fill attr-dict `:` type(operands) `->` type($result)
  }];
}

def Keen_ConcatenateOp : Keen_Primitive<"concatenate", "Concatenate"> {
  let summary = "Joins tensors along one axis";
  let arguments = (ins Variadic<Keen_Tensor>:$pieces, DenseI64ArrayAttr:$axes);
  let assemblyFormat = "$pieces `along` $axes attr-dict `:` type($pieces) `->` type($result)";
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

def Keen_DotOp : Keen_Primitive<"dot", "Dot"> {
  let summary = "Batched matrix product, `[...,m,k] x [...,k,n] -> [...,m,n]`";
  let description = [{
    Transposed and broadcast operands are written as views, which a kernel reads in place. Terms
    add in any order, and may use fused multiply-adds. Halves are summed in f32, and the result
    may be left in f32.
  }];
  let arguments = (ins Keen_Tensor:$lhs, Keen_Tensor:$rhs);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` type(operands) `->` type($result)";
}

// Meshes. Each of these belongs in a function that has a `keen.mesh`.

def Keen_ShardOp : Keen_Primitive<"shard", "Shard", [SameOperandsAndResultType]> {
  let summary = "The operand, split another way";
  let description = [{
    `axes` has, for each axis of the mesh, the axis of the tensor that it splits, or -1. The attribute
    `keen.sharding` says the same of any argument or op, by name and for each axis of the tensor. On
    one device, neither has an effect.

    ```mlir
    func.func @f(%x: tensor<8x6xf32> {keen.sharding = #keen.sharding<[["data"], []]>})
        -> tensor<8x6xf32> attributes {keen.mesh = #keen.mesh<["data", "model"] = [4, 2]>} {
      %y = keen.shard %x along [0, 1] : tensor<8x6xf32>
      return %y : tensor<8x6xf32>
    }
    ```
  }];
  let arguments = (ins Keen_Tensor:$operand, DenseI64ArrayAttr:$axes);
  let assemblyFormat = "$operand `along` $axes attr-dict `:` type($result)";
}

def Keen_AllSliceOp : Keen_BlockOp<"all_slice", "AllSlice", "This device's block of the operand, which takes no exchange">;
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
    Means the same as its body. Only the yielded values are stored.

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

def Keen_YieldOp : Op<Keen_Dialect, "yield", [Pure, Terminator, HasParent<"FusionOp">]> {
  let summary = "The results of a fusion";
  let arguments = (ins Variadic<Keen_Tensor>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}

#endif  // KEEN_OPS_TD
