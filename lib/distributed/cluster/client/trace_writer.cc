#include "lib/distributed/cluster/client/trace_writer.h"

#include "lib/distributed/cluster/net/address.h"
#include "lib/distributed/cluster/worker/worker_trace.h"
#include "lib/formats/serialization/attr_proto.h"
#include "lib/formats/serialization/wire.h"
#include "lib/ops/named_attrs.h"

namespace keen::cluster {
namespace {

constexpr int kMaxSteps = 1024;
constexpr size_t kMaxWords = size_t{1} << 17;
// With these, a batch always fits in a message.
constexpr size_t kMaxOpBytes = kMaxMessageBytes / 2;
constexpr size_t kMaxBytesOfEarlierOps = kMaxMessageBytes / 8;
constexpr size_t kMaxKnownTypes = 1 << 14;

}  // namespace

absl::StatusOr<int> TraceWriter::OpNumber(const Ref<CallType>& type) {
  if (const auto known = types_.find(type.get()); known != types_.end()) return known->second.op;
  const Signature& signature = type->signature;
  KEEN_ASSIGN_OR_RETURN(const proto::NameAttrList message,
                        ToProto(NameAttrs(*signature.op, signature.attrs)));
  KEEN_ASSIGN_OR_RETURN(std::string bytes, Serialize(message));
  if (bytes.size() > kMaxOpBytes) {
    return Error(absl::StatusCode::kResourceExhausted, "its attributes have ", bytes.size(),
                 " bytes; the limit for a remote op is ", kMaxOpBytes);
  }
  const auto [entry, is_new] = op_numbers_.try_emplace(std::move(bytes), ops_.size());
  if (is_new) ops_.push_back(&entry->first);
  // One that no memo holds will not come again.
  if (!type->HasOneReference()) types_[type.get()] = {type, entry->second};
  return entry->second;
}

absl::Status TraceWriter::Add(const Ref<CallType>& type, uint64_t node,
                              absl::Span<const uint64_t> inputs,
                              absl::Span<const uint64_t> outputs) {
  KEEN_ASSIGN_OR_RETURN(const int op, OpNumber(type));
  ++step_count_;
  op_bytes_ += ops_[op]->size();
  words_.insert(words_.end(), {op, static_cast<int>(node >> 32), static_cast<int>(node),
                               static_cast<int>(inputs.size()), static_cast<int>(outputs.size())});
  for (const uint64_t id : inputs) {
    const auto [number, is_new] =
        numbers_.try_emplace(id, -1 - static_cast<int>(arguments_.size()));
    if (is_new) arguments_.push_back(id);
    words_.push_back(number->second);
  }
  for (const uint64_t id : outputs) {
    numbers_[id] = static_cast<int>(outputs_.size());
    outputs_.push_back(id);
  }
  return absl::OkStatus();
}

bool TraceWriter::is_full() const {
  return step_count_ >= kMaxSteps || words_.size() + outputs_.size() >= kMaxWords ||
         op_bytes_ >= kMaxBytesOfEarlierOps;
}

void TraceWriter::WriteTrace(proto::Trace& trace) const {
  const auto argument_count = static_cast<int>(arguments_.size());
  trace.set_argument_count(argument_count);
  absl::flat_hash_map<int, int> own_ops;
  const int* word = words_.data();
  for (int i = 0; i < step_count_; ++i) {
    proto::Trace::Step& step = *trace.add_steps();
    const auto [op, is_new] = own_ops.try_emplace(*word++, trace.ops_size());
    if (is_new) trace.add_ops(*ops_[op->first]);
    step.set_op(op->second);
    step.set_node(uint64_t{static_cast<uint32_t>(word[0])} << 32 | static_cast<uint32_t>(word[1]));
    word += 2;
    const int input_count = *word++;
    step.set_output_count(*word++);
    for (const int* end = word + input_count; word != end; ++word)
      step.add_inputs(*word < 0 ? -1 - *word : argument_count + *word);
  }
  for (size_t output = 0; output < outputs_.size(); ++output) {
    if (outputs_[output] != 0) trace.add_results(argument_count + output);
  }
}

void TraceWriter::Finish(absl::Span<const uint64_t> released, proto::Batch& batch) {
  for (const uint64_t id : released) {
    const auto number = numbers_.find(id);
    if (number != numbers_.end() && number->second >= 0) {
      outputs_[number->second] = 0;
    } else {
      batch.add_released(id);
    }
  }
  if (step_count_ == 0) return;
  batch.mutable_arguments()->Assign(arguments_.begin(), arguments_.end());
  for (int output = 0; output < std::ssize(outputs_); ++output) {
    if (outputs_[output] == 0) continue;
    batch.add_results(outputs_[output]);
    words_.push_back(output);
  }
  words_.push_back(step_count_);
  batch.set_forgets_traces(std::exchange(has_forgotten_, false));
  const auto [trace, is_new] = traces_.try_emplace(words_, traces_.size() + 1);
  batch.set_trace(trace->second);
  if (is_new) {
    WriteTrace(*batch.mutable_new_trace());
    remembered_bytes_ += batch.new_trace().ByteSizeLong();
  }

  if (traces_.size() == kMaxTraces || remembered_bytes_ > kMaxTraceBytes - kMaxMessageBytes ||
      types_.size() > kMaxKnownTypes) {
    *this = TraceWriter();
    has_forgotten_ = true;
  }
  words_.clear();
  numbers_.clear();
  arguments_.clear();
  outputs_.clear();
  step_count_ = 0;
  op_bytes_ = 0;
}

}  // namespace keen::cluster
