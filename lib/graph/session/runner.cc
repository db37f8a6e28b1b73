#include "lib/graph/session/runner.h"

#include "absl/cleanup/cleanup.h"
#include "lib/graph/session/recorder.h"
#include "lib/runtime/context/context.h"
#include "lib/runtime/trace/thread_state.h"

namespace keen::session {

absl::StatusOr<Handles> Runner::Walk(const CallSite& site, Handles feeds) const {
  Handles results;
  KEEN_RETURN_IF_ERROR(body_->Run(site, std::move(feeds), results));
  return results;
}

absl::StatusOr<Handles> Runner::WalkAndRecord(const CallSite& site, const Handles& feeds,
                                              const Dims& shapes) {
  const auto recorder = std::make_shared<Recorder>(feeds);
  ObserveThisThread(recorder);
  const absl::Cleanup forget = [&] { std::erase(ThreadState::Current().observers, recorder); };
  KEEN_ASSIGN_OR_RETURN(Handles results, Walk(site, feeds));
  // A node has asked for one.
  if (!site.context->placement().gpus().empty()) recorder->GiveUp();
  std::optional<Replay::Recording> recording = recorder->Finish(results);
  if (!recording) {
    --credit_;
    return results;
  }
  // The walk's pending work is dropped, so that only the replay's is ever compiled.
  results.clear();
  ThreadState::Current().trace.DropIfUnreferenced();
  if (const auto replay = Replay::From(site, *std::move(recording)); replay.ok()) {
    entries_.Replace(shapes, std::make_shared<Entry>(*replay),
                     kBytesOfAnEntry + (*replay)->bytes());
    if (std::optional<Handles> replayed = (*replay)->Run(site, feeds)) return *std::move(replayed);
  }
  --credit_;
  return Walk(site, feeds);
}

absl::StatusOr<Handles> Runner::Run(const CallSite& site, Handles feeds) {
  const Placement& placement = site.context->placement();
  if (credit_ <= 0 || !placement.gpus().empty() || placement.is_logging())
    return Walk(site, std::move(feeds));
  Dims shapes;
  for (const Ref<Handle>& feed : feeds) {
    const Dims& shape = feed->direct()->type.shape;
    shapes.push_back(std::ssize(shape));
    shapes.insert(shapes.end(), shape.begin(), shape.end());
  }
  const std::shared_ptr<const Entry> entry = entries_.Find(shapes);
  // Most programs have one shape. Another has to come twice.
  if (!entry && !is_first_run_.exchange(false)) {
    entries_.Insert(shapes, std::make_shared<Entry>(), kBytesOfAnEntry);
    return Walk(site, std::move(feeds));
  }
  if (!entry || !entry->replay) return WalkAndRecord(site, feeds, shapes);
  if (std::optional<Handles> results = entry->replay->Run(site, feeds)) {
    if (credit_ < kMaxCredit) ++credit_;
    return *std::move(results);
  }
  ThreadState::Current().trace.DropIfUnreferenced();
  if (!entry->replay->IsCurrent()) {
    // All were made for the old values.
    entries_.Clear();
    --credit_;
    return WalkAndRecord(site, feeds, shapes);
  }
  credit_ -= 2;
  absl::StatusOr<Handles> results = Walk(site, std::move(feeds));
  // Bad feeds are not the replay's fault.
  if (!results.ok()) credit_ += 2;
  return results;
}

}  // namespace keen::session
