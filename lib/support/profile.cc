#include "lib/support/profile.h"

#include <fcntl.h>
#include <unistd.h>

#include <cmath>
#include <set>

#include "absl/strings/str_cat.h"
#include "lib/support/mutex.h"
#include "lib/support/status.h"
#include "lib/support/system_limits.h"

namespace keen {
namespace {

using Clock = std::chrono::steady_clock;

// Viewers give up on larger files.
constexpr size_t kMaxFileBytes = size_t{256} << 20;
constexpr absl::string_view kOpening = "[\n";
constexpr absl::string_view kClosing = "\n]\n";

// A thread writes its events when its outermost span ends, so that writing is in no span's time.
thread_local int open_spans = 0;

std::string Quoted(absl::string_view text) {
  std::string quoted = "\"";
  for (const unsigned char byte : text) {
    if (byte < ' ' || byte > '~' || byte == '"' || byte == '\\') {
      absl::StrAppend(&quoted, "\\u", absl::Hex(byte, absl::kZeroPad4));
    } else {
      quoted += static_cast<char>(byte);
    }
  }
  return quoted + '"';
}

std::string Microseconds(Clock::duration time) {
  const int64_t nanoseconds = std::chrono::nanoseconds(time).count();
  return absl::StrCat(nanoseconds / 1000, ".", absl::Dec(nanoseconds % 1000, absl::kZeroPad3));
}

class ProfileFile {
 public:
  static ProfileFile& Get() {
    static auto* file = new ProfileFile;
    return *file;
  }

  void Append(absl::string_view event, bool must_write) {
    // The child of a fork would write over its parent's events.
    if (getpid() != owner_) return;
    const std::scoped_lock lock(mutex_);
    if (const std::string& path = CurrentOptions().profile_file; path != path_) Open(path);
    if (file_ < 0 || written_ + unwritten_.size() > kMaxFileBytes) return;
    absl::StrAppend(&unwritten_, written_ + unwritten_.size() == 0 ? kOpening : ",\n", event);
    if (must_write) Write();
  }

 private:
  void Open(const std::string& path) {
    Write();
    if (file_ >= 0) close(file_);
    path_ = path;
    written_ = 0;
    file_ = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NONBLOCK, 0666);
  }

  // Over the closing bracket, which follows again.
  void Write() {
    const std::string text = absl::StrCat(std::exchange(unwritten_, {}), kClosing);
    if (file_ < 0 || text == kClosing) return;
    if (MayGrowFileTo(written_ + text.size()) &&
        pwrite(file_, text.data(), text.size(), written_) == std::ssize(text)) {
      written_ += text.size() - kClosing.size();
    } else {
      close(std::exchange(file_, -1));
    }
  }

  const pid_t owner_ = getpid();
  Mutex mutex_;
  std::string path_;
  int file_ = -1;
  size_t written_ = 0;
  std::string unwritten_;
};

}  // namespace

void ProfileSpan::Begin(absl::string_view category, absl::string_view name) {
  event_ = std::make_unique<Event>();
  event_->fields = absl::StrCat(R"("ph":"X","pid":)", getpid(), R"(,"tid":)", gettid(),
                                R"(,"cat":)", Quoted(category), R"(,"name":)", Quoted(name));
  ++open_spans;
  event_->begin = Clock::now();
}

void ProfileSpan::Add(absl::string_view key, absl::string_view text) {
  absl::StrAppend(&event_->arguments, ",", Quoted(key), ":", Quoted(text));
}

void ProfileSpan::Add(absl::string_view key, double number) {
  absl::StrAppend(&event_->arguments, ",", Quoted(key), ":", std::isfinite(number) ? number : 0);
}

double ProfileSpan::Stop() {
  if (event_->end == Clock::time_point()) event_->end = Clock::now();
  return std::chrono::duration<double, std::nano>(event_->end - event_->begin).count();
}

void ProfileSpan::End() noexcept {
  Stop();
  --open_spans;
  CatchExceptions([&] {
    const Event& event = *event_;
    ProfileFile::Get().Append(
        absl::StrCat("{", event.fields, R"(,"ts":)", Microseconds(event.begin.time_since_epoch()),
                     R"(,"dur":)", Microseconds(event.end - event.begin), R"(,"args":{)",
                     absl::ClippedSubstr(event.arguments, 1), "}}"),
        /*must_write=*/open_spans == 0);
    return absl::OkStatus();
  }).IgnoreError();
}

const char* Intern(absl::string_view name) {
  static auto* mutex = new Mutex;
  static auto* names = new std::set<std::string>;
  const std::scoped_lock lock(*mutex);
  return names->emplace(name).first->c_str();
}

}  // namespace keen
