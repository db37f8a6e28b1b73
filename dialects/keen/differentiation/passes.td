#ifndef KEEN_DIFFERENTIATION_PASSES_TD
#define KEEN_DIFFERENTIATION_PASSES_TD

include "mlir/Pass/PassBase.td"

def DifferentiatePass : Pass<"keen-differentiate", "::mlir::ModuleOp"> {
  let summary = "Add a function that computes the gradients of a function";
  let description = [{
    For a function `@f`, the pass adds `@f_gradient`. That takes the arguments of `@f`, followed by a
    gradient for each of its float results. It returns the gradient of each chosen argument, and
    recomputes the parts of `@f` that it needs. The module's calls are inlined first.

    The arguments keep their shardings, and each gradient has the sharding of the value that it belongs
    to. Run this pass before partitioning, since it refuses a partitioned function.

    The derivative rules are those of the tape, but the pass differentiates the primitives as they are
    written and does not know which TensorFlow op they came from. The gradient of a tie in `max` or
    `min` goes to the first operand, the ties of a reduction or a scatter share theirs, and `abs` has
    the slope 0 at 0.

    Before:

    ```mlir
    func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {
      %0 = keen.sin %x : tensor<4xf32>
      return %0 : tensor<4xf32>
    }
    ```

    After:

    ```mlir
    func.func @f(%arg0: tensor<4xf32>) -> tensor<4xf32> {
      %0 = keen.sin %arg0 : tensor<4xf32>
      return %0 : tensor<4xf32>
    }
    func.func @f_gradient(%arg0: tensor<4xf32>, %arg1: tensor<4xf32>) -> tensor<4xf32> {
      %0 = keen.cos %arg0 : tensor<4xf32>
      %1 = keen.mul %arg1, %0 : tensor<4xf32>
      return %1 : tensor<4xf32>
    }
    ```
  }];
  let options = [
    Option<"function", "function", "std::string", "", "The function's name; by default, each function">,
    ListOption<"arguments", "arguments", "int64_t", "The positions of the arguments; by default, all floats">
  ];
  let dependentDialects = ["::keen::ir::KeenDialect"];
}

#endif  // KEEN_DIFFERENTIATION_PASSES_TD
