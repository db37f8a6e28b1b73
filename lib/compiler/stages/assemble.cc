#include "lib/compiler/stages/assemble.h"

#include <algorithm>
#include <numeric>

#include "dialects/keen/transforms/arena.h"
#include "lib/compiler/cpu/tiered_kernel.h"
#include "lib/compiler/stages/forward_stores.h"
#include "lib/compiler/stages/interleave_stores.h"
#include "lib/compiler/stages/mask_reach.h"
#include "lib/compiler/stages/narrow_dot.h"
#include "lib/compiler/stages/tiling.h"
#include "lib/compiler/stages/winograd.h"
#include "lib/support/thread_pool.h"

namespace keen::compiler {
namespace {

using Planned = PlannedProgram::Launch;

// Lays out the temporaries that launches use. All stages of a pipeline run at the same time.
void PlanArena(int first_temporary, Executable& executable) {
  std::vector<int> steps(executable.launches.size());
  std::iota(steps.begin(), steps.end(), 0);
  for (const Pipeline& pipeline : executable.pipelines)
    std::fill_n(steps.begin() + pipeline.first_launch, pipeline.stages.size(),
                pipeline.first_launch);
  std::vector<int> last_steps(executable.temporaries.size(), -1);
  std::vector<std::pair<int, int>> first_uses;
  for (size_t i = 0; i < steps.size(); ++i) {
    for (const Launch::Argument& argument : executable.launches[i].arguments) {
      const int temporary = argument.buffer - first_temporary;
      if (temporary >= 0 && std::exchange(last_steps[temporary], steps[i]) < 0)
        first_uses.emplace_back(temporary, steps[i]);
    }
  }
  for (const Pipeline& pipeline : executable.pipelines) {
    if (pipeline.limit_buffer >= 0)
      last_steps[pipeline.limit_buffer - first_temporary] = static_cast<int>(pipeline.first_launch);
  }
  ir::ArenaPlanner arena;
  for (const auto [temporary, step] : first_uses) {
    auto& [offset, bytes] = executable.temporaries[temporary];
    offset = arena.Place(bytes, step, last_steps[temporary]);
  }
  executable.arena_bytes = arena.bytes();
}

class Assembler {
 public:
  explicit Assembler(PlannedProgram& plan)
      : plan_(plan),
        has_changed_(ForwardStores(plan)),
        first_temporary_(plan.input_count + static_cast<int>(plan.results.size())),
        executable_{.results = std::move(plan.results),
                    .temporaries = std::move(plan.temporaries),
                    .arena_bytes = plan.arena_bytes} {
    has_changed_ |= InterleaveStores(plan);
    executable_.launches.reserve(plan.launches.size());
  }

  Executable Run() && {
    const absl::Span<const Planned> launches = plan_.launches;
    auto composite = plan_.composites.begin();
    for (size_t i = 0; i < launches.size();) {
      const size_t count = composite != plan_.composites.end() && composite->first_launch == i
                               ? composite++->count
                               : 1;
      if (launches[i].kernel) AddStages(launches.subspan(i, count));
      i += count;
    }
    if (has_changed_) PlanArena(first_temporary_, executable_);
    return std::move(executable_);
  }

 private:
  static const Kernel& KernelOf(const Planned& launch) { return *launch.kernel->kernel; }

  static int BufferOfOperand(const Planned& dot, int operand) {
    const Kernel& kernel = KernelOf(dot);
    return dot.arguments[kernel.nodes[kernel.nodes[kernel.FindDot()].operands[operand]].argument]
        .buffer;
  }
  static int ResultOf(const Planned& launch) {
    return launch.arguments[KernelOf(launch).stores[0].argument].buffer;
  }
  bool RhsIsWeights(const Planned& launch) const {
    return launch.kernel->lhs && BufferOfOperand(launch, 1) < plan_.input_count;
  }

  // Only dots with weights are rounded, since those are converted once.
  const Expansion* NarrowExpansion(const Planned& launch) const {
    PlannedKernel& planned = *launch.kernel;
    if (!planned.lhs || !(HasNarrowLhs(KernelOf(launch)) ||
                          (precision_ != Precision::kF32 && RhsIsWeights(launch))))
      return nullptr;
    std::call_once(planned.once_narrow, [&] {
      if (std::optional<Expansion> expansion = ExpandNarrowDot(planned, precision_, target_))
        planned.narrow = std::make_shared<Expansion>(*std::move(expansion));
    });
    return planned.narrow.get();
  }

  // Each of `stages` but the last gives its one result to the next alone. Those between two that
  // have expansions may be tiled.
  void AddStages(absl::Span<const Planned> stages) {
    size_t first_plain = 0;
    for (size_t i = 0; i < stages.size(); ++i) {
      const Planned& stage = stages[i];
      const auto add = [&](const Expansion& expansion, const Planned* pad) {
        AddPlain(stages.subspan(first_plain, i - first_plain - (pad != nullptr ? 1 : 0)));
        Splice(expansion, stage, pad);
        if (pad != nullptr) BytesOf(ResultOf(*pad)) = 0;
        first_plain = i + 1;
      };
      const auto try_winograd = [&](const Planned* pad) {
        const std::optional<Expansion> expansion =
            ExpandWinograd(*stage.kernel, pad != nullptr ? pad->kernel.get() : nullptr,
                           RhsIsWeights(stage), target_, threads_);
        if (expansion) add(*expansion, pad);
        return expansion.has_value();
      };
      if (!stage.kernel->lhs) continue;
      if (const Expansion* narrow = NarrowExpansion(stage)) {
        add(*narrow, nullptr);
      } else if (i == first_plain || ResultOf(stages[i - 1]) != BufferOfOperand(stage, 0) ||
                 !try_winograd(&stages[i - 1])) {
        try_winograd(nullptr);
      }
    }
    AddPlain(stages.subspan(first_plain));
  }

  // Tiles the longest run that it can, from the front.
  void AddPlain(absl::Span<const Planned> stages) {
    constexpr size_t kMaxStages = 6;
    while (!stages.empty()) {
      size_t count = std::min(stages.size(), kMaxStages);
      while (count > 1 && !AddPipeline(stages.first(count))) --count;
      if (count == 1) {
        PlannedKernel& planned = *stages[0].kernel;
        std::call_once(planned.once,
                       [&] { planned.for_cpu = std::make_shared<TieredKernel>(planned); });
        executable_.launches.push_back({planned.for_cpu, stages[0].arguments});
      }
      stages.remove_prefix(count);
    }
  }

  bool AddPipeline(absl::Span<const Planned> stages) {
    std::vector<Link> links;
    for (size_t i = 0; i < stages.size(); ++i) {
      Link& link = links.emplace_back(
          Link{.kernel = &KernelOf(stages[i]), .rhs_is_weights = RhsIsWeights(stages[i])});
      if (i == 0) continue;
      const auto& arguments = stages[i].arguments;
      const auto read =
          std::ranges::find(arguments, ResultOf(stages[i - 1]), &Launch::Argument::buffer);
      if (read == arguments.end()) return false;
      link.argument = static_cast<int>(read - arguments.begin());
      link.byte_offset = read->byte_offset;
    }
    std::optional<Tiling> tiling = Tile(links, target_, threads_);
    if (!tiling) return false;
    if (const std::optional<Expansion> limits = LimitToMask(links, *stages[0].kernel, *tiling)) {
      Splice(*limits, stages[0], &stages.back());
      tiling->pipeline.limit_buffer =
          first_temporary_ + static_cast<int>(executable_.temporaries.size()) - 1;
    }
    for (size_t i = 0; i < stages.size(); ++i) {
      if (i + 1 < stages.size()) tiling->pipeline.stages[i].local_buffer = ResultOf(stages[i]);
      executable_.launches.push_back(
          {std::make_shared<TieredKernel>(*stages[i].kernel, tiling->slicings[i]),
           stages[i].arguments});
    }
    EndPipeline(std::move(tiling->pipeline));
    return true;
  }

  // Its stages are the last launches.
  void EndPipeline(Pipeline pipeline) {
    pipeline.first_launch = executable_.launches.size() - pipeline.stages.size();
    pipeline.profile =
        JoinProfiles(absl::MakeConstSpan(executable_.launches).last(pipeline.stages.size()));
    for (const Pipeline::Stage& stage : pipeline.stages) {
      if (stage.local_buffer >= 0) BytesOf(stage.local_buffer) = 0;
    }
    executable_.pipelines.push_back(std::move(pipeline));
    has_changed_ = true;
  }

  size_t& BytesOf(int buffer) { return executable_.temporaries[buffer - first_temporary_].bytes; }

  // The expansion's buffers start with the arguments of `first`, and of `second` if there is one.
  void Splice(const Expansion& expansion, const Planned& first, const Planned* second) {
    auto buffers = first.arguments;
    if (second != nullptr)
      buffers.insert(buffers.end(), second->arguments.begin(), second->arguments.end());
    for (const size_t bytes : expansion.temporaries) {
      buffers.push_back({first_temporary_ + static_cast<int>(executable_.temporaries.size()), 0});
      executable_.temporaries.push_back({0, bytes});
    }
    const auto bound = [&](Launch launch) {
      for (auto& [buffer, byte_offset] : launch.arguments) {
        byte_offset += buffers[buffer].byte_offset;
        buffer = buffers[buffer].buffer;
      }
      return launch;
    };
    for (auto [launch, form] : expansion.derivations) {
      launch = bound(launch);
      if (launch.arguments[0].buffer >= plan_.input_count) {
        executable_.launches.push_back(std::move(launch));
        continue;
      }
      form.push_back(launch.arguments[0].byte_offset);
      const size_t bytes = std::exchange(BytesOf(launch.arguments[1].buffer), 0);
      executable_.derived_operands.push_back({std::move(launch), bytes, std::move(form)});
    }
    for (const Launch& launch : expansion.launches) executable_.launches.push_back(bound(launch));
    has_changed_ = true;
    if (!expansion.pipeline) return;
    Pipeline pipeline = *expansion.pipeline;
    for (Pipeline::Stage& stage : pipeline.stages) {
      if (stage.local_buffer >= 0) stage.local_buffer = buffers[stage.local_buffer].buffer;
    }
    EndPipeline(std::move(pipeline));
  }

  const PlannedProgram& plan_;
  bool has_changed_;
  const int first_temporary_;
  const CpuTarget target_ = CpuTarget::InUse();
  const Precision precision_ = CurrentOptions().precision;
  const int threads_ = ThreadLimit();
  Executable executable_;
};

}  // namespace

Executable Assemble(PlannedProgram plan) { return Assembler(plan).Run(); }

}  // namespace keen::compiler
