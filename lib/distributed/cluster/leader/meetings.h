// Where the members of a collective or a barrier meet. The leader sees who is missing and whether
// they agree, so that all get the same verdict before any data moves.
#ifndef KEEN_LIB_DISTRIBUTED_CLUSTER_LEADER_MEETINGS_H_
#define KEEN_LIB_DISTRIBUTED_CLUSTER_LEADER_MEETINGS_H_

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "lib/distributed/cluster/leader/watchdog.h"

namespace keen::cluster {

inline constexpr char kBarrier[] = "barrier";  // as a group and a purpose

// Any thread may use it.
class Meetings {
 public:
  explicit Meetings(std::shared_ptr<Roster> roster) : roster_(std::move(roster)) {}

  // Blocks until the meeting is decided, and replies. If `member` ends or withdraws first, all
  // fail. Returns the errors of the stream.
  absl::Status Attend(const proto::Arrival& arrival, Stream& member);

  // The error of one of the group's tasks that does not answer, if there is any.
  absl::Status Blame(const std::string& group);
  // The cluster has changed, and groups may come to have other members.
  void ForgetGroups();
  // Fails all meetings, now and later.
  void Abort(const absl::Status& error);

 private:
  struct Meeting;
  using Key = std::pair<std::string, std::string>;  // a group and an instance
  using Lock = std::unique_lock<std::mutex>;

  absl::StatusOr<proto::Verdict> AwaitVerdict(const proto::Arrival& arrival, Stream& member,
                                              std::shared_ptr<Meeting>& meeting);
  absl::StatusOr<const Device*> DeviceOf(const proto::Arrival& arrival) const;
  // Let go of the lock for a while.
  void Wait(Lock& lock, Meeting& meeting, const proto::Arrival& arrival, bool watches,
            Stream& member);
  void Watch(Lock& lock, Meeting& meeting, Watchdog& watchdog);

  // These need the lock.
  std::shared_ptr<Meeting> Enter(const proto::Arrival& arrival, const Device& device);
  absl::Status Conclude(Meeting& meeting);
  void Decide(Meeting& meeting, const absl::Status& status);
  std::vector<const Device*> GroupOf(const Meeting& meeting) const;

  const std::shared_ptr<Roster> roster_;
  std::mutex mutex_;
  absl::Status abort_error_;
  std::multimap<Key, std::shared_ptr<Meeting>> open_;         // oldest first
  std::map<std::string, std::vector<const Device*>> groups_;  // from their latest meetings
};

}  // namespace keen::cluster

#endif  // KEEN_LIB_DISTRIBUTED_CLUSTER_LEADER_MEETINGS_H_
