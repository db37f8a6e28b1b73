#include "lib/compiler/kernel/shape_history.h"

#include <bit>
#include <cstdlib>

namespace keen::compiler {
namespace {

// Small shapes give kernels of other forms, but never this many.
constexpr size_t kMaxForms = 64;

// Calls `on_size` for each number that could be a parameter, and `on_form` for the others. Loops of
// one step and strides of 0 and 1 shape the code, so they are of the form.
template <typename AnyKernel, typename OnSize, typename OnForm>
void VisitNumbers(AnyKernel& kernel, OnSize on_size, OnForm on_form) {
  const auto size_unless_small = [&](auto& size) {
    const bool is_small = std::abs(size) <= 1;
    on_form(is_small ? size : 2);
    if (!is_small) on_size(size);
  };
  const auto visit_index = [&](auto& index) {
    on_size(index.offset);
    for (auto& stride : index.strides) size_unless_small(stride);
    on_form(std::ssize(index.terms));
    for (auto& term : index.terms) {
      on_form(term.node);
      on_size(term.scale);
    }
  };
  on_form(std::ssize(kernel.loops));
  for (auto& loop : kernel.loops) {
    on_form(loop.is_reduced ? 1 : 0);
    size_unless_small(loop.extent);
  }
  on_form(std::ssize(kernel.nodes));
  for (auto& node : kernel.nodes) {
    on_form(node.kind | static_cast<int>(node.opcode) << 2 | (node.is_exclusive ? 1 << 10 : 0) |
            static_cast<int>(node.dtype) << 11);
    on_form(node.argument);
    for (const NodeId operand : node.operands) on_form(operand);
    if (node.kind == Node::kLoad || node.kind == Node::kIndex) visit_index(node.index);
  }
  for (auto& store : kernel.stores) {
    on_form(store.value);
    on_form(store.argument);
    visit_index(store.index);
  }
}

// `symbols` are for the kernel's sizes, and then its constants.
Kernel WithParameters(Kernel kernel, const Symbols& symbols) {
  size_t position = 0;
  VisitNumbers(
      kernel,
      [&](int64_t& size) {
        if (const int symbol = symbols.at(position++); symbol != Symbols::kFixed)
          size = kFirstParameter + symbol;
      },
      [](int64_t) {});
  for (Node& node : kernel.nodes) {
    if (!node.Is(Opcode::kConstant)) continue;
    if (const int symbol = symbols.at(position++); symbol != Symbols::kFixed) {
      node.kind = Node::kParameter;
      node.bits = kFirstParameter + symbol;
    }
  }
  return kernel;
}

}  // namespace

GenericKernel GenericKernel::Universal(const Kernel& kernel) {
  // The taps of a window take few values, and are worth unrolling.
  constexpr int64_t kMaxTaps = 7;
  const bool has_window = std::popcount(kernel.ReducedLoops()) > 1;
  GenericKernel generic;
  Kernel form = kernel;
  VisitNumbers(form, [&](int64_t& size) { size = generic.AddParameter(size); }, [](int64_t) {});
  for (size_t i = 0; has_window && i < kernel.loops.size(); ++i) {
    if (kernel.loops[i].is_reduced && kernel.loops[i].extent <= kMaxTaps)
      form.loops[i] = kernel.loops[i];
  }
  for (Node& node : form.nodes) {
    if (!node.Is(Opcode::kConstant) || !IsInteger(node.dtype) || node.bits == 0) continue;
    node.kind = Node::kParameter;
    node.bits = generic.AddParameter(static_cast<int64_t>(node.bits));
  }
  generic.form = Exact(std::move(form)).form;
  return generic;
}

GenericKernel ShapeHistory::Generalize(const Kernel& kernel) {
  std::vector<int64_t> form;
  std::vector<int64_t> sizes;
  form.reserve(8 * kernel.nodes.size() + 32);
  sizes.reserve(2 * kernel.nodes.size() + 16);
  VisitNumbers(
      kernel, [&](int64_t size) { sizes.push_back(size); },
      [&](int64_t word) { form.push_back(word); });
  for (const Node& node : kernel.nodes) {
    if (node.Is(Opcode::kConstant)) sizes.push_back(static_cast<int64_t>(node.bits));
  }

  const std::scoped_lock lock(mutex_);
  auto found = entries_.find(form);
  if (found == entries_.end()) {
    if (entries_.size() == kMaxForms) entries_.clear();
    found = entries_.emplace(std::move(form), Entry{Symbols(sizes)}).first;
  }
  Entry& entry = found->second;
  if (!entry.form || entry.sizes.FindMismatch(sizes)) {
    entry.sizes = entry.sizes.With(sizes);
    entry.form = GenericKernel::Exact(WithParameters(kernel, entry.sizes)).form;
  }
  return {entry.form, entry.sizes.Bind(sizes)};
}

}  // namespace keen::compiler
