#include "lib/distributed/cluster/worker/worker_trace.h"

#include "lib/formats/serialization/attr_proto.h"
#include "lib/formats/serialization/wire.h"
#include "lib/graph/functions/body.h"
#include "lib/ops/named_attrs.h"

namespace keen::cluster {
namespace {

constexpr size_t kMaxValues = size_t{1} << 20;

absl::StatusOr<std::shared_ptr<const StepList::Node>> ReadOp(const CallSite& site,
                                                             const std::string& bytes,
                                                             StepList& list) {
  KEEN_ASSIGN_OR_RETURN(const auto message, Parse<proto::NameAttrList>(bytes));
  KEEN_ASSIGN_OR_RETURN(const NamedAttrs named, FromProto(message));
  KEEN_ASSIGN_OR_RETURN(const OpRef op, FindOp(site, named.name));
  auto node = list.NewNode(op);
  node->device = *site.request;
  node->signature.attrs = PositionAttrs(*op, named);
  return node;
}

template <typename Values>
absl::Status AddValues(size_t count, StepList& list, Values& added) {
  if (list.values.size() + count > kMaxValues)
    return InvalidArgument("a trace has over ", kMaxValues, " values, which is the limit");
  while (added.size() < count) added.push_back(list.AddValue({DType::kInvalid}));
  return absl::OkStatus();
}

template <typename Values>
absl::Status UseValues(absl::Span<const uint32_t> numbers, const StepList& list, Values& used) {
  for (const uint32_t value : numbers) {
    if (value >= list.values.size())
      return InvalidArgument("a trace uses value ", value, " where it has ", list.values.size());
    used.push_back(static_cast<int>(value));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<StepList> ReadTrace(const CallSite& site, const proto::Trace& trace) {
  StepList list;
  std::vector<absl::StatusOr<std::shared_ptr<const StepList::Node>>> nodes;
  for (const std::string& bytes : trace.ops()) nodes.push_back(ReadOp(site, bytes, list));
  KEEN_RETURN_IF_ERROR(AddValues(trace.argument_count(), list, list.arguments));
  for (const proto::Trace::Step& sent : trace.steps()) {
    if (sent.op() >= nodes.size())
      return InvalidArgument("a trace uses op ", sent.op(), " of ", nodes.size());
    if (sent.inputs_size() > kMaxArgumentCount || sent.output_count() > kMaxArgumentCount)
      return InvalidArgument("a step has over ", kMaxArgumentCount, " inputs or outputs");
    StepList::Step step{.given_identity = sent.node()};
    KEEN_RETURN_IF_ERROR(UseValues(sent.inputs(), list, step.inputs));
    KEEN_RETURN_IF_ERROR(AddValues(sent.output_count(), list, step.outputs));
    list.steps.push_back(std::move(step));
  }
  KEEN_RETURN_IF_ERROR(UseValues(trace.results(), list, list.results));
  for (int index = 0; index < trace.steps_size(); ++index) {
    StepList::Step& step = list.steps[index];
    const auto& node = nodes[trace.steps(index).op()];
    step.node = node.ok() ? *node : std::make_shared<StepList::Node>();
    // A client of another version may use an op that this task lacks. Only that step fails.
    if (!node.ok()) step.inputs = {list.AddValue({DType::kInvalid, Poisoned(node.status())})};
  }
  return list;
}

}  // namespace keen::cluster
