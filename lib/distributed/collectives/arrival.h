// What the members of a collective bring to it, and what is said when that does not fit.
#ifndef KEEN_LIB_DISTRIBUTED_COLLECTIVES_ARRIVAL_H_
#define KEEN_LIB_DISTRIBUTED_COLLECTIVES_ARRIVAL_H_

#include <string>
#include <vector>

#include "lib/distributed/collectives/transport.h"

namespace keen {

inline constexpr char kBroadcast[] = "a broadcast";  // as a purpose

struct Arrival {
  const Device* device;
  int64_t twin;  // see Replica
  std::optional<int64_t> rank;
  std::string purpose;
  TensorType type;
  const Tensor* value;  // may be null; valid until its member has left
};

// 0 outside a parallel device.
int64_t TwinOf(const Member& member);

// Puts them in the members' order. Fails unless they agree on purpose and type, and then blames one
// that differs from the majority.
absl::Status OrderAndCheck(std::vector<Arrival>& arrivals);

// DEADLINE_EXCEEDED. `group` has the members' devices, or nothing if they are not known.
absl::Status TimedOut(double seconds, absl::string_view group_name, int64_t group_size,
                      absl::Span<const Arrival> arrivals, std::vector<const Device*> group);

// INTERNAL unless exactly one of the devices that take part in a broadcast sends.
absl::Status CheckOneSender(absl::Span<const Device* const> senders);

// "a reduction by Add and Div"
std::string Describe(absl::string_view what, Reduction reduction);

// The types of one of `count` equal parts along axis 0, and of `count` values joined along it.
absl::StatusOr<TensorType> PartOf(TensorType type, int64_t count);
absl::StatusOr<TensorType> JoinOf(TensorType type, int64_t count);

}  // namespace keen

#endif  // KEEN_LIB_DISTRIBUTED_COLLECTIVES_ARRIVAL_H_
