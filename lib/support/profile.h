// The trace that KEEN_PROFILE asks for, in the JSON that Chrome and Perfetto read.
#ifndef KEEN_LIB_SUPPORT_PROFILE_H_
#define KEEN_LIB_SUPPORT_PROFILE_H_

#include <chrono>
#include <memory>
#include <string>

#include "absl/strings/string_view.h"
#include "lib/support/options.h"

namespace keen {

inline bool IsProfiling() { return !CurrentOptions().profile_file.empty(); }

// An event that lasts as long as the object does, and costs nothing unless there is a profile. The
// file is valid JSON whenever no thread is inside a span.
class ProfileSpan {
 public:
  ProfileSpan(absl::string_view category, absl::string_view name) {
    if (IsProfiling()) [[unlikely]]
      Begin(category, name);
  }
  ProfileSpan(const ProfileSpan&) = delete;
  ProfileSpan& operator=(const ProfileSpan&) = delete;
  ~ProfileSpan() {
    if (event_) [[unlikely]]
      End();
  }

  explicit operator bool() const { return event_ != nullptr; }

  // These need a span that is being recorded.
  void Add(absl::string_view key, absl::string_view text);
  void Add(absl::string_view key, double number);
  // Ends the time now, and returns it in nanoseconds.
  double Stop();

 private:
  struct Event {
    std::string fields;
    std::string arguments;
    std::chrono::steady_clock::time_point begin;
    std::chrono::steady_clock::time_point end;
  };

  void Begin(absl::string_view category, absl::string_view name);
  void End() noexcept;

  std::unique_ptr<Event> event_;
};

// An equal string that lasts for good. For names of which there are few, such as those of ops.
const char* Intern(absl::string_view name);

}  // namespace keen

#endif  // KEEN_LIB_SUPPORT_PROFILE_H_
