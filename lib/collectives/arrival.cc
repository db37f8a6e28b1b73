#include "lib/collectives/arrival.h"

#include <algorithm>
#include <tuple>

#include "absl/strings/str_join.h"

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

absl::Status TimedOut(const Member& member, absl::Span<const Arrival> arrivals,
                      std::vector<const Device*> group) {
  std::vector<const Device*> present;
  bool is_known = true;
  for (const Arrival& arrival : arrivals) {
    present.push_back(arrival.device);
    const auto found = std::ranges::find(group, arrival.device);
    is_known = is_known && found != group.end();
    if (is_known) group.erase(found);
  }
  return Error(absl::StatusCode::kDeadlineExceeded, "after ",
               member.timeout.value_or(std::chrono::seconds(0)).count(), " s, ", arrivals.size(),
               " of the ", member.group_size, " members of group ", member.group_key, " had come",
               is_known ? "; missing: " : ": ", Names(is_known ? group : present));
}

}  // namespace keen
