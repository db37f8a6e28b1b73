// Options, counters, threads, and the fixtures that run a test in both tiers.
#ifndef KEEN_UNITTESTS_C_API_SUPPORT_HARNESS_H_
#define KEEN_UNITTESTS_C_API_SUPPORT_HARNESS_H_

#include <array>
#include <atomic>
#include <cstdlib>
#include <functional>
#include <thread>
#include <tuple>

#include "keen/options.h"
#include "keen/statistics.h"
#include "unittests/c_api/support/client.h"

namespace keen::test {

// Goes back to the environment's value at the end of the scope.
class ScopedOption {
 public:
  ScopedOption(const char* name, const char* value) : name_(name) {
    KEEN_SetOption(name, value, ExpectOk());
  }
  ScopedOption(const ScopedOption&) = delete;
  ScopedOption& operator=(const ScopedOption&) = delete;
  ~ScopedOption() { KEEN_SetOption(name_, std::getenv(name_), ExpectOk()); }

 private:
  const char* name_;
};

// How far the counters have moved since construction.
class Counters {
 public:
  Counters() {
    for (size_t i = 0; i < start_.size(); ++i)
      start_[i] = KEEN_GetCounter(static_cast<KEEN_Counter>(i));
  }

  int64_t operator[](KEEN_Counter counter) const {
    return KEEN_GetCounter(counter) - start_[counter];
  }
  int64_t flushes() const { return (*this)[KEEN_COUNTER_FLUSHES]; }
  int64_t new_plans() const { return flushes() - (*this)[KEEN_COUNTER_PLAN_CACHE_HITS]; }
  int64_t live_bytes() const { return (*this)[KEEN_COUNTER_LIVE_BYTES]; }

 private:
  std::array<int64_t, KEEN_COUNTER_PENDING_COMPILATIONS + 1> start_{};
};

inline void WaitForBackgroundCompiler() {
  while (KEEN_GetCounter(KEEN_COUNTER_PENDING_COMPILATIONS) > 0)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

// Runs `body` with each index below `count` on a thread of its own, and waits for all.
inline void InThreads(int count, const std::function<void(int)>& body) {
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int index = 0; index < count; ++index) threads.emplace_back(body, index);
}

// The most that `body` adds to the live bytes. Another thread watches, so a brief peak can pass.
inline int64_t PeakBytesOf(const std::function<void()>& body) {
  const Counters counters;
  int64_t peak = 0;
  std::atomic<bool> is_done = false;
  std::thread watcher([&] {
    for (; !is_done; std::this_thread::yield()) peak = std::max(peak, counters.live_bytes());
  });
  body();
  is_done = true;
  watcher.join();
  return peak;
}

// Element counts on either side of the 64 KB up to which the runtime copies a client's memory.
inline constexpr int64_t kSmall = 3;
inline constexpr int64_t kLarge = 20011;

// The parameters are a value of KEEN_JIT and an element count.
class TierTest : public testing::TestWithParam<std::tuple<std::string, int64_t>> {
 protected:
  const ScopedOption tier{"KEEN_JIT", std::get<0>(GetParam()).c_str()};
  const int64_t size = std::get<1>(GetParam());
  const Context context;
};

#define KEEN_TEST_IN_BOTH_TIERS(suite, ...)                                                        \
  INSTANTIATE_TEST_SUITE_P(                                                                        \
      , suite, testing::Combine(testing::Values("never", "always"), testing::Values(__VA_ARGS__)), \
      [](const auto& test) {                                                                       \
        return std::get<0>(test.param) + "_" + std::to_string(std::get<1>(test.param));            \
      })

// A vector of `size` elements that all equal `value`. Prints less than Each does on failure.
MATCHER_P2(IsFilled, value, size, "") {
  const auto values = arg.template values<std::remove_cv_t<value_type>>();
  const auto other = std::ranges::find_if(values, [&](auto x) { return x != value; });
  *result_listener << "with " << values.size() << " elements";
  if (other != values.end())
    *result_listener << ", [" << other - values.begin() << "] = " << *other;
  return other == values.end() && std::ssize(values) == size;
}

}  // namespace keen::test

#endif  // KEEN_UNITTESTS_C_API_SUPPORT_HARNESS_H_
