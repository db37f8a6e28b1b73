// Where the threads of a process meet for a collective.
#ifndef KEEN_LIB_DISTRIBUTED_COLLECTIVES_RENDEZVOUS_H_
#define KEEN_LIB_DISTRIBUTED_COLLECTIVES_RENDEZVOUS_H_

#include <map>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "lib/distributed/collectives/arrival.h"
#include "lib/distributed/collectives/shared_work.h"

namespace keen {

class Rendezvous : public std::enable_shared_from_this<Rendezvous> {
 public:
  // Sets up the work, given the members in their order.
  using Planner = absl::FunctionRef<absl::Status(absl::Span<const Arrival>, SharedWork&)>;

  // Blocks until the group is there. Members must agree on `purpose` and `type`. The last to come
  // runs its `plan` for all, and then all do the work. No value is read once a member has left.
  absl::StatusOr<Tensor> Meet(const Member& member, std::string purpose, const TensorType& type,
                              const Tensor* value, Planner plan);

  void Abort(const absl::Status& error);

 private:
  struct Meeting;
  using Key = std::pair<int64_t, int64_t>;
  using Lock = std::unique_lock<std::mutex>;

  void Conclude(Lock& lock, Meeting& meeting, Planner plan);
  void Wait(Lock& lock, const std::shared_ptr<Meeting>& meeting, const Member& member);

  // These need the lock.
  absl::Status CheckMembership(const Member& member);
  // Empty if it is not known.
  std::vector<const Device*> GroupOf(const Member& member) const;
  // The oldest that the member has not come to, or null.
  std::shared_ptr<Meeting> FindMeeting(const Member& member) const;
  void Close(Meeting& meeting);
  // Does nothing once the meeting is closed.
  void Fail(Meeting& meeting, const absl::Status& error);

  std::mutex mutex_;
  absl::Status abort_error_;
  // Those that lack members, oldest first. A key has several if a device uses it on two threads.
  std::multimap<Key, std::shared_ptr<Meeting>> open_;
  // By group key, from its first success.
  std::map<int64_t, std::vector<const Device*>> groups_;
};

}  // namespace keen

#endif  // KEEN_LIB_DISTRIBUTED_COLLECTIVES_RENDEZVOUS_H_
