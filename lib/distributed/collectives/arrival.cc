#include "lib/distributed/collectives/arrival.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "absl/strings/str_join.h"
#include "lib/runtime/eager/replica.h"

namespace keen {
namespace {

// CPU:2 comes before CPU:10.
auto Order(const Arrival& arrival) {
  const DeviceSpec& spec = arrival.device->spec;
  return std::tie(arrival.rank, spec.job, spec.replica, spec.task, spec.type, spec.index,
                  arrival.twin);
}

bool Agree(const Arrival& a, const Arrival& b) {
  return a.purpose == b.purpose && a.type == b.type;
}

// One of the majority, if there is one, by Boyer and Moore's vote.
const Arrival& Typical(absl::Span<const Arrival> arrivals) {
  const Arrival* candidate = arrivals.data();
  int lead = 0;
  for (const Arrival& arrival : arrivals) {
    if (lead == 0) candidate = &arrival;
    lead += Agree(*candidate, arrival) ? 1 : -1;
  }
  return *candidate;
}

std::string Names(const std::vector<const Device*>& devices) {
  return absl::StrJoin(devices, ", ",
                       [](std::string* text, const Device* device) { text->append(device->name); });
}

}  // namespace

int64_t TwinOf(const Member& member) {
  const Replica* replica = member.call.site.replica;
  return replica != nullptr ? replica->twin : 0;
}

absl::Status OrderAndCheck(std::vector<Arrival>& arrivals) {
  std::ranges::sort(arrivals, {}, Order);
  const Arrival& typical = Typical(arrivals);
  for (size_t i = 0; i < arrivals.size(); ++i) {
    const Arrival& odd = arrivals[i];
    if (!Agree(odd, typical)) {
      return Error(odd.type.dtype == typical.type.dtype ? absl::StatusCode::kInvalidArgument
                                                        : absl::StatusCode::kInternal,
                   "members disagree: ", odd.device->name, " has ", ToString(odd.type), " for ",
                   odd.purpose, ", but ", typical.device->name, " has ", ToString(typical.type),
                   " for ", typical.purpose);
    }
    if (i > 0 && odd.rank && odd.rank == arrivals[i - 1].rank) {
      return InvalidArgument("both ", arrivals[i - 1].device->name, " and ", odd.device->name,
                             " have rank ", *odd.rank);
    }
  }
  return absl::OkStatus();
}

absl::Status CheckOneSender(absl::Span<const Device* const> senders) {
  if (senders.size() == 1) return absl::OkStatus();
  if (senders.empty()) return absl::InternalError("no member sends");
  return Error(absl::StatusCode::kInternal, "both ", senders[0]->name, " and ", senders[1]->name,
               " send; expected one sender");
}

std::string Describe(absl::string_view what, Reduction reduction) {
  constexpr std::array kNames = {"Add", "Mul", "Max", "Min"};
  return absl::StrCat(what, " by ", kNames[static_cast<int>(reduction.merge)],
                      reduction.divides ? " and Div" : "");
}

absl::StatusOr<TensorType> PartOf(TensorType type, int64_t count) {
  if (type.rank() == 0 || type.shape[0] % count != 0) {
    return InvalidArgument("input is ", ToString(type), "; expected a first axis that ", count,
                           " members divide");
  }
  type.shape[0] /= count;
  return type;
}

absl::StatusOr<TensorType> JoinOf(TensorType type, int64_t count) {
  if (type.rank() == 0) return InvalidArgument("input is a scalar; expected an axis to join");
  int64_t size = 0;
  if (__builtin_mul_overflow(type.shape[0], count, &size))
    return InvalidArgument(count, " times ", ToString(type), " is too large");
  type.shape[0] = size;
  return type;
}

absl::Status TimedOut(double seconds, absl::string_view group_name, int64_t group_size,
                      absl::Span<const Arrival> arrivals, std::vector<const Device*> group) {
  std::vector<const Device*> present;
  bool is_known = true;
  for (const Arrival& arrival : arrivals) {
    present.push_back(arrival.device);
    const auto found = std::ranges::find(group, arrival.device);
    is_known = is_known && found != group.end();
    if (is_known) group.erase(found);
  }
  return Error(absl::StatusCode::kDeadlineExceeded, "after ", seconds, " s, ", arrivals.size(),
               " of the ", group_size, " members of group ", group_name, " had come",
               is_known ? "; missing: " : ": ", Names(is_known ? group : present));
}

}  // namespace keen
