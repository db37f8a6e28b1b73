#include "lib/distributed/cluster/groups/algorithms.h"

#include <algorithm>

#include "lib/support/status.h"

namespace keen::cluster {
namespace {

// One of `count` parts that are as equal as whole elements allow.
template <typename Byte>
absl::Span<Byte> PartOf(absl::Span<Byte> whole, size_t element_bytes, int count, int index) {
  const size_t elements = whole.size() / element_bytes;
  const auto start = [&](size_t part) {
    return (elements / count * part + std::min(part, elements % count)) * element_bytes;
  };
  return whole.subspan(start(index), start(index + 1) - start(index));
}

class Member {
 public:
  Member(const Collective& collective, Links& links) : op_(collective), links_(links) {}

  // Each part goes round the ring once to be reduced, and once more to reach everyone.
  absl::Status AllReduce(MeshLink::Combine combine) {
    for (int turn = 0; turn < links_.size - 1; ++turn) {
      const absl::Span<const char> own = Input(-turn - 1);
      const absl::Span<char> total = Output(-turn - 1);
      const auto add_own = [&](size_t at, size_t bytes) {
        combine(&total[at], &own[at], &total[at], bytes / op_.element_bytes);
      };
      KEEN_RETURN_IF_ERROR(links_.Shift(1, turn == 0 ? Input(0) : Output(-turn), total, add_own));
    }
    return Circulate(/*held=*/1);
  }

  absl::Status AllGather() {
    std::ranges::copy(op_.input, Output(0).begin());
    return Circulate(/*held=*/0);
  }

  absl::Status AllToAll() {
    std::ranges::copy(Input(0), Output(0).begin());
    for (int step = 1; step < links_.size; ++step)
      KEEN_RETURN_IF_ERROR(links_.Shift(step, Input(step), Output(-step)));
    return absl::OkStatus();
  }

  // Each member passes a chunk on as soon as it has it.
  absl::Status Broadcast() {
    std::ranges::copy(op_.input, op_.output.begin());
    for (size_t done = 0; done < op_.output.size(); done += Links::kChunkBytes) {
      const absl::Span<char> chunk = op_.output.subspan(done, Links::kChunkBytes);
      if (links_.rank != op_.root) KEEN_RETURN_IF_ERROR(links_.Shift(1, {}, chunk));
      if (links_.RankAt(1) != op_.root) KEEN_RETURN_IF_ERROR(links_.Shift(1, chunk, {}));
    }
    return absl::OkStatus();
  }

 private:
  // The parts that have the rank of the member `step` places on.
  absl::Span<const char> Input(int step) const {
    return PartOf(op_.input, op_.element_bytes, links_.size, links_.RankAt(step));
  }
  absl::Span<char> Output(int step) const {
    return PartOf(op_.output, op_.element_bytes, links_.size, links_.RankAt(step));
  }

  // Fills the output, of which each member holds one part.
  absl::Status Circulate(int held) {
    for (int turn = 0; turn < links_.size - 1; ++turn)
      KEEN_RETURN_IF_ERROR(links_.Shift(1, Output(held - turn), Output(held - turn - 1)));
    return absl::OkStatus();
  }

  const Collective& op_;
  Links& links_;
};

}  // namespace

absl::Status RunOnLinks(const Collective& collective, Links& links) {
  Member member(collective, links);
  if (collective.combine) return member.AllReduce(*collective.combine);
  if (collective.kind == Collective::kAllGather) return member.AllGather();
  return collective.kind == Collective::kAllToAll ? member.AllToAll() : member.Broadcast();
}

absl::Status RunOnInputs(const Collective& collective, absl::string_view inputs, int rank,
                         int size) {
  const auto& [kind, input, output, element_bytes, root, combine] = collective;
  const size_t expected = kind == Collective::kBroadcast ? output.size() : size * input.size();
  if (inputs.size() != expected)
    return InvalidArgument("the leader sends ", inputs.size(), " bytes; expected ", expected);
  const auto input_of = [&](int member) {
    return absl::MakeConstSpan(inputs).subspan(member * input.size(), input.size());
  };
  if (kind != Collective::kAllToAll) {
    std::copy_n(inputs.data(), output.size(), output.data());
    for (int member = 1; combine && member < size; ++member)
      (*combine)(output.data(), input_of(member).data(), output.data(),
                 output.size() / element_bytes);
    return absl::OkStatus();
  }
  for (int member = 0; member < size; ++member) {
    std::ranges::copy(PartOf(input_of(member), element_bytes, size, rank),
                      PartOf(output, element_bytes, size, member).begin());
  }
  return absl::OkStatus();
}

}  // namespace keen::cluster
