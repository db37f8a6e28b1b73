#include "lib/graph/functions/dataflow/merging.h"

#include <algorithm>
#include <ranges>

#include "lib/graph/functions/dataflow/lowered_ops.h"
#include "lib/ops/named_attrs.h"

namespace keen::dataflow {
namespace {

// Whether there are two options, which differ only in the outcome of one test, as those of a cond
// do.
bool AreOpposite(const Guard& common, absl::Span<const Edge> options) {
  if (options.size() != 2) return false;
  Guard both = common;
  for (const Edge& option : options) both.Require(option.guard);
  return both.is_dead && both.tests.size() == common.tests.size() + 1;
}

}  // namespace

absl::StatusOr<int> Merger::Scalar(DType dtype, int number) {
  const auto [entry, is_new] = scalars_.try_emplace({dtype, number});
  if (!is_new) return entry->second;
  KEEN_ASSIGN_OR_RETURN(HostTensor value, HostTensor::FromValues<int>({dtype, {}}, {number}));
  const NamedAttrs attrs{"", {{"value", std::move(value)}, {"dtype", dtype}}};
  return entry->second =
             graph_.AddConstant({"", constant_op_, PositionAttrs(*constant_op_, attrs)}, dtype);
}

int Merger::Choose(int loop, const Guard& common, absl::Span<const Edge> options, int otherwise) {
  for (const Edge& option : std::views::reverse(options)) {
    Guard guard = common;
    guard.Require(option.guard);
    int chosen = option.value;
    for (; guard.tests.size() > common.tests.size(); guard.tests.pop_back()) {
      const int task = graph_.AddTask(
          loop, {GuardedGraph::Task::Kind::kChoice, guard, kNone, {chosen, otherwise}},
          {graph_.values[chosen].dtype});
      chosen = graph_.tasks[task].results[0];
    }
    otherwise = chosen;
  }
  return otherwise;
}

absl::StatusOr<int> Merger::AnyPasses(int loop, const Guard& common, std::vector<Edge> options) {
  KEEN_ASSIGN_OR_RETURN(const int yes, Scalar(DType::kBool, 1));
  KEEN_ASSIGN_OR_RETURN(const int no, Scalar(DType::kBool, 0));
  for (Edge& option : options) option.value = yes;
  return Choose(loop, common, options, no);
}

absl::StatusOr<Merger::Merged> Merger::Merge(int loop, absl::Span<const Edge> inputs) {
  std::vector<Edge> values;
  std::vector<Edge> indices;
  for (int i = 0; i < std::ssize(inputs); ++i) {
    if (inputs[i].guard.is_dead) continue;
    values.push_back(inputs[i]);
    KEEN_ASSIGN_OR_RETURN(indices.emplace_back(inputs[i]).value, Scalar(DType::kI32, i));
  }
  if (values.empty()) return Merged{{.is_dead = true}};
  Guard common = values[0].guard;
  for (const Edge& option : values) common.KeepCommon(option.guard);
  // Such as a value that is fed to a branch.
  for (size_t i = 0; i < values.size(); ++i) {
    const Guard& guard = values[i].guard;
    if (guard.side == common.side && guard.tests.size() == common.tests.size())
      return Merged{guard, values[i].value, indices[i].value};
  }
  if (std::ranges::any_of(values, [&](const Edge& in) { return in.guard.side != common.side; })) {
    return Error(absl::StatusCode::kUnimplemented,
                 "merges values from before and after its loop's condition");
  }

  const auto choose = [&](absl::Span<const Edge> options) {
    return Choose(loop, common, options.first(options.size() - 1), options.back().value);
  };
  Merged merged{common, choose(values), choose(indices)};
  if (!AreOpposite(common, values)) {
    KEEN_ASSIGN_OR_RETURN(const int is_live, AnyPasses(loop, common, std::move(values)));
    merged.guard.Require(Test{is_live, true});
  }
  return merged;
}

absl::StatusOr<int> Merger::Passes(int loop, const Guard& guard) {
  return AnyPasses(loop, {.side = guard.side}, {{guard}});
}

absl::Status Merger::RequireLive(int loop, const Guard& guard, std::string message) {
  if (guard.is_dead) return InvalidArgument(message);
  if (guard.tests.empty()) return absl::OkStatus();
  KEEN_ASSIGN_OR_RETURN(const int is_live, Passes(loop, guard));
  graph_.AddCall(loop, {.guard = {.side = guard.side}, .operands = {is_live}},
                 {.op = MakeLivenessCheck(std::move(message))}, {});
  return absl::OkStatus();
}

}  // namespace keen::dataflow
