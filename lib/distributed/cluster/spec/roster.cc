#include "lib/distributed/cluster/spec/roster.h"

#include "lib/support/status.h"

namespace keen::cluster {

Roster::Roster(ClusterSpec spec)
    : own_task_(spec.self().name), spec_(std::make_shared<ClusterSpec>(std::move(spec))) {}

std::shared_ptr<const ClusterSpec> Roster::spec() const {
  const std::scoped_lock lock(mutex_);
  return spec_;
}

absl::StatusOr<std::shared_ptr<Peer>> Roster::Find(absl::string_view task) {
  const std::scoped_lock lock(mutex_);
  KEEN_ASSIGN_OR_RETURN(const Task* found, spec_->Find(task));
  std::shared_ptr<Peer>& peer = peers_[found->name];
  if (!peer) peer = std::make_shared<Peer>(found->name, found->address, spec_->silence_timeout());
  if (all_have_started_) peer->NoteStarted();
  return peer;
}

void Roster::Update(ClusterSpec spec, bool all_have_started) {
  const std::scoped_lock lock(mutex_);
  spec_ = std::make_shared<ClusterSpec>(std::move(spec));
  all_have_started_ = all_have_started;
  std::erase_if(peers_, [&](const auto& entry) {
    const absl::StatusOr<const Task*> task = spec_->Find(entry.first);
    return !task.ok() || (*task)->address != entry.second->address();
  });
}

}  // namespace keen::cluster
