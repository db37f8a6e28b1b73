#include "lib/graph/session/run_flattener.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "lib/ops/builder/complex.h"
#include "lib/ops/inline_expansion.h"
#include "lib/runtime/trace/thread_state.h"

namespace keen::session {
namespace {

bool IsNumeric(const Tensor& tensor) {
  return (kMachineTypes | kComplexTypes).Contains(tensor.type.dtype);
}

std::vector<Tensor> TensorsOf(HandleSpan handles) {
  std::vector<Tensor> tensors;
  tensors.reserve(handles.size());
  for (const Ref<Handle>& handle : handles) tensors.push_back(*handle->direct());
  return tensors;
}

// The value of each cell in a program.
class Values {
 public:
  explicit Values(Program& program) : program_(program) {}

  bool Has(const Tensor& tensor) const { return ids_.contains(tensor.cell.get()); }
  void Set(const Tensor& tensor, ValueId id) { ids_.try_emplace(tensor.cell.get(), id); }
  void AddInput(const Tensor& tensor) {
    if (!IsNumeric(tensor) || Has(tensor)) return;
    Set(tensor, program_.value_count());
    program_.inputs.push_back(ops::StoredType(tensor.type));
  }
  // What is neither an input nor computed is written as a constant.
  absl::StatusOr<ValueId> Get(const Tensor& tensor) {
    if (!Has(tensor)) {
      KEEN_ASSIGN_OR_RETURN(const HostTensor constant, tensor.Evaluate());
      return AppendConstant(constant, program_);
    }
    return Reshaped(ids_.at(tensor.cell.get()), ops::StoredType(tensor.type), program_);
  }

 private:
  Program& program_;
  absl::flat_hash_map<const Cell*, ValueId> ids_;
};

// Appends the instructions of one call, and gives its outputs their values.
absl::Status Inline(const Recipe& recipe, absl::Span<const Tensor> inputs,
                    absl::Span<const Tensor> outputs, Values& values, Program& program) {
  std::vector<ValueId> operands(inputs.size());
  const auto look_up = [&](const Source& source) -> absl::Status {
    if (source.kind != Source::kOperand) return absl::OkStatus();
    KEEN_ASSIGN_OR_RETURN(operands[source.index], values.Get(inputs[source.index]));
    return absl::OkStatus();
  };
  for (const Source& source : recipe.inputs) KEEN_RETURN_IF_ERROR(look_up(source));
  for (const Expansion::Result& result : recipe.results)
    KEEN_RETURN_IF_ERROR(look_up(result.source));
  KEEN_ASSIGN_OR_RETURN(const std::vector<ValueId> results,
                        InlineExpansion(recipe, operands, program));
  for (size_t i = 0; i < results.size(); ++i) values.Set(outputs[i], results[i]);
  return absl::OkStatus();
}

}  // namespace

absl::Status RunFlattener::Add(const OpCall& call, HandleSpan outputs) {
  Call seen{
      .inputs = TensorsOf(call.inputs), .outputs = TensorsOf(outputs), .node_name = node_name_};
  if (call.op->expand) {
    std::vector<const Tensor*> inputs;
    inputs.reserve(seen.inputs.size());
    for (const Tensor& input : seen.inputs) inputs.push_back(&input);
    RecipeCache& recipes = ThreadState::Current().recipes;
    KEEN_ASSIGN_OR_RETURN(const Ref<CallType> type,
                          recipes.FindCallType(*call.op, call.attrs, inputs));
    KEEN_ASSIGN_OR_RETURN(seen.recipe, recipes.FindRecipe(*type, inputs));
  }
  if (seen.recipe && seen.recipe->is_traceable) {
    if (!seen.recipe->program.results.empty()) calls_.push_back(std::move(seen));
  } else if (call.op->expand || call.op->host_function) {
    std::ranges::copy_if(seen.inputs, std::back_inserter(read_by_host_), IsNumeric);
  }
  return absl::OkStatus();
}

void RunFlattener::Observe(const OpCall& call, HandleSpan outputs) {
  status_.Update(Add(call, outputs));
}

absl::StatusOr<Program> RunFlattener::Finish(HandleSpan feeds, HandleSpan fetches) const {
  KEEN_RETURN_IF_ERROR(status_);
  Program program;
  Values values(program);
  for (const Tensor& feed : TensorsOf(feeds)) values.AddInput(feed);
  // A program has all its inputs before its first instruction, so they take a pass of their own.
  absl::flat_hash_set<const Cell*> computed;
  for (const Call& call : calls_) {
    for (const Source& source : call.recipe->inputs) {
      if (source.kind != Source::kOperand) continue;
      const Tensor& input = call.inputs[source.index];
      const bool is_literal = input.cell->is_constant && input.type.element_count() <= 1;
      if (!is_literal && !computed.contains(input.cell.get())) values.AddInput(input);
    }
    for (size_t i = 0; i < call.outputs.size(); ++i) {
      if (call.recipe->results[i].source.kind == Source::kComputed)
        computed.insert(call.outputs[i].cell.get());
    }
  }
  for (const Call& call : calls_) {
    const ValueId first = program.value_count();
    KEEN_RETURN_IF_ERROR(Inline(*call.recipe, call.inputs, call.outputs, values, program));
    program.SetOrigins(first, {call.recipe->op_name, call.node_name});
  }
  for (const Tensor& fetch : TensorsOf(fetches)) {
    if (!values.Has(fetch)) continue;
    KEEN_ASSIGN_OR_RETURN(program.results.emplace_back(), values.Get(fetch));
  }
  for (const Tensor& read : read_by_host_) {
    if (computed.erase(read.cell.get()) == 0) continue;
    KEEN_ASSIGN_OR_RETURN(program.results.emplace_back(), values.Get(read));
  }
  program.RemoveDeadInstructions();
  return program;
}

}  // namespace keen::session
