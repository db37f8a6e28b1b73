#ifndef KEEN_PASSES_TD
#define KEEN_PASSES_TD

include "mlir/Pass/PassBase.td"

class Keen_Pass<string flag> : Pass<flag, "::mlir::func::FuncOp"> {
  let dependentDialects = ["::keen::ir::KeenDialect"];
}

def SimplifyPass : Keen_Pass<"keen-simplify"> {
  let summary = "Fold constants, merge views, and remove repeated, dead and empty work";
  let description = [{
    Changes no result's bits. Afterwards no primitive reads a tensor without elements, and a view or
    reduction that moves nothing is a reshape, which the later passes rely on.
  }];
}

def WidenHalvesPass : Keen_Pass<"keen-widen-halves"> {
  let summary = "Do arithmetic on f16 and bf16 in f32";
  let description = [{
    Converts the operands of each arithmetic primitive and rounds its result, so that a back end
    without half arithmetic only has to move and convert halves.
  }];
}

def DecomposePass : Keen_Pass<"keen-decompose"> {
  let summary = "Rewrite the primitives that have no kernel of their own";
  let description = [{
    `concatenate` becomes `update_slice` ops, so that each piece is computed straight into its
    place. So does `pad`, unless its last axes are unpadded and hold eight elements or more; such a
    pad fuses like a view. A `dot` with one row or one column becomes a product and a sum, since it
    reads each element of the matrix once and has nothing to gain from packing. So does a deep one
    with up to four columns, which would leave most lanes of a vector idle.
  }];
}

def SplitReductionsPass : Keen_Pass<"keen-split-reductions"> {
  let summary = "Reduce long axes in two steps";
  let description = [{
    A kernel gives each result of a reduction to one thread. Reducing chunks first and then their
    results lets threads share a long reduction, and limits its rounding error. The chunks depend
    on the shape alone, so results do not depend on the number of threads. Where the chunks leave a
    remainder, the elementwise ops that serve only such reductions are split with them, so that each
    part still fuses.
  }];
}

def SplitDotsPass : Keen_Pass<"keen-split-dots"> {
  let summary = "Multiply a long depth in chunks, where the result is too small to fill a GPU";
  let description = [{
    The gradient of a filter is such a product. The chunks are a new batch axis, which is then summed.
  }];
}

def NarrowDotsPass : Keen_Pass<"keen-narrow-dots"> {
  let summary = "Let a dot read halves that were only converted for it";
  let description = [{
    For tensor cores, which multiply halves and sum in f32. The conversions may lie beneath views
    and pads of zeros. If the sums are only converted back, the dot does that too.
  }];
}

def FusePass : Keen_Pass<"keen-fuse"> {
  let summary = "Group primitives into kernels";
  let description = [{
    Expects a function of one block, after `keen-prepare`. Fusions that it already has are taken
    apart first. Afterwards it holds only `keen.fusion` and `keen.empty`, and returns distinct
    results of theirs. A fusion is one of:

    - a loop of elementwise primitives and gathers, with any number of results;
    - reductions over the same axes, with what produces their operands and what uses their results;
    - one `dot` with an elementwise epilogue;
    - one scan, with what produces its operands;
    - one `update_slice` or scatter, with what produces the update and the indices.

    Views and constants are copied into every kernel that reads them. Nothing else is computed
    twice. A gather of a part of what a scatter updates is a kernel of its own, so that it can run
    first and leave the memory to the scatter. So is the transposition of a large left operand of a
    `dot` with many columns.
  }];
  let options = [
    Option<"max_ops", "max-ops", "int", "160", "The most computing primitives in one kernel">,
    Option<"copies_transposed", "copies-transposed", "bool", "true",
           "Whether a dot's large left operand is transposed first">,
    Option<"isolates_large_dots", "isolates-large-dots", "bool", "false",
           "Whether a large dot of matrices gets no epilogue, so that a library can compute it">
  ];
}

def PlanBuffersPass : Keen_Pass<"keen-plan-buffers"> {
  let summary = "Lay out the memory of a fused function";
  let description = [{
    Values that are not returned share one arena of `keen.arena_bytes`, where those whose lives do
    not overlap may have the same place. `keen.arena_offsets` gives the place of each result of an
    op, or -1 if it is returned, updates another value in place, or copies one that nothing reads
    later and so takes its place. `keen.donor` on a function's result names an argument whose memory
    it may take, if the caller has no further use for it.
  }];
}

#endif  // KEEN_PASSES_TD
