#include "lib/distributed/cluster/leader/meetings.h"

#include <algorithm>
#include <condition_variable>
#include <set>

#include "lib/distributed/cluster/net/wire_tensor.h"
#include "lib/distributed/collectives/arrival.h"
#include "lib/runtime/context/placement.h"

namespace keen::cluster {
namespace {

constexpr size_t kMaxRememberedGroups = 1 << 16;
constexpr Millis kTimeBetweenWatches{250};
// Until a group has met once, any task may be a member. So a dead one fails the meeting, but only
// after the members have had this long to come.
constexpr Millis kGraceOfUnknownGroup{2000};

}  // namespace

struct Meetings::Meeting {
  using Member = std::pair<const Device*, int64_t>;  // and its twin

  Key key;
  int64_t size = 0;
  std::vector<Arrival> arrivals;
  std::map<Member, proto::Arrival> messages;
  std::map<Member, int64_t> ranks;
  const Clock::time_point start = Clock::now();
  bool is_decided = false;
  int64_t answered = 0;
  absl::Status status;
  proto::Verdict verdict;  // but for the rank and the partners
  std::condition_variable has_changed;
};

// Devices are never freed, so only those that a task could have are made.
absl::StatusOr<const Device*> Meetings::DeviceOf(const proto::Arrival& arrival) const {
  KEEN_RETURN_IF_ERROR(roster_->spec()->Find(arrival.device()).status());
  KEEN_ASSIGN_OR_RETURN(const DeviceSpec spec, DeviceSpec::Parse(arrival.device()));
  if (spec.is_complete() && (spec.type == "CPU" || spec.type == "GPU") &&
      spec.index < Placement::kMaxCpuDevices)
    return &Device::Remote(spec);
  return InvalidArgument(arrival.device(), " is no physical device");
}

absl::Status Meetings::Attend(const proto::Arrival& arrival, Stream& member) {
  std::shared_ptr<Meeting> meeting;
  const absl::StatusOr<proto::Verdict> verdict = AwaitVerdict(arrival, member, meeting);
  proto::Reply reply;
  *reply.mutable_error() = ToOutcome(verdict.status());
  *reply.mutable_verdict() = verdict.value_or(proto::Verdict());
  if (!verdict.ok() || arrival.purpose() != kBarrier) return member.Send(reply);

  // The leader's own program may exit after a barrier, so it hears last.
  Lock lock(mutex_);
  if (arrival.device().starts_with(roster_->own_task() + "/"))
    meeting->has_changed.wait_for(lock, kPingTimeout,
                                  [&] { return meeting->answered + 1 >= meeting->size; });
  lock.unlock();
  absl::Status status = member.Send(reply);
  lock.lock();
  ++meeting->answered;
  meeting->has_changed.notify_all();
  return status;
}

absl::StatusOr<proto::Verdict> Meetings::AwaitVerdict(const proto::Arrival& arrival, Stream& member,
                                                      std::shared_ptr<Meeting>& meeting) {
  KEEN_ASSIGN_OR_RETURN(const Device* device, DeviceOf(arrival));
  KEEN_ASSIGN_OR_RETURN(TensorType type, ReadType(arrival.type()));
  if (arrival.size() < 1)
    return InvalidArgument("group_size is ", arrival.size(), "; expected at least 1");
  if (const auto peer = roster_->Find(device->name); peer.ok()) (*peer)->NoteStarted();

  Lock lock(mutex_);
  KEEN_RETURN_IF_ERROR(abort_error_);
  meeting = Enter(arrival, *device);
  const std::optional rank = arrival.rank() >= 0 ? std::optional(arrival.rank()) : std::nullopt;
  meeting->arrivals.push_back({device, arrival.twin(), rank, arrival.purpose(), std::move(type)});
  if (meeting->size != arrival.size()) {
    Decide(*meeting,
           Error(absl::StatusCode::kInternal, "group_size is ", arrival.size(), " on ",
                 device->name, ", but ", meeting->size, " on ", meeting->arrivals[0].device->name));
  } else if (std::ssize(meeting->arrivals) == meeting->size) {
    Decide(*meeting, Conclude(*meeting));
  }
  Wait(lock, *meeting, arrival, /*watches=*/meeting->arrivals.size() == 1, member);
  KEEN_RETURN_IF_ERROR(meeting->status);
  proto::Verdict verdict = meeting->verdict;
  const int64_t own = meeting->ranks[{device, arrival.twin()}];
  verdict.set_rank(own);
  const auto add_partner = [&](int64_t step) {
    proto::Verdict::Member& partner = *verdict.add_partners();
    partner.set_rank((own + step) % meeting->size);
    partner.set_task(meeting->arrivals[partner.rank()].device->spec.TaskName());
  };
  if (!verdict.contents().empty() || arrival.purpose() == kBarrier) return verdict;
  for (int64_t step = 1; step < meeting->size; ++step) {
    if (arrival.links_to_all() || step == 1 || step == meeting->size - 1) add_partner(step);
  }
  return verdict;
}

// The oldest meeting that the member has not come to yet, or a new one.
std::shared_ptr<Meetings::Meeting> Meetings::Enter(const proto::Arrival& arrival,
                                                   const Device& device) {
  const Key key{arrival.group(), arrival.instance()};
  const Meeting::Member member{&device, arrival.twin()};
  auto [entry, end] = open_.equal_range(key);
  while (entry != end && entry->second->messages.contains(member)) ++entry;
  if (entry == end) entry = open_.emplace(key, std::make_shared<Meeting>(key, arrival.size()));
  entry->second->messages[member] = arrival;
  return entry->second;
}

absl::Status Meetings::Conclude(Meeting& meeting) {
  KEEN_RETURN_IF_ERROR(OrderAndCheck(meeting.arrivals));
  const proto::Arrival& any = meeting.messages.begin()->second;
  bool is_one_context = true;
  std::vector<const Device*> devices;
  std::vector<const Device*> senders;
  for (const Arrival& arrival : meeting.arrivals) {
    const proto::Arrival& message = meeting.messages[{arrival.device, arrival.twin}];
    const int64_t rank = meeting.ranks[{arrival.device, arrival.twin}] = std::ssize(devices);
    devices.push_back(arrival.device);
    is_one_context = is_one_context && message.context() == any.context();
    meeting.verdict.mutable_contents()->append(message.contents());
    if (!message.sends()) continue;
    senders.push_back(arrival.device);
    meeting.verdict.set_sender(rank);
  }
  if (any.purpose() == kBroadcast) KEEN_RETURN_IF_ERROR(CheckOneSender(senders));
  if (!is_one_context) meeting.verdict.set_meeting(RandomId());
  if (groups_.size() == kMaxRememberedGroups) groups_.clear();
  groups_[meeting.key.first] = std::move(devices);
  return absl::OkStatus();
}

void Meetings::Decide(Meeting& meeting, const absl::Status& status) {
  if (std::exchange(meeting.is_decided, true)) return;
  meeting.status = status;
  meeting.has_changed.notify_all();
  auto entry = open_.lower_bound(meeting.key);
  while (entry->second.get() != &meeting) ++entry;
  open_.erase(entry);
}

std::vector<const Device*> Meetings::GroupOf(const Meeting& meeting) const {
  const auto group = groups_.find(meeting.key.first);
  if (group == groups_.end() || std::ssize(group->second) != meeting.size) return {};
  return group->second;
}

void Meetings::Wait(Lock& lock, Meeting& meeting, const proto::Arrival& arrival, bool watches,
                    Stream& member) {
  const Clock::time_point start = Clock::now();
  Clock::time_point last_watch = start;
  Watchdog watchdog(*roster_);
  while (!meeting.has_changed.wait_for(lock, kGlance, [&] { return meeting.is_decided; })) {
    const std::chrono::duration<double> waited = Clock::now() - start;
    if (arrival.timeout_seconds() > 0 && waited.count() >= arrival.timeout_seconds()) {
      return Decide(meeting, TimedOut(arrival.timeout_seconds(), arrival.group(), meeting.size,
                                      meeting.arrivals, GroupOf(meeting)));
    }
    lock.unlock();
    const absl::StatusOr<bool> withdraws = member.Poll(Millis(0));
    proto::Request request;
    const bool has_reason = withdraws.value_or(false) && member.Receive(request).ok();
    lock.lock();
    if (has_reason && request.withdraw().code() != 0) {
      Decide(meeting, WithContext(arrival.device(), ToStatus(request.withdraw())));
    } else if (withdraws.value_or(true)) {
      Decide(meeting, Error(absl::StatusCode::kUnavailable, arrival.device(), " has gone"));
    } else if (watches && Clock::now() - last_watch >= kTimeBetweenWatches) {
      Watch(lock, meeting, watchdog);
      last_watch = Clock::now();
    }
  }
}

void Meetings::Watch(Lock& lock, Meeting& meeting, Watchdog& watchdog) {
  const std::vector<const Device*> group = GroupOf(meeting);
  std::set<std::string> missing;
  for (const Device* device : group) missing.insert(device->spec.TaskName());
  if (group.empty()) {
    const std::shared_ptr<const ClusterSpec> spec = roster_->spec();
    for (const Task& task : spec->tasks) missing.insert(task.name);
  }
  for (const Arrival& arrival : meeting.arrivals) missing.erase(arrival.device->spec.TaskName());
  for (const std::string& task : missing) {
    if (meeting.is_decided) return;
    lock.unlock();
    const absl::Status status = watchdog.Check(task);
    lock.lock();
    if (!status.ok() && (!group.empty() || Clock::now() - meeting.start >= kGraceOfUnknownGroup))
      Decide(meeting, status);
  }
}

absl::Status Meetings::Blame(const std::string& group) {
  std::set<std::string> tasks;
  if (const std::scoped_lock lock(mutex_); groups_.contains(group)) {
    for (const Device* device : groups_[group]) tasks.insert(device->spec.TaskName());
  }
  for (const std::string& task : tasks) {
    KEEN_ASSIGN_OR_RETURN(const std::shared_ptr<Peer> peer, roster_->Find(task));
    KEEN_RETURN_IF_ERROR(peer->Ping(roster_->own_task(), 2 * kPingTimeout).status());
  }
  return absl::OkStatus();
}

void Meetings::ForgetGroups() {
  const std::scoped_lock lock(mutex_);
  groups_.clear();
}

void Meetings::Abort(const absl::Status& error) {
  const std::scoped_lock lock(mutex_);
  abort_error_.Update(error);
  while (!open_.empty()) Decide(*open_.begin()->second, abort_error_);
}

}  // namespace keen::cluster
