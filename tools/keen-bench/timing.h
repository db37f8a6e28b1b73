// The benchmarks' clock, and what they make of its readings.
#ifndef KEEN_TOOLS_KEEN_BENCH_TIMING_H_
#define KEEN_TOOLS_KEEN_BENCH_TIMING_H_

#include <algorithm>
#include <chrono>
#include <functional>
#include <vector>

namespace keen::bench {

inline double Seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// Of an even number, the upper of the two in the middle.
inline double Median(std::vector<double> samples) {
  std::ranges::sort(samples);
  return samples[samples.size() / 2];
}

// The median microseconds a call of each. They take turns, so that a machine's drift falls on all.
inline std::vector<double> TimeInTurns(const std::vector<std::function<void()>>& steps,
                                       int calls_per_turn) {
  constexpr int kTurns = 41;
  std::vector<std::vector<double>> times(steps.size());
  for (int turn = 0; turn < kTurns; ++turn) {
    for (size_t i = 0; i < steps.size(); ++i) {
      const double start = Seconds();
      for (int call = 0; call < calls_per_turn; ++call) steps[i]();
      times[i].push_back((Seconds() - start) * 1e6 / calls_per_turn);
    }
  }
  std::vector<double> medians(times.size());
  std::ranges::transform(times, medians.begin(), Median);
  return medians;
}

}  // namespace keen::bench

#endif  // KEEN_TOOLS_KEEN_BENCH_TIMING_H_
