// Where the threads of a process meet for a collective.
#ifndef KEEN_LIB_COLLECTIVES_RENDEZVOUS_H_
#define KEEN_LIB_COLLECTIVES_RENDEZVOUS_H_

#include <map>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "lib/collectives/transport.h"

namespace keen {

class Rendezvous : public std::enable_shared_from_this<Rendezvous> {
 public:
  // Takes each member's value and gives each member's result, both in the order of device names.
  using Combine = absl::FunctionRef<absl::StatusOr<std::vector<Tensor>>(std::vector<Tensor>)>;

  // Blocks until the group is there. Members must agree on `purpose` and on the type of `value`.
  // The last to come runs its `combine` for all, without a lock.
  absl::StatusOr<Tensor> Meet(const Member& member, const std::string& purpose, const Tensor& value,
                              Combine combine);

  void Abort(const absl::Status& error);

 private:
  struct Meeting;
  using Key = std::pair<int64_t, int64_t>;
  using Lock = std::unique_lock<std::mutex>;

  void Conclude(Lock& lock, Meeting& meeting, Combine combine);
  void Wait(Lock& lock, const std::shared_ptr<Meeting>& meeting, const Member& member);

  // These need the lock.
  absl::Status CheckMembership(const Member& member) const;
  std::shared_ptr<Meeting> MeetingFor(const Member& member);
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

#endif  // KEEN_LIB_COLLECTIVES_RENDEZVOUS_H_
