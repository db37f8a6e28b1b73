// For the benchmarks that are programs of their own.
#ifndef KEEN_TOOLS_KEEN_BENCH_TIMING_H_
#define KEEN_TOOLS_KEEN_BENCH_TIMING_H_

#include <algorithm>
#include <chrono>
#include <functional>
#include <vector>

namespace keen::bench {

// The median microseconds a call of each. They take turns, so that a machine's drift falls on all.
inline std::vector<double> TimeInTurns(const std::vector<std::function<void()>>& steps,
                                       int calls_per_turn) {
  constexpr int kTurns = 41;
  std::vector<std::vector<double>> times(steps.size());
  for (int turn = 0; turn < kTurns; ++turn) {
    for (size_t i = 0; i < steps.size(); ++i) {
      const auto start = std::chrono::steady_clock::now();
      for (int call = 0; call < calls_per_turn; ++call) steps[i]();
      const std::chrono::duration<double, std::micro> time =
          std::chrono::steady_clock::now() - start;
      times[i].push_back(time.count() / calls_per_turn);
    }
  }
  std::vector<double> medians;
  for (std::vector<double>& samples : times) {
    std::ranges::sort(samples);
    medians.push_back(samples[kTurns / 2]);
  }
  return medians;
}

}  // namespace keen::bench

#endif  // KEEN_TOOLS_KEEN_BENCH_TIMING_H_
