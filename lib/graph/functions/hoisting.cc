#include "lib/graph/functions/hoisting.h"

#include <ranges>

#include "lib/graph/functions/body.h"
#include "lib/graph/functions/expand_step.h"
#include "lib/runtime/context/context.h"

namespace keen {
namespace {

using Step = StepList::Step;

// Hoisting serves weights that are transposed, scaled or widened. So what it keeps may be a
// multiple of what it starts from, and a little more.
constexpr size_t kMaxGrowth = 8;
constexpr size_t kSpareBytes = size_t{32} << 20;

// Whether storing its result beats fusing it into what reads that, as views and broadcasts are.
bool IsWorthStoring(const Recipe& recipe) {
  // To keep a variable's own memory would make its next update copy it.
  if (std::ranges::any_of(recipe.results, [](const Expansion::Result& result) {
        return result.source.kind == Source::kOperand;
      }))
    return false;
  constexpr size_t kSmallBytes = 4096;
  size_t input_bytes = 0;
  for (const TensorType& input : recipe.program.inputs) input_bytes += input.byte_size();
  const auto computes = [](const Instruction& op) {
    return FamilyOf(op.opcode) != Family::kView && FamilyOf(op.opcode) != Family::kSource;
  };
  const auto is_costly = [](const Instruction& op) {
    return FamilyOf(op.opcode) == Family::kContraction;
  };
  const auto& ops = recipe.program.instructions;
  return recipe.computed_bytes <= kSmallBytes || std::ranges::any_of(ops, is_costly) ||
         (std::ranges::any_of(ops, computes) && recipe.computed_bytes <= kMaxGrowth * input_bytes);
}

bool MayWriteVariables(const StepList& list, const Step& step) {
  const OpRef& op = step.node->builtin;
  if (!op || op->may_block) return true;
  return op->has_effects && std::ranges::any_of(step.inputs, [&](int input) {
           return list.values[input].dtype == DType::kResource;
         });
}

class Hoister {
 public:
  Hoister(const CallSite& site, const StepList& list, HandleSpan arguments)
      : site_(site),
        list_(list),
        arguments_(arguments),
        roles_(list.steps.size(), Role::kVaries),
        recipes_(list.steps.size()) {
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (arguments[i]) Start(list.arguments[i], *arguments[i]->direct());
    }
    for (const StepList::Value& value : list.values) {
      if (value.constant) budget_ += kMaxGrowth * value.constant->direct()->cell->buffer->size();
    }
  }

  absl::StatusOr<HoistedLists> Run() {
    HoistedLists lists{Emptied(), {}, Emptied(), Emptied()};
    KEEN_RETURN_IF_ERROR(FindReads(lists));
    FindInvariants();
    Divide(lists);
    return lists;
  }

 private:
  enum class Role : uint8_t { kVaries, kHandle, kRead, kInvariant };

  StepList Emptied() const { return {list_.values, list_.arguments}; }

  // Only its type is taken as known.
  void Start(int value, const Tensor& tensor) {
    known_[value] = {tensor.type, nullptr, tensor.device};
    if (!IsObjectType(tensor.type.dtype)) budget_ += kMaxGrowth * tensor.type.byte_size();
  }

  absl::Status FindReads(HoistedLists& lists) {
    if (std::ranges::any_of(list_.steps,
                            [&](const Step& step) { return MayWriteVariables(list_, step); }))
      return absl::OkStatus();
    StepList reads = Emptied();
    for (size_t index = 0; index < list_.steps.size(); ++index) {
      const Step& step = list_.steps[index];
      if (step.node->Is("VarHandleOp")) {
        roles_[index] = Role::kHandle;
        known_[step.outputs[0]] = {};
        lists.handles.steps.push_back(step);
      } else if (step.node->Is("ReadVariableOp") && known_.contains(step.inputs[0])) {
        roles_[index] = Role::kRead;
        lists.handles.results.push_back(step.inputs[0]);
        lists.dtypes.push_back(list_.values[step.outputs[0]].dtype);
        for (std::vector<int>* values :
             {&reads.results, &lists.invariant.arguments, &lists.rest.arguments})
          values->push_back(step.outputs[0]);
      } else {
        continue;
      }
      reads.steps.push_back(step);
    }
    const Body body(std::move(reads));
    Handles values;
    KEEN_RETURN_IF_ERROR(body.Run(site_, {arguments_.begin(), arguments_.end()}, values));
    for (size_t i = 0; i < values.size(); ++i) Start(body.list().results[i], *values[i]->direct());
    return absl::OkStatus();
  }

  // A step that fails is left where it is, to fail there.
  void FindInvariants() {
    const auto is_invariant = [&](int value) {
      return list_.values[value].constant || known_.contains(value);
    };
    for (size_t index = 0; index < list_.steps.size(); ++index) {
      const Step& step = list_.steps[index];
      if (!step.node->is_pure() || !std::ranges::all_of(step.inputs, is_invariant)) continue;
      absl::StatusOr<ExpandedStep> expanded = ExpandStep(list_, step, known_);
      if (!expanded.ok()) continue;
      roles_[index] = Role::kInvariant;
      recipes_[index] = std::move(expanded->recipe);
    }
  }

  // From the end, so that it keeps the last values that are worth it, and none on the way to them.
  void Divide(HoistedLists& lists) {
    std::vector<bool> rest_needs(list_.values.size());
    std::vector<bool> invariant_needs(list_.values.size());
    const auto needs_any = [](const std::vector<bool>& needs, const Step& step) {
      return std::ranges::any_of(step.outputs, [&](int value) { return needs[value]; });
    };
    const auto add = [](const Step& step, StepList& list, std::vector<bool>& needs) {
      for (const int input : step.inputs) needs[input] = true;
      list.steps.push_back(step);
    };
    for (const int result : list_.results) rest_needs[result] = true;
    for (size_t index = list_.steps.size(); index-- > 0;) {
      const Step& step = list_.steps[index];
      const Role role = roles_[index];
      if (role == Role::kRead) continue;
      const bool is_needed = role == Role::kVaries || needs_any(rest_needs, step);
      if (role == Role::kInvariant && is_needed && TakeRoomFor(*recipes_[index])) {
        for (const int value : step.outputs) {
          if (!rest_needs[value]) continue;
          invariant_needs[value] = true;
          lists.invariant.results.push_back(value);
          lists.rest.arguments.push_back(value);
        }
      } else if (is_needed) {
        add(step, lists.rest, rest_needs);
      }
      // A check must run even if nothing needs its result.
      if (role == Role::kInvariant &&
          (needs_any(invariant_needs, step) || !recipes_[index]->checks.empty()))
        add(step, lists.invariant, invariant_needs);
    }
    std::ranges::reverse(lists.invariant.steps);
    std::ranges::reverse(lists.rest.steps);
    lists.rest.results = list_.results;
    lists.rest.callees = list_.callees;
  }

  bool TakeRoomFor(const Recipe& recipe) {
    if (recipe.computed_bytes > std::min(budget_, site_.context->max_folded_bytes()) ||
        !IsWorthStoring(recipe))
      return false;
    budget_ -= recipe.computed_bytes;
    return true;
  }

  const CallSite& site_;
  const StepList& list_;
  const HandleSpan arguments_;
  KnownValues known_;  // those that are invariant, apart from constants
  std::vector<Role> roles_;
  std::vector<Ref<Recipe>> recipes_;
  size_t budget_ = kSpareBytes;
};

}  // namespace

absl::StatusOr<HoistedLists> Hoist(const CallSite& site, const StepList& list,
                                   HandleSpan arguments) {
  return Hoister(site, list, arguments).Run();
}

}  // namespace keen
