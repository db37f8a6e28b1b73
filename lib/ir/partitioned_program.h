// The one program that every device of a mesh runs on its own blocks.
#ifndef KEEN_LIB_IR_PARTITIONED_PROGRAM_H_
#define KEEN_LIB_IR_PARTITIONED_PROGRAM_H_

#include <vector>

#include "lib/ir/mesh.h"
#include "lib/ir/program.h"

namespace keen {

// A whole tensor, and how it is split into blocks.
struct ShardedType {
  TensorType whole;
  Sharding sharding;
};

struct PartitionedProgram {
  Mesh mesh;
  Program local;  // Its types are those of blocks, and it may have collectives.
  std::vector<ShardedType> inputs;
  std::vector<ShardedType> results;
};

}  // namespace keen

#endif  // KEEN_LIB_IR_PARTITIONED_PROGRAM_H_
