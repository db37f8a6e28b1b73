#ifndef KEEN_ATTRIBUTES_TD
#define KEEN_ATTRIBUTES_TD

include "dialects/keen/ir/base.td"
include "mlir/IR/AttrTypeBase.td"

// ops.td describes both, under `shard`.

def Keen_MeshAttr : AttrDef<Keen_Dialect, "Mesh"> {
  let mnemonic = "mesh";
  let summary = "The names and sizes of the axes of a grid of devices";
  let parameters = (ins "::mlir::ArrayAttr":$names, OptionalArrayRefParameter<"int64_t">:$sizes);
  let assemblyFormat = "`<` $names `=` `[` (`]`) : ($sizes^ `]`)? `>`";
  let genVerifyDecl = 1;
}

def Keen_ShardingAttr : AttrDef<Keen_Dialect, "Sharding"> {
  let mnemonic = "sharding";
  let summary = "For each axis of a tensor, the names of the mesh axes that split it";
  let parameters = (ins "::mlir::ArrayAttr":$axes);
  let assemblyFormat = "`<` $axes `>`";
  let genVerifyDecl = 1;
}

#endif  // KEEN_ATTRIBUTES_TD
