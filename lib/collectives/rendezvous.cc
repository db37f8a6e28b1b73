#include "lib/collectives/rendezvous.h"

#include <algorithm>
#include <condition_variable>
#include <tuple>

#include "absl/strings/str_join.h"

namespace keen {
namespace {

struct Arrival {
  const Device* device;
  std::string purpose;
  Tensor value;
};

// CPU:2 comes before CPU:10.
auto NameOrder(const Arrival& arrival) {
  const DeviceSpec& spec = arrival.device->spec;
  return std::tie(spec.job, spec.replica, spec.task, spec.type, spec.index);
}

absl::Status CheckAgreement(const std::vector<Arrival>& arrivals) {
  const Arrival& first = arrivals.front();
  for (const Arrival& other : arrivals) {
    if (other.purpose == first.purpose && other.value.type == first.value.type) continue;
    return Error(other.value.type.dtype == first.value.type.dtype
                     ? absl::StatusCode::kInvalidArgument
                     : absl::StatusCode::kInternal,
                 "members disagree: ", first.device->name, " has ", ToString(first.value.type),
                 " for ", first.purpose, ", but ", other.device->name, " has ",
                 ToString(other.value.type), " for ", other.purpose);
  }
  return absl::OkStatus();
}

absl::Status Cancelled(const Device& device) {
  return Error(absl::StatusCode::kCancelled, "was cancelled on ", device.name);
}

absl::Status WrongGroupSize(const Member& member, size_t size) {
  return Error(absl::StatusCode::kInternal, "group_size is ", member.group_size, " on ",
               member.call.device.name, ", but group ", member.group_key, " has size ", size);
}

}  // namespace

struct Rendezvous::Meeting {
  auto Find(const Device& device) const {
    return std::ranges::find(arrivals, &device, &Arrival::device);
  }

  Key key;
  size_t size = 0;
  std::vector<Arrival> arrivals;
  bool is_open = true;
  std::optional<absl::StatusOr<std::vector<Tensor>>> outcome;
  std::condition_variable has_ended;
};

absl::StatusOr<Tensor> Rendezvous::Meet(const Member& member, const std::string& purpose,
                                        const Tensor& value, Combine combine) {
  const Device& device = member.call.device;
  const Cancellation* cancellation = member.call.site.cancellation;
  Lock lock(mutex_);
  KEEN_RETURN_IF_ERROR(abort_error_);
  KEEN_RETURN_IF_ERROR(CheckMembership(member));
  const std::shared_ptr<Meeting> meeting = MeetingFor(member);
  meeting->arrivals.push_back({&device, purpose, value});
  if (meeting->size != member.group_size) {
    Fail(*meeting, WrongGroupSize(member, meeting->size));
  } else if (cancellation != nullptr && !cancellation->Check().ok()) {
    Fail(*meeting, Cancelled(device));
  } else if (meeting->arrivals.size() == meeting->size) {
    Conclude(lock, *meeting, combine);
  } else {
    Wait(lock, meeting, member);
  }
  meeting->has_ended.wait(lock, [&] { return meeting->outcome.has_value(); });
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access)
  const absl::StatusOr<std::vector<Tensor>>& results = *meeting->outcome;
  KEEN_RETURN_IF_ERROR(results.status());
  Tensor result = (*results)[meeting->Find(device) - meeting->arrivals.begin()];
  result.device = &device;
  return result;
}

void Rendezvous::Conclude(Lock& lock, Meeting& meeting, Combine combine) {
  Close(meeting);
  lock.unlock();
  std::vector<Arrival>& arrivals = meeting.arrivals;
  std::ranges::sort(arrivals, {}, NameOrder);
  std::vector<const Device*> devices;
  std::vector<Tensor> tensors;
  const absl::Status status = CatchExceptions([&]() -> absl::Status {
    KEEN_RETURN_IF_ERROR(CheckAgreement(arrivals));
    for (Arrival& arrival : arrivals) {
      devices.push_back(arrival.device);
      tensors.push_back(std::move(arrival.value));
    }
    KEEN_ASSIGN_OR_RETURN(tensors, combine(std::move(tensors)));
    return absl::OkStatus();
  });
  lock.lock();
  meeting.has_ended.notify_all();
  if (!status.ok()) {
    meeting.outcome = status;
    return;
  }
  meeting.outcome = std::move(tensors);
  groups_.try_emplace(meeting.key.first, std::move(devices));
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

  const auto has_ended = [&] { return meeting->outcome.has_value(); };
  if (!member.timeout) {
    meeting->has_ended.wait(lock, has_ended);
  } else if (!meeting->has_ended.wait_for(lock, *member.timeout, has_ended) && meeting->is_open) {
    const auto name = [](std::string* text, const Arrival& arrival) {
      text->append(arrival.device->name);
    };
    Fail(*meeting, Error(absl::StatusCode::kDeadlineExceeded, "after ", member.timeout->count(),
                         " s, only ", meeting->arrivals.size(), " of the ", meeting->size,
                         " members of group ", member.group_key, " had come to instance ",
                         member.instance_key, ": ", absl::StrJoin(meeting->arrivals, ", ", name)));
  }
  if (cancellation != nullptr) cancellation->TryDeregister(token);
}

absl::Status Rendezvous::CheckMembership(const Member& member) const {
  const auto group = groups_.find(member.group_key);
  if (group == groups_.end()) return absl::OkStatus();
  const std::vector<const Device*>& devices = group->second;
  if (devices.size() != member.group_size) return WrongGroupSize(member, devices.size());
  if (std::ranges::find(devices, &member.call.device) != devices.end()) return absl::OkStatus();
  return Error(absl::StatusCode::kInternal, member.call.device.name, " is not one of the ",
               devices.size(), " members of group ", member.group_key);
}

std::shared_ptr<Rendezvous::Meeting> Rendezvous::MeetingFor(const Member& member) {
  const Key key{member.group_key, member.instance_key};
  for (auto [entry, end] = open_.equal_range(key); entry != end; ++entry) {
    const Meeting& meeting = *entry->second;
    if (meeting.Find(member.call.device) == meeting.arrivals.end()) return entry->second;
  }
  return open_.emplace(key, std::make_shared<Meeting>(key, member.group_size))->second;
}

void Rendezvous::Close(Meeting& meeting) {
  meeting.is_open = false;
  auto entry = open_.lower_bound(meeting.key);
  while (entry->second.get() != &meeting) ++entry;
  open_.erase(entry);
}

void Rendezvous::Fail(Meeting& meeting, const absl::Status& error) {
  if (!meeting.is_open) return;
  meeting.outcome = error;
  meeting.has_ended.notify_all();
  Close(meeting);
}

void Rendezvous::Abort(const absl::Status& error) {
  const std::scoped_lock lock(mutex_);
  abort_error_.Update(error);
  while (!open_.empty()) Fail(*open_.begin()->second, abort_error_);
}

}  // namespace keen
