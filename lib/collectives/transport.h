// How the members of a collective reach each other.
#ifndef KEEN_LIB_COLLECTIVES_TRANSPORT_H_
#define KEEN_LIB_COLLECTIVES_TRANSPORT_H_

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "lib/runtime/dispatch.h"

namespace keen {

// One device's part in one collective. Members find each other by the two keys.
struct Member {
  const HostCall& call;  // for its device, its cancellation, and the ops that a transport runs
  int64_t group_size;
  int64_t group_key;
  int64_t instance_key;
  std::optional<std::chrono::duration<double>> timeout;
};

struct Reduction {
  std::string merge_op;  // Add, Mul, Max or Min
  std::string final_op;  // Id, or Div by the size of the group
};

// A collective blocks until the whole group has made the same call. A timeout, a cancellation or a
// disagreement fails the members that are waiting in that call, and nothing else. Values are
// finished, and no client can write to them. Any thread may use a transport.
class Transport {
 public:
  virtual ~Transport() = default;

  // Merges the members' values in the order of their devices' names.
  virtual absl::StatusOr<Tensor> AllReduce(const Member& member, const Tensor& value,
                                           const Reduction& reduction) = 0;

  // Fails the members that wait, and all that come later. The first error stays.
  virtual void Abort(const absl::Status& error) = 0;
};

}  // namespace keen

#endif  // KEEN_LIB_COLLECTIVES_TRANSPORT_H_
