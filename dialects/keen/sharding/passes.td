#ifndef KEEN_SHARDING_PASSES_TD
#define KEEN_SHARDING_PASSES_TD

include "mlir/Pass/PassBase.td"

def PropagateShardingsPass : Pass<"keen-propagate-shardings", "::mlir::func::FuncOp"> {
  let summary = "Give every value of a function with a mesh a sharding";
  let description = [{
    A sharding that is already written stays, and an argument that has none is replicated. From there,
    shardings spread forwards and backwards through each op's factor rule, which the op gives through
    `FactorRuleOpInterface`. The rule of `dot` is `(i,k),(k,j)->(i,j)`, and axes with the same letter
    are split alike. A sharding on a result of the function spreads backwards too.

    Where neighbours disagree, the pass first prefers a reduced factor on which the operands agree, then
    the sharding of the op's result, and then that of its larger operand.

    Before:

    ```mlir
    func.func @f(%x: tensor<8x4xf32> {keen.sharding = #keen.sharding<[["x"], []]>}) -> tensor<4x8xf32>
        attributes {keen.mesh = #keen.mesh<["x"] = [2]>} {
      %0 = keen.transpose %x by [1, 0] : tensor<8x4xf32> -> tensor<4x8xf32>
      return %0 : tensor<4x8xf32>
    }
    ```

    After:

    ```mlir
    func.func @f(%arg0: tensor<8x4xf32> {keen.sharding = #keen.sharding<[["x"], []]>})
        -> tensor<4x8xf32> attributes {keen.mesh = #keen.mesh<["x"] = [2]>} {
      %0 = keen.transpose %arg0 by [1, 0]
          {keen.sharding = #keen.sharding<[[], ["x"]]>} : tensor<8x4xf32> -> tensor<4x8xf32>
      return %0 : tensor<4x8xf32>
    }
    ```
  }];
}

def PartitionPass : Pass<"keen-partition", "::mlir::func::FuncOp"> {
  let summary = "Turn a function on whole tensors into the function that each device runs";
  let description = [{
    The pass gives each op the types of one device's blocks, and marks the function `keen.partitioned`.
    It inserts a collective wherever a sharding changes or a reduced factor is split. A value without a
    sharding is replicated, and a result of the function is resharded if its signature asks for another
    sharding. Ops are changed in place, so they keep their locations and attributes. A new op takes the
    location of the op that needs it.

    If a size does not divide evenly, the last blocks are padded, and the padding is masked before a
    reduction. An argument or a result with padded blocks gets the attribute `keen.whole_shape`. If an
    op has no rule for an axis that is split, the pass gathers that axis and emits a remark.

    Before:

    ```mlir
    func.func @f(%x: tensor<8x4xf32> {keen.sharding = #keen.sharding<[["x"], []]>}) -> tensor<4xf32>
        attributes {keen.mesh = #keen.mesh<["x"] = [2]>} {
      %0 = keen.reduce_sum %x over [0] : tensor<8x4xf32> -> tensor<4xf32>
      return %0 : tensor<4xf32>
    }
    ```

    After:

    ```mlir
    func.func @f(%arg0: tensor<4x4xf32> {keen.sharding = #keen.sharding<[["x"], []]>})
        -> (tensor<4xf32> {keen.sharding = #keen.sharding<[[]]>})
        attributes {keen.mesh = #keen.mesh<["x"] = [2]>, keen.partitioned} {
      %0 = keen.reduce_sum %arg0 over [0] : tensor<4x4xf32> -> tensor<4xf32>
      %1 = keen.all_reduce_sum %0 across [0] : tensor<4xf32>
      return %1 : tensor<4xf32>
    }
    ```
  }];
}

def OptimizeCollectivesPass : Pass<"keen-optimize-collectives", "::mlir::func::FuncOp"> {
  let summary = "Make the collectives of a partitioned function fewer and smaller";
  let description = [{
    - Partial sums pass through additions, sums and views before they are all-reduced.
    - An all-reduce that only an `all_slice` uses becomes a `reduce_scatter`.
    - Small all-reduces that do not depend on each other become one all-reduce of their concatenation.

    All-reduces are merged only if they have the same attributes, and the merged op has the locations of
    them all.

    Before:

    ```mlir
    func.func @f(%a: tensor<4xf32>, %b: tensor<4xf32>) -> tensor<4xf32>
        attributes {keen.mesh = #keen.mesh<["x"] = [2]>, keen.partitioned} {
      %0 = keen.all_reduce_sum %a across [0] : tensor<4xf32>
      %1 = keen.all_reduce_sum %b across [0] : tensor<4xf32>
      %2 = keen.add %0, %1 : tensor<4xf32>
      return %2 : tensor<4xf32>
    }
    ```

    After:

    ```mlir
    func.func @f(%arg0: tensor<4xf32>, %arg1: tensor<4xf32>) -> tensor<4xf32>
        attributes {keen.mesh = #keen.mesh<["x"] = [2]>, keen.partitioned} {
      %0 = keen.add %arg0, %arg1 : tensor<4xf32>
      %1 = keen.all_reduce_sum %0 across [0] : tensor<4xf32>
      return %1 : tensor<4xf32>
    }
    ```
  }];
  let options = [
    Option<"max_combined_bytes", "max-combined-bytes", "int64_t", "1 << 20",
           "The largest all-reduce that is worth copying to combine it; 1 MiB by default">
  ];
}

#endif  // KEEN_SHARDING_PASSES_TD
