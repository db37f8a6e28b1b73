#include "lib/compiler/kernel/kernel_importer.h"

namespace keen::compiler {

int KernelImporter::ImportArgument(int old) {
  return into_.ArgumentFor(from_.arguments[old].is_result,
                           positions_.empty() ? old : positions_[old]);
}

NodeId KernelImporter::Import(NodeId old) {
  if (nodes_[old] >= 0) return nodes_[old];
  Node node = from_.nodes[old];
  node.loops = 0;
  node.sweep = 0;
  for (NodeId& operand : node.operands) operand = Import(operand);
  if (node.kind != Node::kPrimitive) node.index = Import(node.index);
  if (node.argument >= 0) node.argument = ImportArgument(node.argument);
  return nodes_[old] = into_.Add(std::move(node));
}

Index KernelImporter::Import(const Index& old) {
  Index index = into_.Zero();
  index.offset = old.offset;
  for (size_t loop = 0; loop < loops_.size(); ++loop) {
    if (loops_[loop] != kNoLoop) index.strides[loops_[loop]] += old.strides[loop];
  }
  for (const auto [node, scale] : old.terms) index.terms.push_back({Import(node), scale});
  return index;
}

void KernelImporter::ImportStores() {
  for (const Store& store : from_.stores)
    into_.AddStore({Import(store.value), ImportArgument(store.argument), Import(store.index)});
}

}  // namespace keen::compiler
