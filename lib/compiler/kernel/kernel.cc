#include "lib/compiler/kernel/kernel.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace keen::compiler {

std::string SizeToString(int64_t size) {
  return IsParameter(size) ? absl::StrCat("p", size - kFirstParameter) : absl::StrCat(size);
}

void Index::AddScaled(const Index& other, int64_t scale) {
  offset += other.offset * scale;
  for (size_t loop = 0; loop < strides.size(); ++loop) strides[loop] += other.strides[loop] * scale;
  for (const Term& term : other.terms) terms.push_back({term.node, term.scale * scale});
}

std::string Index::ToString() const {
  std::string text = SizeToString(offset);
  for (size_t loop = 0; loop < strides.size(); ++loop) {
    if (strides[loop] != 0) absl::StrAppend(&text, " + ", SizeToString(strides[loop]), "*i", loop);
  }
  for (const Term& term : terms)
    absl::StrAppend(&text, " + ", SizeToString(term.scale), "*n", term.node);
  return text;
}

absl::InlinedVector<NodeId, 3> Node::Dependencies() const {
  absl::InlinedVector<NodeId, 3> dependencies = operands;
  for (const Index::Term& term : index.terms) dependencies.push_back(term.node);
  return dependencies;
}

std::string Node::ToString() const {
  if (kind == kLoad) return absl::StrCat(Name(dtype), " a", argument, "[", index.ToString(), "]");
  if (kind == kParameter) return absl::StrCat(Name(dtype), " ", SizeToString(bits));
  if (kind == kIndex) return absl::StrCat(Name(dtype), " ", index.ToString());
  std::string text = absl::StrCat(Name(dtype), " ", InfoOf(opcode).mnemonic);
  if (opcode == Opcode::kConstant) absl::StrAppend(&text, " 0x", absl::Hex(bits));
  if (is_exclusive) text += " exclusive";
  for (NodeId operand : operands) absl::StrAppend(&text, " n", operand);
  return text;
}

LoopSet Kernel::ReducedLoops() const {
  LoopSet set = 0;
  for (size_t loop = 0; loop < loops.size(); ++loop)
    set |= loops[loop].is_reduced ? LoopBit(loop) : 0;
  return set;
}

LoopSet Kernel::LoopsOf(const Index& index) const {
  LoopSet set = 0;
  for (size_t loop = 0; loop < index.strides.size(); ++loop)
    set |= index.strides[loop] != 0 ? LoopBit(loop) : 0;
  for (const Index::Term& term : index.terms) set |= nodes[term.node].loops;
  return set;
}

Index Kernel::DenseIndex(LoopSet counted) const {
  Index index{0, Dims(loops.size(), 0)};
  int64_t stride = 1;
  for (int loop = static_cast<int>(loops.size()) - 1; loop >= 0; --loop) {
    if ((counted & LoopBit(loop)) == 0 || loops[loop].extent == 1) continue;
    index.strides[loop] = stride;
    stride *= loops[loop].extent;
  }
  return index;
}

bool Kernel::TermsVaryWith(const Index& index, int loop) const {
  return std::ranges::any_of(index.terms, [&](const Index::Term& term) {
    return (nodes[term.node].loops & LoopBit(loop)) != 0;
  });
}

NodeId Kernel::FindDot() const {
  const auto found =
      std::ranges::find_if(nodes, [](const Node& node) { return node.Is(Opcode::kDot); });
  return found == nodes.end() ? -1 : static_cast<NodeId>(found - nodes.begin());
}

bool Kernel::IsScatter() const {
  return std::ranges::any_of(nodes, [&](const Node& node) { return LoadsResult(node); });
}

bool Kernel::IsSequential() const {
  return IsScatter() || std::ranges::any_of(nodes, &Node::is_scan);
}

bool Kernel::IsCopy() const {
  return arguments.size() == 2 && nodes.size() == 1 && nodes[0].kind == Node::kLoad &&
         stores.size() == 1 && nodes[0].index == stores[0].index;
}

std::string Kernel::ToString() const {
  std::string text;
  for (size_t loop = 0; loop < loops.size(); ++loop) {
    absl::StrAppend(&text, loops[loop].is_reduced ? "reduce i" : "for i", loop, " < ",
                    SizeToString(loops[loop].extent), "\n");
  }
  for (size_t node = 0; node < nodes.size(); ++node)
    absl::StrAppend(&text, "n", node, " = ", nodes[node].ToString(), "\n");
  for (const Store& store : stores) {
    absl::StrAppend(&text, "a", store.argument, "[", store.index.ToString(), "] = n", store.value,
                    "\n");
  }
  return text;
}

}  // namespace keen::compiler
