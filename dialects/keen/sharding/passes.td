#ifndef KEEN_SHARDING_PASSES_TD
#define KEEN_SHARDING_PASSES_TD

include "mlir/Pass/PassBase.td"

def PropagateShardingsPass : Pass<"keen-propagate-shardings", "::mlir::func::FuncOp"> {
  let summary = "Give every value of a function with a mesh a sharding";
  let description = [{
    Shardings that are written stay, and arguments without one are replicated. The others spread
    forwards and backwards by each primitive's factor rule, such as `(i,k),(k,j)->(i,j)` for `dot`:
    axes with the same letter are split alike. Where neighbours disagree, a reduced factor on which
    the operands agree comes first, then the result, then the larger operand.
  }];
}

def PartitionPass : Pass<"keen-partition", "::mlir::func::FuncOp"> {
  let summary = "Turn a function on whole tensors into the one that each device runs";
  let description = [{
    Types become those of blocks, and collectives appear where shardings change or a reduced factor
    is split. A value without a sharding is replicated. Where a size does not divide, the last blocks
    are padded, and the padding is masked before a reduction. A primitive that has no rule for a
    split axis gathers it, and a remark says so.
  }];
}

def OptimizeCollectivesPass : Pass<"keen-optimize-collectives", "::mlir::func::FuncOp"> {
  let summary = "Make the exchanges of a partitioned function fewer and smaller";
  let description = [{
    Partial sums pass through additions, sums and views before they are all-reduced. An all-reduce
    that only an `all_slice` uses becomes a `reduce_scatter`. Small all-reduces that do not depend on
    each other become one, of their concatenation.
  }];
  let options = [
    Option<"max_combined_bytes", "max-combined-bytes", "int64_t", "::keen::sharding::kMaxCombinedBytes",
           "A larger all-reduce stays alone; 1 MiB by default">
  ];
}

#endif  // KEEN_SHARDING_PASSES_TD
