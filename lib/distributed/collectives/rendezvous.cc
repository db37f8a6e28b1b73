#include "lib/distributed/collectives/rendezvous.h"

#include <algorithm>
#include <condition_variable>

#include "lib/runtime/context/context.h"
#include "lib/runtime/eager/replica.h"

namespace keen {
namespace {

absl::Status Cancelled(const Device& device) {
  return Error(absl::StatusCode::kCancelled, "was cancelled on ", device.name);
}

absl::Status WrongGroupSize(const Member& member, size_t size) {
  return Error(absl::StatusCode::kInternal, "group_size is ", member.group_size, " on ",
               member.call.device.name, ", but group ", member.group_key, " has size ", size);
}

}  // namespace

struct Rendezvous::Meeting {
  // The number of arrivals, if it has not come.
  size_t PositionOf(const Member& member) const {
    const auto is_member = [&, twin = TwinOf(member)](const Arrival& arrival) {
      return arrival.device == &member.call.device && arrival.twin == twin;
    };
    return std::ranges::find_if(arrivals, is_member) - arrivals.begin();
  }

  Key key;
  size_t size = 0;
  std::vector<Arrival> arrivals;
  bool is_open = true;
  bool is_decided = false;  // `status` is final, and if it is OK the work is planned
  absl::Status status;
  SharedWork work;
  int helpers = 0;  // members that are working on the work
  bool is_done = false;
  std::condition_variable has_changed;
};

absl::StatusOr<Tensor> Rendezvous::Meet(const Member& member, std::string purpose,
                                        const TensorType& type, const Tensor* value, Planner plan) {
  const Device& device = member.call.device;
  const Cancellation* cancellation = member.call.site.cancellation;
  Lock lock(mutex_);
  KEEN_RETURN_IF_ERROR(abort_error_);
  KEEN_RETURN_IF_ERROR(CheckMembership(member));
  std::shared_ptr<Meeting> meeting = FindMeeting(member);
  if (!meeting) {
    const Key key{member.group_key, member.instance_key};
    meeting = open_.emplace(key, std::make_shared<Meeting>(key, member.group_size))->second;
  }
  meeting->arrivals.push_back(
      {&device, TwinOf(member), member.rank, std::move(purpose), type, value});
  if (meeting->size != member.group_size) {
    Fail(*meeting, WrongGroupSize(member, meeting->size));
  } else if (cancellation != nullptr && !cancellation->Check().ok()) {
    Fail(*meeting, Cancelled(device));
  } else if (meeting->arrivals.size() == meeting->size) {
    Conclude(lock, *meeting, plan);
  } else {
    Wait(lock, meeting, member);
  }
  meeting->has_changed.wait(lock, [&] { return meeting->is_decided; });
  KEEN_RETURN_IF_ERROR(meeting->status);

  if (!meeting->is_done) {
    ++meeting->helpers;
    lock.unlock();
    meeting->work.Help(member.call.context().max_threads());
    lock.lock();
    meeting->is_done = --meeting->helpers == 0;
    if (meeting->is_done) meeting->has_changed.notify_all();
    meeting->has_changed.wait(lock, [&] { return meeting->is_done; });
  }
  lock.unlock();
  const std::vector<HostTensor>& results = meeting->work.results;
  const bool is_shared = results.size() < meeting->size;
  Tensor result = Tensor::FromHost(results[is_shared ? 0 : meeting->PositionOf(member)], device);
  // So that a client who writes to one member's result does not change the others'.
  result.cell->is_constant = is_shared;
  return result;
}

void Rendezvous::Conclude(Lock& lock, Meeting& meeting, Planner plan) {
  Close(meeting);
  lock.unlock();
  bool is_small = false;
  const absl::Status status = CatchExceptions([&]() -> absl::Status {
    KEEN_RETURN_IF_ERROR(OrderAndCheck(meeting.arrivals));
    KEEN_RETURN_IF_ERROR(plan(meeting.arrivals, meeting.work));
    is_small = meeting.work.task_count() <= 1;
    if (is_small) meeting.work.Help(/*max_threads=*/1);
    return absl::OkStatus();
  });
  lock.lock();
  meeting.status = status;
  meeting.is_decided = true;
  meeting.is_done = is_small;
  meeting.has_changed.notify_all();
  if (!status.ok()) return;
  const auto [group, is_new] = groups_.try_emplace(meeting.key.first);
  for (size_t i = 0; is_new && i < meeting.size; ++i)
    group->second.push_back(meeting.arrivals[i].device);
}

void Rendezvous::Wait(Lock& lock, const std::shared_ptr<Meeting>& meeting, const Member& member) {
  const Device& device = member.call.device;
  Cancellation* cancellation = member.call.site.cancellation;
  const Cancellation::Token token = cancellation != nullptr ? cancellation->NewToken() : 0;
  // The callback may still be running when this call has returned.
  const auto cancel = [self = shared_from_this(), meeting, &device] {
    const std::scoped_lock own_lock(self->mutex_);
    self->Fail(*meeting, Cancelled(device));
  };
  if (cancellation != nullptr && !cancellation->Register(token, cancel))
    Fail(*meeting, Cancelled(device));

  const auto is_decided = [&] { return meeting->is_decided; };
  if (!member.timeout) {
    meeting->has_changed.wait(lock, is_decided);
  } else if (!meeting->has_changed.wait_for(lock, *member.timeout, is_decided) &&
             meeting->is_open) {
    Fail(*meeting, TimedOut(member.timeout->count(), absl::StrCat(member.group_key),
                            member.group_size, meeting->arrivals, GroupOf(member)));
  }
  if (cancellation != nullptr) cancellation->TryDeregister(token);
}

std::vector<const Device*> Rendezvous::GroupOf(const Member& member) const {
  if (const auto group = groups_.find(member.group_key); group != groups_.end())
    return group->second;
  const Replica* replica = member.call.site.replica;
  if (replica == nullptr || replica->peers.size() != member.group_size) return {};
  // A parallel device knows its devices by their names, and the context which GPUs those mean.
  std::vector<const Device*> devices;
  for (const Device* peer : replica->peers)
    devices.push_back(member.call.context().placement().FindDevice(peer->name).value_or(peer));
  return devices;
}

absl::Status Rendezvous::CheckMembership(const Member& member) {
  const auto group = groups_.find(member.group_key);
  if (group == groups_.end()) return absl::OkStatus();
  const std::vector<const Device*>& devices = group->second;
  if (std::ranges::find(devices, &member.call.device) == devices.end()) {
    return Error(absl::StatusCode::kInternal, member.call.device.name, " is not one of the ",
                 devices.size(), " members of group ", member.group_key);
  }
  if (devices.size() == member.group_size) return absl::OkStatus();
  const absl::Status error = WrongGroupSize(member, devices.size());
  if (const std::shared_ptr<Meeting> meeting = FindMeeting(member)) Fail(*meeting, error);
  return error;
}

std::shared_ptr<Rendezvous::Meeting> Rendezvous::FindMeeting(const Member& member) const {
  for (auto [entry, end] = open_.equal_range({member.group_key, member.instance_key}); entry != end;
       ++entry) {
    if (entry->second->PositionOf(member) == entry->second->arrivals.size()) return entry->second;
  }
  return nullptr;
}

void Rendezvous::Close(Meeting& meeting) {
  meeting.is_open = false;
  auto entry = open_.lower_bound(meeting.key);
  while (entry->second.get() != &meeting) ++entry;
  open_.erase(entry);
}

void Rendezvous::Fail(Meeting& meeting, const absl::Status& error) {
  if (!meeting.is_open) return;
  meeting.status = error;
  meeting.is_decided = true;
  meeting.has_changed.notify_all();
  Close(meeting);
}

void Rendezvous::Abort(const absl::Status& error) {
  const std::scoped_lock lock(mutex_);
  abort_error_.Update(error);
  while (!open_.empty()) Fail(*open_.begin()->second, abort_error_);
}

}  // namespace keen
