// Copies parts of one kernel into another that is being built.
#ifndef KEEN_LIB_COMPILER_KERNEL_KERNEL_IMPORTER_H_
#define KEEN_LIB_COMPILER_KERNEL_KERNEL_IMPORTER_H_

#include <vector>

#include "lib/compiler/kernel/kernel_builder.h"

namespace keen::compiler {

class KernelImporter {
 public:
  static constexpr int kNoLoop = -1;

  // `loops` has the new number of each old loop. One that has none stands at 0.
  // `positions` has that of each old argument. By default it is the argument's old number.
  KernelImporter(const Kernel& from, std::vector<int> loops, KernelBuilder& into,
                 std::vector<int> positions = {})
      : from_(from),
        loops_(std::move(loops)),
        positions_(std::move(positions)),
        into_(into),
        nodes_(from.nodes.size(), -1) {}

  // What imports see in place of an old node.
  void Define(NodeId old, NodeId value) { nodes_[old] = value; }
  NodeId Import(NodeId old);
  Index Import(const Index& old);
  void ImportStores();

 private:
  int ImportArgument(int old);

  const Kernel& from_;
  const std::vector<int> loops_;
  const std::vector<int> positions_;
  KernelBuilder& into_;
  std::vector<NodeId> nodes_;
};

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_KERNEL_KERNEL_IMPORTER_H_
