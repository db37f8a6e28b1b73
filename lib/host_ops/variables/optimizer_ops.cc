// One step of each optimizer, on a variable and the slots that hold its state, or on some of their
// rows.
#include <array>
#include <limits>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "lib/host_ops/variables/access.h"
#include "lib/host_ops/variables/families.h"
#include "lib/host_ops/variables/optimizers.h"
#include "lib/ops/array/indexing.h"
#include "lib/ops/value_checks.h"
#include "lib/runtime/eager/dispatch.h"
#include "lib/runtime/trace/trace.h"

namespace keen {
namespace {

using namespace ops;
using Formula = NewValues (*)(const OptimizerStep&);

bool IsGradient(absl::string_view input) { return input == "grad" || input == "delta"; }

// The slots are like the variable, and the other inputs but the gradient's are scalars.
void RequireShapes(const OpContext& op, int variable_count) {
  for (int argument = 1; argument < op.argument_count(); ++argument) {
    const std::string& name = op.input_name(argument);
    if (argument < variable_count) {
      RequireSameShape(op, argument, 0);
    } else if (!IsGradient(name) && name != "indices") {
      RequireRank(name, op.input(argument).shape(), 0, 0);
    }
  }
}

void CheckSigns(OpContext& op) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const bool allows_no_rate =
      op.has_attr("multiply_linear_by_lr") && op.attr<bool>("multiply_linear_by_lr");
  for (int argument = 0; argument < op.argument_count(); ++argument) {
    const std::string& name = op.input_name(argument);
    if (name == "lr_power") {
      CheckWithin(op, argument, "lr_power is positive", -kInfinity, 0);
    } else if (name == "lr" && !allows_no_rate) {
      CheckWithin(op, argument, "lr is not positive", std::numeric_limits<double>::min(),
                  kInfinity);
    } else if (name == "lr" || name == "l1" || name.starts_with("l2")) {
      CheckWithin(op, argument, name + " is negative", 0, kInfinity);
    }
  }
}

void ApplyToAll(OpContext& op, int variable_count, int gradient, Formula formula) {
  RequireShapes(op, variable_count);
  RequireSameShape(op, gradient, 0);
  for (Value value : formula({op, op.operands()})) op.Return(value);
}

// The indices, which follow the gradient, are distinct.
void ApplyToRows(OpContext& op, int variable_count, int gradient, Formula formula) {
  const Value table = op.input(0);
  const Value indices = op.input(gradient + 1);
  RequireShapes(op, variable_count);
  RequireRank("var", table.shape(), 1, kMaxRank);
  RequireRank("indices", indices.shape(), 1, 1);
  RequireShape("grad", op.input(gradient).shape(),
               Join({indices.shape(), table.shape().subspan(1)}));
  CheckIndices(op, gradient + 1, table.size(0));
  if (indices.is_empty() || table.is_empty()) {
    for (int i = 0; i < variable_count; ++i) op.Return(op.input(i));
    return;
  }
  std::vector<Value> values(op.operands().begin(), op.operands().end());
  values[gradient] = AsRows(values[gradient], 1);
  const Value column = ExpandDims(indices, 1);
  for (int i = 0; i < variable_count; ++i)
    values[i] = TakeAlongAxis(AsRows(values[i], 1), Broadcast(column, values[gradient].shape()), 0);
  const NewValues rows = formula({op, values});
  for (int i = 0; i < variable_count; ++i) {
    const Value updated = ScatterAlongAxis(AsRows(op.input(i), 1), column,
                                           Convert(rows[i], table.dtype()), 0, Combiner::kReplace);
    op.Return(Reshape(updated, table.shape()));
  }
}

// Round k has the position of each index that k earlier ones equal.
std::vector<Dims> RoundsOf(const HostTensor& indices) {
  std::vector<Dims> rounds;
  absl::flat_hash_map<int64_t, size_t> counts(indices.type.element_count());
  for (int64_t i = 0; i < indices.type.element_count(); ++i) {
    const size_t round = counts[indices.At<int64_t>(i)]++;
    if (round == rounds.size()) rounds.emplace_back();
    rounds[round].push_back(i);
  }
  return rounds;
}

// A row that is named twice takes two steps, so `apply` runs once for each round of distinct rows.
// The first has every index, and so finds every error before anything has changed.
absl::Status ApplyInRounds(HostCall& call, int gradient,
                           const std::function<absl::Status(HostCall&)>& apply) {
  const Dims& shape = call.inputs[gradient]->type.shape;
  KEEN_ASSIGN_OR_RETURN(const HostTensor indices, call.inputs[gradient + 1]->Evaluate());
  if (shape.empty() || indices.type.shape != Dims{shape[0]}) return apply(call);
  const std::vector<Dims> rounds = RoundsOf(indices);
  if (rounds.size() <= 1) return apply(call);
  std::vector<const Tensor*> inputs(call.inputs.begin(), call.inputs.end());
  for (const Dims& round : rounds) {
    KEEN_ASSIGN_OR_RETURN(HostTensor numbers, HostTensor::FromValues<int64_t>(
                                                  {DType::kI64, {std::ssize(round)}}, round));
    const Tensor positions = Tensor::FromHost(std::move(numbers), call.device);
    std::array<Tensor, 2> parts;
    for (int i = 0; i < 2; ++i) {
      KEEN_ASSIGN_OR_RETURN(parts[i],
                            call.Apply("Gather", {call.inputs[gradient + i], &positions}));
      inputs[gradient + i] = &parts[i];
    }
    HostCall step{call.site, call.device, call.signature, inputs, call.outputs};
    KEEN_RETURN_IF_ERROR(apply(step));
    // So that one plan serves every round. What cannot run fails whoever needs it.
    TraceOf(call.site).Flush().IgnoreError();
  }
  return absl::OkStatus();
}

void Define(OpRegistry& registry, const Optimizer& optimizer, bool is_sparse) {
  OpDefBuilder op = registry.Define(
      absl::StrCat(is_sparse ? "ResourceSparse" : "Resource", "Apply", optimizer.name));
  op.Type("T", kNumberTypes | kQuantizedTypes).Lacks("T", DTypeSet::All() - optimizer.dtypes);
  if (is_sparse) op.Type("Tindices", kIndexTypes);
  op.Attr("use_locking", false).Stateful().Input("var: resource");
  if (optimizer.flag != nullptr) op.Attr(optimizer.flag, optimizer.flag_default);
  for (const char* slot : optimizer.slots) op.Input(absl::StrCat(slot, ": resource"));
  for (const absl::string_view input : optimizer.inputs) {
    if (!IsGradient(input)) {
      op.Input(absl::StrCat(input, input == "global_step" ? ": i64 []" : ": T []"));
    } else if (is_sparse) {
      op.Input("grad: T [n, ...]").Input("indices: Tindices [n]");
    } else {
      op.Input(absl::StrCat(input, ": T"));
    }
  }
  const int count = 1 + static_cast<int>(optimizer.slots.size());
  const int gradient = count + static_cast<int>(std::ranges::find_if(optimizer.inputs, IsGradient) -
                                                optimizer.inputs.begin());
  // Only these does TensorFlow check.
  const absl::string_view name = optimizer.name;
  const bool checks_signs =
      name == "ProximalAdagrad" || (is_sparse && absl::StartsWith(name, "Ftrl"));
  const auto apply = OnValues("T", [=, formula = optimizer.formula](OpContext& call) {
    if (checks_signs) CheckSigns(call);
    (is_sparse ? ApplyToRows : ApplyToAll)(call, count, gradient, formula);
  });
  if (!is_sparse) return op.RunOnHost(apply);
  op.RunOnHost([=](HostCall& call) { return ApplyInRounds(call, gradient, apply); });
}

}  // namespace

void DefineOptimizerOps(OpRegistry& registry) {
  for (const Optimizer& optimizer : Optimizers()) {
    Define(registry, optimizer, /*is_sparse=*/false);
    // TensorFlow writes the sparse steps of these with gathers and scatters.
    const absl::string_view name = optimizer.name;
    if (name != "GradientDescent" && name != "AdaMax" && !absl::StartsWith(name, "Adam"))
      Define(registry, optimizer, /*is_sparse=*/true);
  }
}

}  // namespace keen
