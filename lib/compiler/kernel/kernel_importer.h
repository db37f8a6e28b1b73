// Copies parts of one kernel into another that is being built.
#ifndef KEEN_LIB_COMPILER_KERNEL_KERNEL_IMPORTER_H_
#define KEEN_LIB_COMPILER_KERNEL_KERNEL_IMPORTER_H_

#include <vector>

#include "lib/compiler/kernel/kernel_builder.h"

namespace keen::compiler {

// The position of an argument in the new kernel is its number in the old one.
class KernelImporter {
 public:
  static constexpr int kNoLoop = -1;

  // `loops` has the new number of each old loop. One that has none stands at 0.
  KernelImporter(const Kernel& from, std::vector<int> loops, KernelBuilder& into)
      : from_(from), loops_(std::move(loops)), into_(into), nodes_(from.nodes.size(), -1) {}

  // What imports see in place of an old node.
  void Define(NodeId old, NodeId value) { nodes_[old] = value; }
  NodeId Import(NodeId old);
  Index Import(const Index& old);
  void ImportStores();

 private:
  const Kernel& from_;
  const std::vector<int> loops_;
  KernelBuilder& into_;
  std::vector<NodeId> nodes_;
};

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_KERNEL_KERNEL_IMPORTER_H_
