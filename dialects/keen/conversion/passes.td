#ifndef KEEN_CONVERSION_PASSES_TD
#define KEEN_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

def ToLinalgPass : Pass<"keen-to-linalg", "::mlir::ModuleOp"> {
  let summary = "Lower functions for one device to MLIR's own dialects";
  let description = [{
    The output has no op or attribute of Keen's, so any MLIR tool can take it. It uses the `linalg`,
    `tensor`, `arith` and `math` dialects. Scans and scatters also use `scf.for`, because their steps
    must run in order. The pass first inlines calls and fusions, drops shardings, and simplifies. It
    refuses a partitioned function.

    Unsigned integer types become signless, in signatures too. Every primitive keeps its meaning, with
    one exception: whether denormals are flushed to zero depends on the mode of the processor that runs
    the code.

    Before:

    ```mlir
    func.func @f(%x: tensor<2x3xf32>, %y: tensor<3x4xf32>) -> tensor<2x4xf32> {
      %0 = keen.dot %x, %y : tensor<2x3xf32>, tensor<3x4xf32> -> tensor<2x4xf32>
      %1 = keen.tanh %0 : tensor<2x4xf32>
      return %1 : tensor<2x4xf32>
    }
    ```

    After:

    ```mlir
    #map = affine_map<(d0, d1) -> (d0, d1)>
    func.func @f(%arg0: tensor<2x3xf32>, %arg1: tensor<3x4xf32>) -> tensor<2x4xf32> {
      %cst = arith.constant 0.000000e+00 : f32
      %0 = tensor.empty() : tensor<2x4xf32>
      %1 = linalg.fill ins(%cst : f32) outs(%0 : tensor<2x4xf32>) -> tensor<2x4xf32>
      %2 = linalg.matmul ins(%arg0, %arg1 : tensor<2x3xf32>, tensor<3x4xf32>)
          outs(%1 : tensor<2x4xf32>) -> tensor<2x4xf32>
      %3 = tensor.empty() : tensor<2x4xf32>
      %4 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel"]}
          ins(%2 : tensor<2x4xf32>) outs(%3 : tensor<2x4xf32>) {
      ^bb0(%in: f32, %out: f32):
        %5 = math.tanh %in : f32
        linalg.yield %5 : f32
      } -> tensor<2x4xf32>
      return %4 : tensor<2x4xf32>
    }
    ```
  }];
  let dependentDialects = ["::keen::ir::KeenDialect", "::mlir::arith::ArithDialect",
                           "::mlir::linalg::LinalgDialect", "::mlir::math::MathDialect",
                           "::mlir::scf::SCFDialect", "::mlir::tensor::TensorDialect"];
}

#endif  // KEEN_CONVERSION_PASSES_TD
