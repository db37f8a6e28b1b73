#include "lib/graph/functions/inlining.h"

#include "absl/container/flat_hash_set.h"
#include "lib/graph/functions/body.h"
#include "lib/graph/functions/function.h"
#include "lib/ops/named_attrs.h"
#include "lib/runtime/context/context.h"

namespace keen {
namespace {

using Frame = StepList::Frame;
using Step = StepList::Step;

constexpr int kMaxDepth = 16;
// Functions that each call the next several times would grow without bound.
constexpr size_t kMaxAddedSteps = size_t{1} << 18;

class Inliner {
 public:
  Inliner(const CallSite& site, const StepList& list)
      : site_(site), max_steps_(list.steps.size() + kMaxAddedSteps) {
    for (const int argument : list.arguments)
      result.arguments.push_back(result.AddValue(list.values[argument]));
    result.results = Append(list, result.arguments, nullptr);
  }

  StepList result;

 private:
  // Returns the list's results.
  std::vector<int> Append(const StepList& list, absl::Span<const int> arguments,
                          const std::shared_ptr<const Frame>& frame) {
    result.callees.insert(list.callees.begin(), list.callees.end());
    std::vector<int> renamed(list.values.size());
    for (size_t i = 0; i < arguments.size(); ++i) renamed[list.arguments[i]] = arguments[i];
    for (size_t value = 0; value < list.values.size(); ++value) {
      if (list.values[value].constant) renamed[value] = result.AddValue(list.values[value]);
    }
    for (const Step& original : list.steps) {
      Step step{original.node, frame, original.inputs};
      for (int& input : step.inputs) input = renamed[input];
      const std::vector<int> outputs = AppendStep(std::move(step));
      for (size_t i = 0; i < outputs.size(); ++i) renamed[original.outputs[i]] = outputs[i];
    }
    std::vector<int> results = list.results;
    for (int& value : results) value = renamed[value];
    return results;
  }

  std::vector<int> AppendStep(Step step) {
    const StepList::Node& node = *step.node;
    const bool is_here =
        !node.device || node.device->Matches(site_.context->placement().DefaultDevice(site_).spec);
    if (is_here && (node.Is("Identity") || node.Is("IdentityN")))
      return {step.inputs.begin(), step.inputs.end()};
    // A call runs on the device of its resources.
    const auto is_elsewhere = [&](int value) { return elsewhere_.contains(value); };
    if (is_here && std::ranges::none_of(step.inputs, is_elsewhere) && ++visited_ < max_steps_) {
      if (auto outputs = AppendCallee(step); outputs.ok()) return *std::move(outputs);
    }
    const bool makes_variable_here = is_here && node.Is("VarHandleOp");
    const absl::Span<const int> outputs = result.AddStep(std::move(step));
    for (const int output : outputs) {
      if (result.values[output].dtype == DType::kResource && !makes_variable_here &&
          site_.context->placement().devices().size() > 1)
        elsewhere_.insert(output);
    }
    return {outputs.begin(), outputs.end()};
  }

  absl::StatusOr<std::vector<int>> AppendCallee(const Step& step) {
    const auto stays = [] { return absl::CancelledError(); };
    const StepList::Node& node = *step.node;
    const bool is_partitioned = node.Is("PartitionedCall") || node.Is("StatefulPartitionedCall");
    if (node.builtin && !is_partitioned) return stays();
    OpRef op = node.op();
    Signature signature = node.signature;
    if (is_partitioned) {
      const FunctionRef& callee = node.signature.attr<FunctionRef>("f");
      KEEN_ASSIGN_OR_RETURN(op, FindOp(site_, callee->name));
      const AttrValues attrs = PositionAttrs(*op, *callee);
      KEEN_RETURN_IF_ERROR(CheckAttrsAreGiven(*op, attrs));
      std::vector<DType> dtypes;
      for (const int input : step.inputs) dtypes.push_back(result.values[input].dtype);
      KEEN_ASSIGN_OR_RETURN(signature, Bind(*op, attrs, dtypes));
    }
    const std::shared_ptr<const DefinedFunction> function = DefinedFunction::Of(site_, *op);
    if (!function || signature.output_dtypes != node.signature.output_dtypes) return stays();
    int depth = 0;
    for (const Frame* frame = step.frame.get(); frame != nullptr; frame = frame->outer.get()) {
      if (frame->function_id == function->id || ++depth == kMaxDepth) return stays();
    }
    KEEN_ASSIGN_OR_RETURN(const auto body, function->FindBody(site_, signature));
    const StepList& list = body->list();
    if (!std::ranges::equal(list.results, signature.output_dtypes, {},
                            [&](int value) { return list.values[value].dtype; }))
      return stays();
    result.callees[op->name] = op;
    return Append(list, step.inputs,
                  std::make_shared<Frame>(Frame{step.frame, step.node, op->name, function->id,
                                                function->is_never_inlined}));
  }

  const CallSite& site_;
  const size_t max_steps_;
  size_t visited_ = 0;
  absl::flat_hash_set<int> elsewhere_;  // resources that may be on another device
};

}  // namespace

StepList Inlined(const CallSite& site, const StepList& list) {
  return std::move(Inliner(site, list).result);
}

}  // namespace keen
