#include "lib/distributed/cluster/leader/key_values.h"

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "lib/support/status.h"

namespace keen::cluster {
namespace {

size_t Weight(const std::string& key, const std::string& value) {
  return key.size() + value.size() + 128;
}

}  // namespace

absl::Status KeyValues::Insert(const std::string& key, const std::string& value) {
  if (entries_.contains(key))
    return Error(absl::StatusCode::kAlreadyExists, "key \"", key, "\" is set already");
  if (bytes_ + Weight(key, value) > kMaxBytes) {
    return Error(absl::StatusCode::kResourceExhausted, "keys and values would take over ",
                 kMaxBytes, " bytes, which is the limit");
  }
  entries_[key] = value;
  bytes_ += Weight(key, value);
  has_grown_.notify_all();
  return absl::OkStatus();
}

KeyValues::Entries::iterator KeyValues::Erase(Entries::iterator entry) {
  bytes_ -= Weight(entry->first, entry->second);
  return entries_.erase(entry);
}

absl::StatusOr<std::string> KeyValues::Serve(const proto::KeyRequest& request, Stream& caller) {
  // Keys are paths, in which extra slashes mean nothing.
  const std::string key = absl::StrJoin(absl::StrSplit(request.key(), '/', absl::SkipEmpty()), "/");
  std::unique_lock lock(mutex_);
  if (request.kind() == proto::KeyRequest::INSERT) {
    KEEN_RETURN_IF_ERROR(Insert(key, request.value()));
    return "";
  }
  if (request.kind() == proto::KeyRequest::REMOVE) {
    if (const auto entry = entries_.find(key); entry != entries_.end()) Erase(entry);
    const std::string directory = key + "/";
    auto entry = entries_.lower_bound(directory);
    while (entry != entries_.end() && entry->first.starts_with(directory)) entry = Erase(entry);
    return "";
  }
  const Clock::time_point start = Clock::now();
  while (!has_grown_.wait_for(lock, kGlance, [&] { return entries_.contains(key); })) {
    // A message that is not read would hide the end of the stream.
    KEEN_ASSIGN_OR_RETURN(const bool has_sent_more, caller.Poll(Millis(0)));
    if (has_sent_more)
      return InvalidArgument("a request has come before key \"", key, "\" was set");
    if (request.timeout_ms() > 0 &&
        std::chrono::floor<Millis>(Clock::now() - start).count() >= request.timeout_ms()) {
      return Error(absl::StatusCode::kDeadlineExceeded, "key \"", key, "\" was not set in ",
                   request.timeout_ms(), " ms");
    }
  }
  return entries_[key];
}

}  // namespace keen::cluster
