#include "lib/compiler/kernel/shape_history.h"

#include <algorithm>
#include <cstdlib>

namespace keen::compiler {
namespace {

// Per kernel of a program. Small shapes give kernels of other forms, but never this many.
constexpr size_t kMaxForms = 64;

// Calls `replace` on each size that could be a parameter, and stores what it returns. Loops of one
// step and strides of 0 and 1 shape the code, so they are not among them.
template <typename Replace>
void ReplaceSizes(Kernel& kernel, Replace replace) {
  const auto replace_in = [&](Index& index) {
    index.offset = replace(index.offset);
    for (int64_t& stride : index.strides) {
      if (std::abs(stride) > 1) stride = replace(stride);
    }
    for (Index::Term& term : index.terms) term.scale = replace(term.scale);
  };
  for (Loop& loop : kernel.loops) {
    if (loop.extent > 1) loop.extent = replace(loop.extent);
  }
  for (Node& node : kernel.nodes) {
    if (node.kind == Node::kLoad || node.kind == Node::kIndex) replace_in(node.index);
  }
  for (Store& store : kernel.stores) replace_in(store.index);
}

// The same for the bits of constants. `replace` gives a parameter, or nothing to keep one.
template <typename Replace>
void ReplaceConstants(Kernel& kernel, Replace replace) {
  for (Node& node : kernel.nodes) {
    if (!node.Is(Opcode::kConstant)) continue;
    if (const std::optional<int64_t> parameter = replace(static_cast<int64_t>(node.bits))) {
      node.kind = Node::kParameter;
      node.bits = *parameter;
    }
  }
}

// The kernel's text without its sizes, which are appended to `sizes`.
std::string FormOf(Kernel kernel, std::vector<int64_t>& sizes) {
  const auto take = [&](int64_t size) {
    sizes.push_back(size);
    return kFirstParameter;
  };
  ReplaceSizes(kernel, take);
  ReplaceConstants(kernel, take);
  return kernel.ToString();
}

// Equal sizes share a parameter, and with it a register.
GenericKernel WithParameters(const Kernel& kernel, const std::vector<bool>& has_changed) {
  GenericKernel generic{kernel};
  size_t position = 0;
  const auto parameter_for = [&](int64_t size) -> std::optional<int64_t> {
    if (!has_changed[position++]) return std::nullopt;
    const auto known = std::ranges::find(generic.parameters, size);
    if (known == generic.parameters.end()) return generic.AddParameter(size);
    return kFirstParameter + (known - generic.parameters.begin());
  };
  ReplaceSizes(generic.kernel, [&](int64_t size) { return parameter_for(size).value_or(size); });
  ReplaceConstants(generic.kernel, parameter_for);
  return generic;
}

}  // namespace

std::vector<GenericKernel> ShapeHistory::Generalize(const std::vector<Kernel>& kernels) {
  const std::scoped_lock lock(mutex_);
  if (sizes_.size() > kMaxForms * kernels.size()) sizes_.clear();
  absl::flat_hash_map<std::string, size_t> times_seen;
  std::vector<GenericKernel> generic;
  for (const Kernel& kernel : kernels) {
    std::vector<int64_t> sizes;
    const std::string form = FormOf(kernel, sizes);
    std::vector<Sizes>& of_form = sizes_[form];
    const size_t number = times_seen[form]++;
    if (number == of_form.size()) of_form.push_back({sizes, std::vector<bool>(sizes.size())});
    Sizes& known = of_form[number];
    for (size_t i = 0; i < sizes.size(); ++i) {
      if (sizes[i] != known.first[i]) known.has_changed[i] = true;
    }
    generic.push_back(WithParameters(kernel, known.has_changed));
  }
  return generic;
}

}  // namespace keen::compiler
