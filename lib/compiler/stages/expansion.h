// The launches with which the CPU computes what a plan has as one or a few.
#ifndef KEEN_LIB_COMPILER_STAGES_EXPANSION_H_
#define KEEN_LIB_COMPILER_STAGES_EXPANSION_H_

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "lib/compiler/symbolic/symbolic_fusion.h"
#include "lib/exec/launch.h"
#include "lib/exec/pipeline.h"

namespace keen::compiler {

// Its buffers are the arguments of the launches that it replaces, one after the other, and then its
// own temporaries.
struct Expansion {
  // A launch from one buffer to a temporary. If the former is an input of the plan, it need not run
  // again until that changes.
  struct Derivation {
    Launch launch;
    std::vector<int64_t> form;  // as DerivedOperand's
  };

  // Keeps apart the forms of different derivations, and those of packed operands.
  enum Form : int8_t { kWinogradFilter = -1, kWords = -2, kColumnFactors = -3 };

  int AddTemporary(int64_t bytes) {
    temporaries.push_back(bytes);
    return argument_count + static_cast<int>(temporaries.size()) - 1;
  }
  // The positions of the kernel's arguments are buffers. It is as generic as `origin`.
  void AddKernel(Kernel kernel, const PlannedKernel& origin, const Slicing& slicing = {});

  int argument_count = 0;
  std::vector<size_t> temporaries;  // their bytes
  std::vector<Derivation> derivations;
  std::vector<Launch> launches;
  std::optional<Pipeline> pipeline;  // of the last launches
};

// What takes the place of `origin`, which has no parameters. A dot keeps its left operand.
std::shared_ptr<PlannedKernel> Rewritten(const PlannedKernel& origin, Kernel kernel);

// A stage that is written in C++. It takes the addresses of its buffers, and one of its tasks.
using HostTask = std::function<void(void* const* table, int64_t task)>;
// `nanoseconds` is a guess at one thread's time for all tasks.
Launch HostLaunch(const char* name, std::initializer_list<Launch::Argument> arguments,
                  int64_t tasks, double nanoseconds, HostTask run);

// Of a pipeline that runs these.
std::shared_ptr<const LaunchProfile> JoinProfiles(absl::Span<const Launch> launches);

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_STAGES_EXPANSION_H_
