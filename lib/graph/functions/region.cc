#include "lib/graph/functions/region.h"

#include <cstring>
#include <ranges>

#include "absl/container/flat_hash_set.h"
#include "lib/graph/functions/expand_step.h"
#include "lib/runtime/eager/dispatch.h"
#include "lib/runtime/trace/trace.h"
#include "lib/support/options.h"
#include "lib/support/profile.h"
#include "lib/support/statistics.h"

namespace keen {
namespace {

// Of one region's expansions, each of which counts for some more.
constexpr size_t kMaxCachedInstructionsOfRegion = size_t{1} << 14;
constexpr size_t kExpansionWeight = 16;
constexpr size_t kMaxKeyedBytes = 4096;
// A trace can only be cut between parts.
constexpr int kMaxOpsOfPart = 256;

}  // namespace

// Joins the recipes of steps into one.
class PartBuilder {
 public:
  PartBuilder(const Region& region, const KnownValues& known, int first_step)
      : list_(region.list_),
        last_uses_(region.last_uses_),
        known_(known),
        part_{.first_step = first_step},
        end_(first_step) {}

  // Whether a part has to start with this recipe, if it is not folded.
  bool EndsBefore(const Recipe& next, bool has_accelerator) const {
    if (end_ == part_.first_step) return false;
    if (!next.checks.empty()) return true;
    if (calls_.empty() || next.program.results.empty()) return false;
    const int count = static_cast<int>(calls_.size());
    // Counters stay on the host.
    return count >= kMaxOpsOfPart ||
           (count >= kMinOpsBetweenChecks && cost_ >= kMaxCostBetweenChecks) ||
           (has_accelerator && next.is_shape_arithmetic != calls_[0].recipe->is_shape_arithmetic);
  }

  // The next step.
  void Add(const ExpandedStep& expanded) {
    const StepList::Step& step = list_.steps[end_++];
    const Recipe& recipe = *expanded.recipe;
    const auto resolve = [&](const Source& source) {
      return source.kind == Source::kOperand ? SourceOf(step.inputs[source.index])
                                             : AddLiteral(recipe.literals[source.index]);
    };
    const int first_computed = computed_count_;
    if (!expanded.is_folded) {
      for (const auto& [operand, test] : recipe.checks)
        expansion_.checks.push_back({SourceOf(step.inputs[operand]).index, test});
      Call& call = calls_.emplace_back(Call{expanded.recipe, &step});
      for (const Source& source : recipe.inputs) call.arguments.push_back(resolve(source));
      computed_count_ += static_cast<int>(recipe.program.results.size());
      cost_ += recipe.cost;
    }
    for (size_t i = 0; i < step.outputs.size(); ++i) {
      Source source = recipe.results[i].source;
      if (source.kind != Source::kComputed) {
        source = resolve(source);
      } else if (expanded.is_folded) {
        const Tensor& value = known_.at(step.outputs[i]);
        source = AddLiteral({value.type, value.cell->buffer});
      } else {
        source.index += first_computed;
      }
      sources_[step.outputs[i]] = source;
    }
  }

  Region::Part Finish() && {
    const std::vector<ValueId> computed = AssembleProgram();
    std::vector<ValueId>& results = expansion_.program.results;
    absl::flat_hash_set<int> outputs;
    for (int index = part_.first_step; index < end_; ++index) {
      for (const int value : list_.steps[index].inputs) {
        if (last_uses_[value] == index && !outputs.contains(value)) part_.finished.push_back(value);
      }
      for (const int value : list_.steps[index].outputs) {
        outputs.insert(value);
        if (last_uses_[value] < end_) continue;
        Source source = sources_.at(value);
        if (source.kind == Source::kComputed) {
          const ValueId id = computed[source.index];
          source.index = static_cast<int>(std::ranges::find(results, id) - results.begin());
          if (source.index == std::ssize(results)) results.push_back(id);
        }
        expansion_.results.push_back({known_.at(value).type, source});
        part_.outputs.push_back(value);
      }
    }
    expansion_.program.RemoveDeadInstructions();
    part_.recipe = MakeRef<Recipe>(std::move(expansion_), nullptr);
    part_.recipe->op_count = static_cast<int>(calls_.size());
    return std::move(part_);
  }

 private:
  struct Call {
    Ref<Recipe> recipe;
    const StepList::Step* step;
    absl::InlinedVector<Source, 4> arguments;
  };

  Source SourceOf(int value) {
    const auto [entry, is_new] = sources_.try_emplace(
        value, Source{Source::kOperand, static_cast<int>(part_.operands.size())});
    if (is_new) part_.operands.push_back(value);
    return entry->second;
  }

  Source AddLiteral(HostTensor literal) {
    expansion_.literals.push_back(std::move(literal));
    return {Source::kLiteral, static_cast<int>(expansion_.literals.size()) - 1};
  }

  // Returns the results of all the calls.
  std::vector<ValueId> AssembleProgram() {
    Program& program = expansion_.program;
    std::array inputs = {std::vector<ValueId>(part_.operands.size(), -1),
                         std::vector<ValueId>(expansion_.literals.size(), -1)};
    size_t instructions = 0;
    for (const Call& call : calls_) {
      instructions += call.recipe->program.instructions.size() + 1;
      for (size_t i = 0; i < call.arguments.size(); ++i) {
        const Source source = call.arguments[i];
        if (source.kind == Source::kComputed || inputs[source.kind][source.index] >= 0) continue;
        inputs[source.kind][source.index] = program.value_count();
        program.inputs.push_back(call.recipe->program.inputs[i]);
        expansion_.inputs.push_back(source);
      }
    }
    program.instructions.reserve(instructions);
    const bool names_nodes = !CurrentOptions().dump_dir.empty();
    std::vector<ValueId> computed;
    for (const Call& call : calls_) {
      absl::InlinedVector<ValueId, 4> arguments;
      for (const auto [kind, index] : call.arguments)
        arguments.push_back(kind == Source::kComputed ? computed[index] : inputs[kind][index]);
      const ValueId first = program.value_count();
      std::ranges::copy(program.AppendCall(call.recipe->program, arguments),
                        std::back_inserter(computed));
      program.SetOrigins(
          first, {call.recipe->op_name, names_nodes ? Intern(call.step->node->name) : nullptr});
    }
    return computed;
  }

  const StepList& list_;
  const std::vector<int>& last_uses_;
  const KnownValues& known_;
  Region::Part part_;
  int end_;
  Expansion expansion_;
  std::vector<Call> calls_;
  int computed_count_ = 0;
  double cost_ = 0;
  absl::flat_hash_map<int, Source> sources_;  // A computed one counts through the calls' results.
};

bool FitsRegion(const StepList& list, const StepList::Step& step) {
  return step.node->is_pure() &&
         std::ranges::all_of(step.node->signature.constant_inputs,
                             [&](int input) { return list.values[step.inputs[input]].is_static; });
}

Region::Region(const StepList& list, const std::vector<int>& last_uses, int begin, int end)
    : begin(begin),
      end(end),
      list_(list),
      last_uses_(last_uses),
      expansions_(kMaxCachedInstructionsOfRegion) {
  absl::flat_hash_set<int> shaping;
  absl::flat_hash_set<int> seen;
  const auto steps = absl::MakeSpan(list.steps).subspan(begin, end - begin);
  for (const StepList::Step& step : std::views::reverse(steps)) {
    for (const int position : step.node->signature.constant_inputs)
      shaping.insert(step.inputs[position]);
    if (!ReadsOnlyShapes(*step.node) &&
        std::ranges::any_of(step.outputs, [&](int value) { return shaping.contains(value); }))
      shaping.insert(step.inputs.begin(), step.inputs.end());
    seen.insert(step.outputs.begin(), step.outputs.end());
  }
  absl::flat_hash_set<std::string> devices;
  for (const StepList::Step& step : steps) {
    for (const int value : step.inputs) {
      if (!list.values[value].constant && seen.insert(value).second)
        inputs_.push_back({value, shaping.contains(value)});
    }
    const std::optional<DeviceSpec>& device = step.node->device;
    if (device && devices.insert(device->ToString()).second) requests_.push_back(&*device);
  }
}

bool Region::WriteKey(const Handles& values, std::vector<int64_t>& key) const {
  for (const auto [value, shapes_expansion] : inputs_) {
    const Tensor* tensor = values[value]->direct();
    if (tensor == nullptr) return false;
    key.push_back(tensor->type.rank());
    for (const int64_t size : tensor->type.shape) key.push_back(size);
    if (!shapes_expansion) continue;
    const size_t bytes = tensor->type.byte_size();
    if (bytes > kMaxKeyedBytes) return false;
    const absl::StatusOr<HostTensor> elements = tensor->Evaluate();
    if (!elements.ok()) return false;
    const size_t start = key.size();
    key.resize(start + CeilDiv(bytes, sizeof(int64_t)));
    std::copy_n(elements->data(), bytes, reinterpret_cast<char*>(key.data() + start));
  }
  return true;
}

Region::Parts Region::Expand(const Handles& values, bool has_accelerator) const {
  KnownValues known;
  known.reserve(inputs_.size() + end - begin);
  for (const auto [value, shapes_expansion] : inputs_) {
    const Tensor& tensor = *values[value]->direct();
    known[value] = {tensor.type, shapes_expansion ? tensor.cell : nullptr, tensor.device};
  }
  Parts parts;
  std::optional<PartBuilder> builder(std::in_place, *this, known, begin);
  for (int index = begin; index < end; ++index) {
    const absl::StatusOr<ExpandedStep> expanded = ExpandStep(list_, list_.steps[index], known);
    if (!expanded.ok()) return {};
    if (!expanded->is_folded && builder->EndsBefore(*expanded->recipe, has_accelerator)) {
      parts.push_back(std::move(*builder).Finish());
      builder.emplace(*this, known, index);
    }
    builder->Add(*expanded);
  }
  parts.push_back(std::move(*builder).Finish());
  return parts;
}

absl::StatusOr<bool> Region::Run(const CallSite& site, const Device& device,
                                 Handles& values) const {
  if (!std::ranges::all_of(requests_,
                           [&](const DeviceSpec* asked) { return asked->Matches(device.spec); }))
    return false;
  std::vector<int64_t> key;
  key.reserve(4 * inputs_.size() + 2);
  key.assign({PlanGeneration(), device.accelerator != nullptr ? 1 : 0});
  if (!WriteKey(values, key)) return false;
  std::shared_ptr<const Parts> parts = expansions_.Find(key);
  if (!parts) {
    parts = std::make_shared<Parts>(Expand(values, device.accelerator != nullptr));
    // The steps will say what is wrong.
    if (parts->empty()) return false;
    size_t weight = kExpansionWeight;
    for (const Part& part : *parts) weight += part.recipe->program.instructions.size();
    expansions_.Insert(key, parts, weight);
  }

  absl::InlinedVector<const Tensor*, 32> operands;
  Tensors outputs;
  for (const Part& part : *parts) {
    KEEN_RETURN_IF_ERROR(CheckCancellation(site));
    operands.clear();
    for (const int value : part.operands) {
      const Ref<Handle>& constant = list_.values[value].constant;
      operands.push_back((constant ? constant : values[value])->direct());
    }
    const StepList::Step& first = list_.steps[part.first_step];
    outputs.clear();
    if (const absl::Status status =
            RunRecipe(site, device, part.recipe, first.node->builtin->name, operands, outputs);
        !status.ok())
      return first.Explain(status);
    for (size_t i = 0; i < outputs.size(); ++i)
      values[part.outputs[i]] = MakeRef<Handle>(std::move(outputs[i]));
    for (const int value : part.finished) values[value] = nullptr;
  }
  Count(KEEN_COUNTER_OPS, end - begin);
  return true;
}

}  // namespace keen
