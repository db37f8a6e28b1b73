#include "lib/compiler/stages/interleave_stores.h"

#include <algorithm>
#include <utility>

#include "lib/compiler/kernel/kernel_importer.h"
#include "lib/compiler/stages/expansion.h"

namespace keen::compiler {
namespace {

using Planned = PlannedProgram::Launch;

// Less stays in the cache from one pass to the next.
constexpr int64_t kMinPoints = 65536;

// Whether it is one long loop that writes every other element of a buffer which it does not read.
bool WritesEveryOther(const Planned& launch) {
  if (!launch.kernel || !launch.kernel->generic.parameters.empty()) return false;
  const Kernel& kernel = *launch.kernel->kernel;
  const Store& store = kernel.stores[0];
  return kernel.loops.size() == 1 && kernel.loops[0].extent >= kMinPoints &&
         !kernel.loops[0].is_reduced && kernel.stores.size() == 1 && store.index == Index{0, {2}} &&
         !kernel.IsScatter() &&
         std::ranges::count(launch.arguments, launch.arguments[store.argument].buffer,
                            &Launch::Argument::buffer) == 1;
}

Planned Joined(const Planned& first, Planned second) {
  // Through one argument, the code generator sees that the stores are neighbours.
  Kernel moved = *second.kernel->kernel;
  moved.stores[0].index.offset = 1;
  second.arguments[moved.stores[0].argument] =
      first.arguments[first.kernel->kernel->stores[0].argument];
  second.kernel = Rewritten(*second.kernel, std::move(moved));

  KernelBuilder builder({{{first.kernel->kernel->loops[0].extent}}});
  std::vector<Launch::Argument> all;
  for (const Planned* launch : {&first, &std::as_const(second)}) {
    std::vector<int> positions;
    for (const Launch::Argument& argument : launch->arguments) {
      positions.push_back(static_cast<int>(std::ranges::find(all, argument) - all.begin()));
      if (positions.back() == std::ssize(all)) all.push_back(argument);
    }
    KernelImporter(*launch->kernel->kernel, {0}, builder, std::move(positions)).ImportStores();
  }
  Planned joined;
  Kernel kernel = std::move(builder).Finish();
  for (const Kernel::Argument& argument : kernel.arguments) {
    joined.arguments.push_back(all[argument.position]);
    joined.arguments.back().byte_offset += argument.byte_offset;
  }
  joined.kernel = Rewritten(*first.kernel, std::move(kernel));
  return joined;
}

}  // namespace

bool InterleaveStores(PlannedProgram& plan) {
  bool has_changed = false;
  for (size_t i = 1; i < plan.launches.size(); ++i) {
    Planned& first = plan.launches[i - 1];
    Planned& second = plan.launches[i];
    if (!WritesEveryOther(first) || !WritesEveryOther(second)) continue;
    const Kernel& a = *first.kernel->kernel;
    const Kernel& b = *second.kernel->kernel;
    Launch::Argument next = first.arguments[a.stores[0].argument];
    next.byte_offset += static_cast<int64_t>(ByteWidth(a.nodes[a.stores[0].value].dtype));
    if (a.loops[0].extent != b.loops[0].extent || second.arguments[b.stores[0].argument] != next)
      continue;
    second = Joined(first, second);
    first.kernel = nullptr;
    has_changed = true;
  }
  return has_changed;
}

}  // namespace keen::compiler
