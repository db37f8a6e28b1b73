#ifndef KEEN_DIFFERENTIATION_PASSES_TD
#define KEEN_DIFFERENTIATION_PASSES_TD

include "mlir/Pass/PassBase.td"

def DifferentiatePass : Pass<"keen-differentiate", "::mlir::ModuleOp"> {
  let summary = "Add a function that computes the gradients of a function";
  let description = [{
    `@f_gradient` takes the arguments of `@f` and then a gradient for each of its float results. It
    returns the gradient of each chosen argument, and recomputes what it needs of `@f`.

    The rules are the tape's, but the function is differentiated as it is written: the pass does
    not know which op a primitive came from. A tie of `max` or `min` goes to the first operand, the
    ties of a reduction or a scatter share, and `abs` has the slope 0 at 0.
  }];
  let options = [
    Option<"function", "function", "std::string", "", "The function's name; by default, each function">,
    ListOption<"arguments", "arguments", "int64_t", "The positions of the arguments; by default, all floats">
  ];
  let dependentDialects = ["::keen::ir::KeenDialect"];
}

#endif  // KEEN_DIFFERENTIATION_PASSES_TD
