#include "lib/graph/functions/hoisting.h"

#include <array>
#include <ranges>

#include "absl/strings/match.h"
#include "lib/graph/functions/body.h"
#include "lib/graph/functions/dataflow/lowered_ops.h"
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
  if (!op) return true;
  if (op->may_block) return !dataflow::LeavesVariablesAlone(*op);
  if (op->name.starts_with("Stack") || absl::StrContains(op->name, "TensorArray")) return false;
  return op->has_effects && std::ranges::any_of(step.inputs, [&](int input) {
           return list.values[input].dtype == DType::kResource;
         });
}

bool IsMatmul(const Step& step) {
  return std::ranges::any_of(
      std::array{"MatMul", "BatchMatMul", "BatchMatMulV2", "BatchMatMulV3", "Einsum"},
      [&](const char* name) { return step.node->Is(name); });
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
    KEEN_RETURN_IF_ERROR(ProjectInputs());
    lists.invariant.values = lists.rest.values = list_.values;
    Divide(lists);
    return lists;
  }

 private:
  enum class Role : uint8_t { kVaries, kHandle, kRead, kInvariant, kProjection, kReplaced };

  StepList Emptied() const { return {list_.values, list_.arguments}; }

  // Only its type is taken as known.
  void Start(int value, const Tensor& tensor) {
    known_[value] = {tensor.type, nullptr, tensor.device};
    if (!IsObjectType(tensor.type.dtype)) budget_ += kMaxGrowth * tensor.type.byte_size();
  }

  absl::Status FindReads(HoistedLists& lists) {
    if (MayWriteVariables(list_)) return absl::OkStatus();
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

  const TensorType* TypeIfInvariant(int value) const {
    if (const Ref<Handle>& constant = list_.values[value].constant)
      return &constant->direct()->type;
    const auto found = known_.find(value);
    return found != known_.end() ? &found->second.type : nullptr;
  }

  // The step that gives a matmul its left operand, if that takes the next element of an unchanging
  // list and the right one is a matrix of weights. Else -1.
  int ProjectedItem(const Step& matmul, const std::vector<int>& producers,
                    const std::vector<int>& uses) const {
    if (!matmul.node->Is("MatMul") || matmul.node->device) return -1;
    const Signature& signature = matmul.node->signature;
    const TensorType* weights = TypeIfInvariant(matmul.inputs[1]);
    const int index = producers[matmul.inputs[0]];
    if (weights == nullptr || weights->rank() != 2 || !IsFloat(weights->dtype) ||
        signature.attr<bool>("transpose_a") || index < 0 || uses[matmul.inputs[0]] != 1)
      return -1;
    const Step& item = list_.steps[index];
    const int depth_axis = signature.attr<bool>("transpose_b") ? 1 : 0;
    if (!item.node->Is("TensorListGetItem") || TypeIfInvariant(item.inputs[0]) == nullptr ||
        TypeIfInvariant(item.inputs[2]) == nullptr ||
        weights->shape[1 - depth_axis] / int64_t{kMaxGrowth} > weights->shape[depth_axis])
      return -1;
    const size_t state =
        std::ranges::find(list_.arguments, item.inputs[1]) - list_.arguments.begin();
    const int update = state < arguments_.size() ? producers[list_.results[state]] : -1;
    const bool counts =
        update >= 0 &&
        (list_.steps[update].node->Is("AddV2") || list_.steps[update].node->Is("Add")) &&
        list_.steps[update].inputs[0] == item.inputs[1];
    return counts ? index : -1;
  }

  // A recurrent layer multiplies each element of its input by the same weights. One matmul of all
  // the elements reads those once, and the loop takes its elements from the product.
  absl::Status ProjectInputs() {
    std::vector<int> producers(list_.values.size(), -1);
    std::vector<int> uses(list_.values.size());
    const int count = static_cast<int>(list_.steps.size());
    for (int index = 0; index < count; ++index) {
      for (const int input : list_.steps[index].inputs) ++uses[input];
      for (const int output : list_.steps[index].outputs) producers[output] = index;
    }
    for (const int result : list_.results) ++uses[result];
    for (int index = 0; index < count; ++index) {
      const int item = ProjectedItem(list_.steps[index], producers, uses);
      if (item < 0) continue;
      Step taken = list_.steps[item];
      const Step matmul = list_.steps[index];
      KEEN_ASSIGN_OR_RETURN(taken.inputs[0], AddProjection(taken, matmul));
      taken.outputs = matmul.outputs;
      KEEN_ASSIGN_OR_RETURN(taken.inputs[2], AddUnknownShape());
      list_.steps[index] = std::move(taken);
      roles_[item] = Role::kReplaced;
    }
    roles_.resize(list_.steps.size(), Role::kProjection);
    return absl::OkStatus();
  }

  absl::StatusOr<int> AddUnknownShape() {
    KEEN_ASSIGN_OR_RETURN(HostTensor rank, HostTensor::FromValues<int>({DType::kI32, {}}, {-1}));
    return list_.AddValue({DType::kI32, HandleFromHost(std::move(rank)), /*is_static=*/true});
  }

  // Appends the steps that make the list of products, and returns that.
  absl::StatusOr<int> AddProjection(const Step& item, const Step& matmul) {
    const DType dtype = list_.values[matmul.inputs[1]].dtype;
    const auto add = [&](absl::string_view name, const std::vector<int>& inputs,
                         AttrList attrs) -> absl::StatusOr<int> {
      KEEN_ASSIGN_OR_RETURN(const OpRef op, FindOp(site_, name));
      AttrValues values(op->attrs.size());
      for (const auto& [attr, value] : attrs) values[op->FindAttr(attr)] = value;
      KEEN_ASSIGN_OR_RETURN(const absl::Span<const int> outputs,
                            list_.AddCall("", op, values, inputs));
      return outputs[0];
    };
    KEEN_ASSIGN_OR_RETURN(int value, add("TensorListStack", {item.inputs[0], item.inputs[2]},
                                         {{"element_dtype", dtype}}));
    KEEN_ASSIGN_OR_RETURN(value, add("EnsureShape", {value},
                                     {{"T", dtype}, {"shape", PartialShape{true, {-1, -1, -1}}}}));
    KEEN_ASSIGN_OR_RETURN(
        value, add("BatchMatMulV2", {value, matmul.inputs[1]},
                   {{"T", dtype}, {"adj_y", matmul.node->signature.attr<bool>("transpose_b")}}));
    KEEN_ASSIGN_OR_RETURN(const int any_shape, AddUnknownShape());
    return add("TensorListFromTensor", {value, any_shape},
               {{"element_dtype", dtype}, {"shape_type", DType::kI32}});
  }

  // A step that fails is left where it is, to fail there.
  void FindInvariants() {
    const auto is_invariant = [&](int value) { return TypeIfInvariant(value) != nullptr; };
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
      if (role == Role::kProjection) {
        add(step, lists.invariant, invariant_needs);
        if (!step.node->Is("TensorListFromTensor")) continue;
        lists.invariant.results.push_back(step.outputs[0]);
        lists.rest.arguments.push_back(step.outputs[0]);
      }
      if (role == Role::kRead || role == Role::kProjection || role == Role::kReplaced) continue;
      const bool is_needed = role == Role::kVaries || needs_any(rest_needs, step);
      if (role == Role::kInvariant && is_needed && !OnlyWidensWeights(step, lists.rest) &&
          TakeRoomFor(*recipes_[index])) {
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

  // A matmul reads narrow weights in their own width, which takes less memory and less time.
  bool OnlyWidensWeights(const Step& cast, const StepList& rest) const {
    if (!cast.node->Is("Cast")) return false;
    const int wide = cast.outputs[0];
    const DType narrow = list_.values[cast.inputs[0]].dtype;
    return list_.values[wide].dtype == DType::kF32 &&
           (narrow == DType::kBF16 || narrow == DType::kF16 || narrow == DType::kI8) &&
           std::ranges::all_of(rest.steps, [&](const Step& step) {
             return std::ranges::count(step.inputs, wide) == 0 ||
                    (IsMatmul(step) && step.inputs[0] != wide);
           });
  }

  bool TakeRoomFor(const Recipe& recipe) {
    if (recipe.computed_bytes > std::min(budget_, site_.context->max_folded_bytes()) ||
        !IsWorthStoring(recipe))
      return false;
    budget_ -= recipe.computed_bytes;
    return true;
  }

  const CallSite& site_;
  StepList list_;
  const HandleSpan arguments_;
  KnownValues known_;  // those that are invariant, apart from constants
  std::vector<Role> roles_;
  std::vector<Ref<Recipe>> recipes_;
  size_t budget_ = kSpareBytes;
};

}  // namespace

bool MayWriteVariables(const StepList& list) {
  return std::ranges::any_of(list.steps,
                             [&](const Step& step) { return MayWriteVariables(list, step); });
}

absl::StatusOr<HoistedLists> Hoist(const CallSite& site, const StepList& list,
                                   HandleSpan arguments) {
  return Hoister(site, list, arguments).Run();
}

}  // namespace keen
