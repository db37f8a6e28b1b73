#include "lib/graph/session/recorder.h"

#include <algorithm>

#include "lib/host_ops/function_ops.h"
#include "lib/runtime/trace/thread_state.h"

namespace keen::session {
namespace {

// A loop is written out, turn by turn.
constexpr size_t kMaxSteps = 1 << 15;
constexpr size_t kMaxComparedBytes = 4096;

}  // namespace

Recorder::Recorder(HandleSpan feeds) {
  for (const Ref<Handle>& feed : feeds) {
    if (IsObjectType(feed->dtype())) GiveUp();
    AddSlot(feed->direct()->cell.get(), /*is_fixed=*/false);
  }
}

int Recorder::AddSlot(Cell* cell, bool is_fixed) {
  const int slot = static_cast<int>(is_fixed_.size());
  is_fixed_.push_back(is_fixed);
  recording_.slots.emplace_back();
  if (cell == nullptr) return slot;
  cell->is_recorded.store(true, std::memory_order_relaxed);
  return computed_[cell] = slot;
}

int Recorder::FindSlot(const Cell& cell) const {
  if (const auto constant = constants_.find(&cell); constant != constants_.end())
    return constant->second;
  const auto computed =
      cell.is_recorded.load(std::memory_order_relaxed) ? computed_.find(&cell) : computed_.end();
  return computed != computed_.end() ? computed->second : -1;
}

bool Recorder::IsFixed(const Tensor& tensor) const {
  const int slot = FindSlot(*tensor.cell);
  return slot < 0 || is_fixed_[slot];
}

Replay::Operand Recorder::OperandFor(const Tensor& tensor) {
  int slot = FindSlot(*tensor.cell);
  if (slot >= 0) return {slot, tensor.type};
  // Another run has yet to compute it.
  if (tensor.cell->pending_in() != nullptr) GiveUp();
  slot = constants_[tensor.cell.get()] = AddSlot(nullptr, /*is_fixed=*/true);
  recording_.slots[slot] = tensor.cell;
  return {slot, tensor.type};
}

CallObserver::Interest Recorder::InterestIn(const CallSite& site, const OpCall& call) {
  node_name_ = site.node_name;
  // An assertion can be made twice.
  if ((call.op->has_effects && !IsFunction(call.op) && call.op->name != "Assert") ||
      recording_.steps.size() > kMaxSteps) {
    GiveUp();
    // It holds the values of variables, which the op would have to copy to update them.
    recording_ = {};
  }
  return is_finished_ ? Interest::kNone : Interest::kInside;
}

void Recorder::ObserveRead(const Tensor& tensor, const HostTensor& value) {
  if (is_finished_ || IsFixed(tensor)) return;
  const size_t size = value.type.byte_size();
  if (size > kMaxComparedBytes || !kMachineTypes.Contains(value.type.dtype)) return GiveUp();
  recording_.steps.push_back({Replay::SameValue{{value.data(), size}}, {OperandFor(tensor)}});
}

void Recorder::ObserveVariableRead(const Tensor& handle, const Tensor& value) {
  auto variable = std::dynamic_pointer_cast<Variable>(handle.cell->buffer->object());
  if (!IsFixed(handle) || IsObjectType(value.type.dtype)) return GiveUp();
  std::unique_lock<std::mutex> lock(variable->mutex);
  const std::optional<Tensor>& held = variable->value();
  // Another run has assigned it since.
  if (!held || held->cell != value.cell || held->type != value.type) return GiveUp();
  const uint64_t version = variable->version();
  lock.unlock();
  // It may have been computed, and marked, by the run that assigned it.
  computed_.erase(value.cell.get());
  const int slot = OperandFor(value).slot;
  const auto [known, is_new] = versions_.try_emplace(variable.get(), version);
  if (known->second != version) return GiveUp();
  if (is_new) recording_.variables.push_back({std::move(variable), version, slot});
}

void Recorder::AddRedispatch(const OpCall& call, const Inputs& inputs, HandleSpan outputs) {
  const Device& device = outputs.empty() ? Device::Host() : outputs[0]->device();
  Replay::Step step{Replay::Redispatch{call.op.get(), call.attrs, &device}};
  for (const Tensor* input : inputs) step.inputs.push_back(OperandFor(*input));
  for (const Ref<Handle>& output : outputs) {
    const Tensor& result = *output->direct();
    // If it hands on an input, later uses of the two cannot be told apart. That does no harm if it
    // always does, as an expansion with fixed types will.
    const bool is_handed_on = std::ranges::any_of(
        inputs, [&](const Tensor* input) { return input->cell == result.cell; });
    if (is_handed_on && !call.op->expand) GiveUp();
    step.outputs.push_back(
        {AddSlot(is_handed_on ? nullptr : result.cell.get(), /*is_fixed=*/false), result.type});
  }
  recording_.steps.push_back(std::move(step));
}

absl::Status Recorder::ObserveExpansion(const OpCall& call, const Inputs& inputs,
                                        HandleSpan outputs) {
  RecipeCache& recipes = ThreadState::Current().recipes;
  KEEN_ASSIGN_OR_RETURN(const Ref<CallType> type,
                        recipes.FindCallType(*call.op, call.attrs, inputs));
  KEEN_ASSIGN_OR_RETURN(const Ref<Recipe> recipe, recipes.FindRecipe(*type, inputs));
  // The recipe holds only for these values of its constant inputs.
  for (const int position : type->signature.constant_inputs) {
    KEEN_ASSIGN_OR_RETURN(const HostTensor value, inputs[position]->Evaluate());
    ObserveRead(*inputs[position], value);
  }
  const auto reads_feed = [&](const Source& source) {
    return source.kind == Source::kOperand && !IsFixed(*inputs[source.index]);
  };
  const bool is_fixed = std::ranges::none_of(recipe->inputs, reads_feed);
  const bool checks_feed = std::ranges::any_of(
      recipe->checks, [&](const ValueCheck& check) { return !IsFixed(*inputs[check.operand]); });
  if (checks_feed || (!recipe->is_traceable && !recipe->program.results.empty())) {
    AddRedispatch(call, inputs, outputs);
    return absl::OkStatus();
  }
  // Its results are constants, or inputs in another shape.
  if (recipe->program.results.empty()) return absl::OkStatus();

  Replay::Step step{.action = recipe, .is_fixed = is_fixed, .node_name = node_name_};
  step.inputs.resize(inputs.size(), {.slot = -1});
  for (const Source& source : recipe->inputs) {
    if (source.kind == Source::kOperand)
      step.inputs[source.index] = OperandFor(*inputs[source.index]);
  }
  std::vector<Cell*> cells(recipe->program.results.size());
  for (size_t i = 0; i < outputs.size(); ++i) {
    const Source& source = recipe->results[i].source;
    if (source.kind == Source::kComputed) cells[source.index] = outputs[i]->direct()->cell.get();
  }
  for (Cell* cell : cells) step.outputs.push_back({AddSlot(cell, is_fixed)});
  recording_.steps.push_back(std::move(step));
  return absl::OkStatus();
}

void Recorder::Observe(const OpCall& call, HandleSpan outputs) {
  const OpDef& op = *call.op;
  // A copy between CPUs keeps its cell.
  if (is_finished_ || (!op.expand && !op.host_function)) return;
  Inputs inputs;
  for (const Ref<Handle>& input : call.inputs) {
    if (inputs.emplace_back(input->direct()) == nullptr) return GiveUp();
  }
  if (op.expand) {
    if (!ObserveExpansion(call, inputs, outputs).ok()) GiveUp();
    return;
  }
  if (op.name == "ReadVariableOp") return ObserveVariableRead(*inputs[0], *outputs[0]->direct());
  const auto is_variant = [](const Ref<Handle>& handle) {
    return handle->dtype() == DType::kVariant;
  };
  if (std::ranges::any_of(call.inputs, is_variant) || std::ranges::any_of(outputs, is_variant))
    return GiveUp();
  const bool is_settled =
      IsConstantOp(op) || op.name == "VarHandleOp" || (op.name == "Assert" && IsFixed(*inputs[0]));
  if (!is_settled) AddRedispatch(call, inputs, outputs);
}

std::optional<Replay::Recording> Recorder::Finish(HandleSpan results) {
  for (const Ref<Handle>& result : results) {
    if (IsObjectType(result->dtype()) || result->direct() == nullptr) GiveUp();
    if (!is_finished_) recording_.results.push_back(OperandFor(*result->direct()));
  }
  if (std::exchange(is_finished_, true)) return std::nullopt;
  for (const Replay::VariableRead& read : recording_.variables)
    recording_.slots[read.slot] = nullptr;
  return std::move(recording_);
}

}  // namespace keen::session
