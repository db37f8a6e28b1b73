#include "lib/distributed/cluster/net/inbox.h"

#include "lib/support/status.h"

namespace keen::cluster {
namespace {

auto KeyOf(const proto::Link& link) {
  return std::tuple(link.meeting(), link.sender(), link.receiver());
}

}  // namespace

struct Inbox::Loan {
  Stream& stream;
  bool is_taken = false;
  bool is_returned = false;
  std::condition_variable has_ended;
};

absl::Status Inbox::Lend(const proto::Link& link, Stream& stream, Millis timeout) {
  Loan loan{stream};
  std::unique_lock lock(mutex_);
  if (!waiting_.emplace(KeyOf(link), &loan).second)
    return InvalidArgument("member ", link.sender(), " of a collective opens a link twice");
  has_grown_.notify_all();
  loan.has_ended.wait_for(lock, timeout, [&] { return loan.is_returned || !end_.ok(); });
  if (!loan.is_taken) {
    waiting_.erase(KeyOf(link));
    return absl::UnavailableError("no member of a collective has come for its data");
  }
  loan.has_ended.wait(lock, [&] { return loan.is_returned; });
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<Stream>> Inbox::Borrow(const proto::Link& link, Millis timeout) {
  std::unique_lock lock(mutex_);
  has_grown_.wait_for(lock, timeout, [&] { return waiting_.contains(KeyOf(link)) || !end_.ok(); });
  KEEN_RETURN_IF_ERROR(end_);
  const auto entry = waiting_.extract(KeyOf(link));
  if (!entry) return nullptr;
  Loan* const loan = entry.mapped();
  loan->is_taken = true;
  lock.unlock();
  return std::shared_ptr<Stream>(&loan->stream, [this, loan](Stream* /*stream*/) {
    // Notified under the lock, since the lender destroys the loan as soon as it has that.
    const std::scoped_lock own_lock(mutex_);
    loan->is_returned = true;
    loan->has_ended.notify_one();
  });
}

void Inbox::Close(const absl::Status& reason) {
  const std::scoped_lock lock(mutex_);
  end_.Update(reason);
  has_grown_.notify_all();
  for (const auto& [key, loan] : waiting_) loan->has_ended.notify_one();
}

}  // namespace keen::cluster
