#ifndef KEEN_PASSES_TD
#define KEEN_PASSES_TD

include "mlir/Pass/PassBase.td"

class Keen_Pass<string flag> : Pass<flag, "::mlir::func::FuncOp"> {
  let dependentDialects = ["::keen::ir::KeenDialect"];
}

def InlinePass : Pass<"keen-inline", "::mlir::ModuleOp"> {
  let summary = "Replace calls by the bodies of their callees";
  let description = [{
    The later passes work on one function at a time, so every pipeline starts with this one. An inlined
    op keeps its own location and gains that of the call. A private function that is no longer used is
    removed, and a call of a function that has no body stays as it is.

    A caller takes on the mesh of its callee, and the shardings of the callee's arguments and results
    become `keen.shard` ops. The pass fails if the two functions have different meshes, if a call is
    recursive, or if inlining would add more than a million ops.

    Before:

    ```mlir
    func.func private @square(%x: tensor<4xf32>) -> tensor<4xf32> {
      %0 = keen.mul %x, %x : tensor<4xf32>
      return %0 : tensor<4xf32>
    }
    func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {
      %0 = call @square(%x) : (tensor<4xf32>) -> tensor<4xf32>
      return %0 : tensor<4xf32>
    }
    ```

    After:

    ```mlir
    func.func @f(%arg0: tensor<4xf32>) -> tensor<4xf32> {
      %0 = keen.mul %arg0, %arg0 : tensor<4xf32>
      return %0 : tensor<4xf32>
    }
    ```
  }];
  let dependentDialects = ["::keen::ir::KeenDialect"];
}

def SimplifyPass : Keen_Pass<"keen-simplify"> {
  let summary = "Fold constants, merge views, and remove repeated, dead and empty work";
  let description = [{
    The pass never changes the bits of a result. Later passes rely on two things that it guarantees: no
    primitive reads a tensor that has no elements, and a view or a reduction that moves no element is
    written as a `reshape`. A chain of concatenations that each append to the last becomes one.

    Before:

    ```mlir
    func.func @f(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
      %0 = keen.transpose %x by [1, 0] : tensor<2x3xf32> -> tensor<3x2xf32>
      %1 = keen.transpose %0 by [1, 0] : tensor<3x2xf32> -> tensor<2x3xf32>
      %2 = keen.constant dense<9.0> : tensor<2x3xf32>
      %3 = keen.sqrt %2 : tensor<2x3xf32>
      %4 = keen.add %1, %3 : tensor<2x3xf32>
      return %4 : tensor<2x3xf32>
    }
    ```

    After:

    ```mlir
    func.func @f(%arg0: tensor<2x3xf32>) -> tensor<2x3xf32> {
      %0 = keen.constant dense<3.000000e+00> : tensor<2x3xf32>
      %1 = keen.add %arg0, %0 : tensor<2x3xf32>
      return %1 : tensor<2x3xf32>
    }
    ```
  }];
}

def WidenHalvesPass : Keen_Pass<"keen-widen-halves"> {
  let summary = "Do arithmetic on f16 and bf16 in f32";
  let description = [{
    The pass converts the operands of each arithmetic primitive to `f32`, and rounds its result back. A
    back end then only has to move and convert half-precision values.

    Before:

    ```mlir
    func.func @f(%x: tensor<4xf16>) -> tensor<4xf16> {
      %0 = keen.exp %x : tensor<4xf16>
      return %0 : tensor<4xf16>
    }
    ```

    After:

    ```mlir
    func.func @f(%arg0: tensor<4xf16>) -> tensor<4xf16> {
      %0 = keen.convert %arg0 : tensor<4xf16> -> tensor<4xf32>
      %1 = keen.exp %0 : tensor<4xf32>
      %2 = keen.convert %1 : tensor<4xf32> -> tensor<4xf16>
      return %2 : tensor<4xf16>
    }
    ```
  }];
}

def DecomposePass : Keen_Pass<"keen-decompose"> {
  let summary = "Rewrite the primitives that have no kernel of their own";
  let description = [{
    - A `concatenate` becomes `update_slice` ops, so that each piece is computed straight into its place.
    - A `pad` does too, unless its last axes are unpadded and hold eight elements or more. Such a pad
      stays, and fuses like a view.
    - A `dot` with one row or one column becomes a multiplication and a sum. It reads each element of
      the matrix only once, so it has nothing to gain from packing.
    - So does a `dot` with a large K and at most four columns, which would leave most lanes of a vector
      idle.

    Before:

    ```mlir
    func.func @f(%x: tensor<2xf32>, %y: tensor<3xf32>) -> tensor<5xf32> {
      %0 = keen.concatenate %x, %y along [0] : tensor<2xf32>, tensor<3xf32> -> tensor<5xf32>
      return %0 : tensor<5xf32>
    }
    ```

    After:

    ```mlir
    func.func @f(%arg0: tensor<2xf32>, %arg1: tensor<3xf32>) -> tensor<5xf32> {
      %0 = keen.empty : tensor<5xf32>
      %1 = keen.update_slice %0 at [0] with %arg0 : tensor<2xf32> into tensor<5xf32>
      %2 = keen.update_slice %1 at [2] with %arg1 : tensor<3xf32> into tensor<5xf32>
      return %2 : tensor<5xf32>
    }
    ```
  }];
  let options = [
    Option<"streams_weights", "streams-weights", "bool", "false",
           "Whether a dot of one row with a large argument stays, as it does on the CPU">
  ];
}

def SplitReductionsPass : Keen_Pass<"keen-split-reductions"> {
  let summary = "Reduce long axes in two steps";
  let description = [{
    A kernel gives each result of a reduction to one thread. This pass reduces chunks first and then
    reduces their results, which lets threads share a long reduction and limits its rounding error. The
    chunks depend only on the shape, so results do not depend on the number of threads. If the chunks
    leave a remainder, the elementwise ops that feed only such reductions are split in the same way, so
    that each part still fuses.

    Before:

    ```mlir
    func.func @f(%x: tensor<1048576xf32>) -> tensor<f32> {
      %0 = keen.reduce_sum %x over [0] : tensor<1048576xf32> -> tensor<f32>
      return %0 : tensor<f32>
    }
    ```

    After:

    ```mlir
    func.func @f(%arg0: tensor<1048576xf32>) -> tensor<f32> {
      %0 = keen.reshape %arg0 : tensor<1048576xf32> -> tensor<128x8192xf32>
      %1 = keen.reduce_sum %0 over [1] : tensor<128x8192xf32> -> tensor<128xf32>
      %2 = keen.reduce_sum %1 over [0] : tensor<128xf32> -> tensor<f32>
      return %2 : tensor<f32>
    }
    ```
  }];
}

def SplitDotsPass : Keen_Pass<"keen-split-dots"> {
  let summary = "Split the K of a matmul whose result is too small to fill a GPU";
  let description = [{
    This is known as split-K, and the gradient of a convolution's filter is a typical case. The chunks
    of K become a new batch axis, which is then summed. Only the GPU pipelines run this pass.

    Before:

    ```mlir
    func.func @f(%x: tensor<8x4096xf32>, %y: tensor<4096x8xf32>) -> tensor<8x8xf32> {
      %0 = keen.dot %x, %y : tensor<8x4096xf32>, tensor<4096x8xf32> -> tensor<8x8xf32>
      return %0 : tensor<8x8xf32>
    }
    ```

    After:

    ```mlir
    func.func @f(%arg0: tensor<8x4096xf32>, %arg1: tensor<4096x8xf32>) -> tensor<8x8xf32> {
      %0 = keen.reshape %arg0 : tensor<8x4096xf32> -> tensor<1x8x8x512xf32>
      %1 = keen.transpose %0 by [0, 2, 1, 3] : tensor<1x8x8x512xf32> -> tensor<1x8x8x512xf32>
      %2 = keen.reshape %arg1 : tensor<4096x8xf32> -> tensor<1x8x512x8xf32>
      %3 = keen.dot %1, %2 : tensor<1x8x8x512xf32>, tensor<1x8x512x8xf32> -> tensor<1x8x8x8xf32>
      %4 = keen.reduce_sum %3 over [1] : tensor<1x8x8x8xf32> -> tensor<1x8x8xf32>
      %5 = keen.reshape %4 : tensor<1x8x8xf32> -> tensor<8x8xf32>
      return %5 : tensor<8x8xf32>
    }
    ```
  }];
}

def RecomputeScoresPass : Keen_Pass<"keen-recompute-scores"> {
  let summary = "Compute the scores of long attention again for each reader";
  let description = [{
    The gradient of attention reads the scores several times, by rows and by columns, so they would
    have to be stored whole. This pass gives each `dot` and each reduction that reads them a copy of
    its own, in the order in which it reads. `keen-group-stages` then joins each copy to its reader,
    and memory grows only with the length.

    That takes more than twice the arithmetic. So scores come only from a `dot` whose matrices have at
    least 2^24 elements and sides of at least 16 times its depth, and only where the results of two
    such dots meet element by element.

    Before:

    ```mlir
    func.func @f(%q: tensor<4096x8xf32>, %k: tensor<8x4096xf32>) -> tensor<4096x8xf32> {
      %0 = keen.dot %q, %k : tensor<4096x8xf32>, tensor<8x4096xf32> -> tensor<4096x4096xf32>
      %1 = keen.dot %q, %k : tensor<4096x8xf32>, tensor<8x4096xf32> -> tensor<4096x4096xf32>
      %2 = keen.mul %0, %1 : tensor<4096x4096xf32>
      %3 = keen.transpose %2 by [1, 0] : tensor<4096x4096xf32> -> tensor<4096x4096xf32>
      %4 = keen.dot %3, %q : tensor<4096x4096xf32>, tensor<4096x8xf32> -> tensor<4096x8xf32>
      return %4 : tensor<4096x8xf32>
    }
    ```

    After:

    ```mlir
    func.func @f(%arg0: tensor<4096x8xf32>, %arg1: tensor<8x4096xf32>) -> tensor<4096x8xf32> {
      %0 = keen.transpose %arg1 by [1, 0] : tensor<8x4096xf32> -> tensor<4096x8xf32>
      %1 = keen.transpose %arg0 by [1, 0] : tensor<4096x8xf32> -> tensor<8x4096xf32>
      %2 = keen.dot %0, %1 : tensor<4096x8xf32>, tensor<8x4096xf32> -> tensor<4096x4096xf32>
      %3 = keen.transpose %arg1 by [1, 0] : tensor<8x4096xf32> -> tensor<4096x8xf32>
      %4 = keen.transpose %arg0 by [1, 0] : tensor<4096x8xf32> -> tensor<8x4096xf32>
      %5 = keen.dot %3, %4 : tensor<4096x8xf32>, tensor<8x4096xf32> -> tensor<4096x4096xf32>
      %6 = keen.mul %2, %5 : tensor<4096x4096xf32>
      %7 = keen.dot %6, %arg0 : tensor<4096x4096xf32>, tensor<4096x8xf32> -> tensor<4096x8xf32>
      return %7 : tensor<4096x8xf32>
    }
    ```
  }];
}

def NarrowDotsPass : Keen_Pass<"keen-narrow-dots"> {
  let summary = "Let a dot read the narrow values that were converted only for it";
  let description = [{
    Tensor cores multiply half-precision values and sum in `f32`, so this pass undoes
    `keen-widen-halves` for a `dot`. It looks through views and through pads of zeros to find the
    conversions. If the sums are only converted back, the `dot` does that too.

    The CPU's pipeline sets `mixes`. Then the right operand alone may be narrow, integers of 8 bits
    among them, so that weights are read in their own width. The left one is narrowed only if both
    are `bf16`, or if both are bytes that are summed in `i32`.

    Before:

    ```mlir
    func.func @f(%x: tensor<8x8xf16>) -> tensor<8x8xf32> {
      %0 = keen.convert %x : tensor<8x8xf16> -> tensor<8x8xf32>
      %1 = keen.dot %0, %0 : tensor<8x8xf32>, tensor<8x8xf32> -> tensor<8x8xf32>
      return %1 : tensor<8x8xf32>
    }
    ```

    After:

    ```mlir
    func.func @f(%arg0: tensor<8x8xf16>) -> tensor<8x8xf32> {
      %0 = keen.convert %arg0 : tensor<8x8xf16> -> tensor<8x8xf32>
      %1 = keen.dot %arg0, %arg0 : tensor<8x8xf16>, tensor<8x8xf16> -> tensor<8x8xf32>
      return %1 : tensor<8x8xf32>
    }
    ```
  }];
  let options = [
    Option<"mixes", "mixes", "bool", "false", "Whether the operands may differ in their dtypes">
  ];
}

def FusePass : Keen_Pass<"keen-fuse"> {
  let summary = "Group primitives into kernels";
  let description = [{
    The pass expects a function of one block that has been through `keen-prepare`. It first takes apart
    any fusions that the function already has. Afterwards the function holds only `keen.fusion`,
    `keen.empty` and dense constants, and each value that it returns is a different result of one of
    the first two. A fusion is one of these:

    - a loop of elementwise primitives and gathers, with any number of results;
    - reductions over the same axes, with the ops that produce their operands and use their results;
    - one `dot` with an elementwise epilogue;
    - one scan, with the ops that produce its operands;
    - one `update_slice` or scatter, with the ops that produce the update and the indices.

    Views and splat constants are copied into every kernel that reads them, and nothing else is computed
    twice. Two things get a kernel of their own. One is a gather of a part of a tensor that a scatter
    updates, so that the gather can run first and leave the memory to the scatter. The other is the
    transposition of the large left operand of a `dot` that has many columns.

    Before:

    ```mlir
    func.func @f(%x: tensor<8xf32>) -> tensor<f32> {
      %0 = keen.exp %x : tensor<8xf32>
      %1 = keen.reduce_sum %0 over [0] : tensor<8xf32> -> tensor<f32>
      return %1 : tensor<f32>
    }
    ```

    After:

    ```mlir
    func.func @f(%arg0: tensor<8xf32>) -> tensor<f32> {
      %0 = keen.fusion(%arg0) : (tensor<8xf32>) -> tensor<f32> {
      ^bb0(%arg1: tensor<8xf32>):
        %1 = keen.exp %arg1 : tensor<8xf32>
        %2 = keen.reduce_sum %1 over [0] : tensor<8xf32> -> tensor<f32>
        keen.yield %2 : tensor<f32>
      }
      return %0 : tensor<f32>
    }
    ```
  }];
  let options = [
    Option<"max_ops", "max-ops", "int", "160", "The most computing primitives in one kernel">,
    Option<"copies_transposed", "copies-transposed", "bool", "true",
           "Whether a dot's large left operand is transposed first">,
    Option<"isolates_large_dots", "isolates-large-dots", "bool", "false",
           "Whether a large dot of matrices gets no epilogue, so that a library can compute it">
  ];
}

def GroupStagesPass : Keen_Pass<"keen-group-stages"> {
  let summary = "Gather the fusions that can run tile by tile into composites";
  let description = [{
    The pass expects a fused function. A fusion joins the one that alone reads its result if that result
    is a padded image, or is larger than what goes in or comes out. The CPU then runs the stages
    together, one tile after the other, wherever their sizes make that pay. The composite is named

    - `attention` if it has a dot, a softmax and another dot;
    - `convolution` if it has only a pad and a dot;
    - `chain` otherwise, as for a convolution and a pool, or the three convolutions of a MobileNet block.

    Before:

    ```mlir
    func.func @f(%x: tensor<64x8xf32>, %u: tensor<8x32xf32>, %v: tensor<32x8xf32>) -> tensor<64x8xf32> {
      %0 = keen.fusion(%x, %u) : (tensor<64x8xf32>, tensor<8x32xf32>) -> tensor<64x32xf32> {
      ^bb0(%a: tensor<64x8xf32>, %b: tensor<8x32xf32>):
        %2 = keen.dot %a, %b : tensor<64x8xf32>, tensor<8x32xf32> -> tensor<64x32xf32>
        keen.yield %2 : tensor<64x32xf32>
      }
      %1 = keen.fusion(%0, %v) : (tensor<64x32xf32>, tensor<32x8xf32>) -> tensor<64x8xf32> {
      ^bb0(%a: tensor<64x32xf32>, %b: tensor<32x8xf32>):
        %2 = keen.dot %a, %b : tensor<64x32xf32>, tensor<32x8xf32> -> tensor<64x8xf32>
        keen.yield %2 : tensor<64x8xf32>
      }
      return %1 : tensor<64x8xf32>
    }
    ```

    After:

    ```mlir
    func.func @f(...) -> tensor<64x8xf32> {
      %0 = keen.composite "chain"(%arg0, %arg1, %arg2) : ... -> tensor<64x8xf32> {
      ^bb0(...):
        %1 = keen.fusion(%arg3, %arg4) : ... -> tensor<64x32xf32> {
          ...
        }
        %2 = keen.fusion(%1, %arg5) : ... -> tensor<64x8xf32> {
          ...
        }
        keen.yield %2 : tensor<64x8xf32>
      }
      return %0 : tensor<64x8xf32>
    }
    ```
  }];
}

def PlanBuffersPass : Keen_Pass<"keen-plan-buffers"> {
  let summary = "Lay out the memory of a fused function";
  let description = [{
    The pass records its plan in four attributes.

    - `keen.arena_bytes` on the function is the size of one arena that holds every value that is not
      returned. Values whose lifetimes do not overlap may share a place in it.
    - `keen.arena_offsets` on an op gives the place of each of its results. It is -1 for a result that
      is returned, that updates another value in place, or that copies a value which nothing reads later
      and so takes its place.
    - `keen.donor` on a result of the function names an argument whose memory the result may take over,
      if the caller has no further use for that argument.
    - `keen.appends` on such a result says that it starts with the bytes of that argument and is longer,
      as a concatenation along the outermost axis is. The argument can then grow in place.

    Before:

    ```mlir
    func.func @f(%x: tensor<64xf32>) -> tensor<64xf32> {
      %0 = keen.fusion(%x) : (tensor<64xf32>) -> tensor<64xf32> {
      ^bb0(%a: tensor<64xf32>):
        %1 = keen.neg %a : tensor<64xf32>
        keen.yield %1 : tensor<64xf32>
      }
      return %0 : tensor<64xf32>
    }
    ```

    After:

    ```mlir
    func.func @f(%arg0: tensor<64xf32>) -> (tensor<64xf32> {keen.donor = 0 : i64})
        attributes {keen.arena_bytes = 0 : i64} {
      %0 = keen.fusion(%arg0) {keen.arena_offsets = array<i64: -1>}
          : (tensor<64xf32>) -> tensor<64xf32> {
      ^bb0(%arg1: tensor<64xf32>):
        %1 = keen.neg %arg1 : tensor<64xf32>
        keen.yield %1 : tensor<64xf32>
      }
      return %0 : tensor<64xf32>
    }
    ```
  }];
}

#endif  // KEEN_PASSES_TD
