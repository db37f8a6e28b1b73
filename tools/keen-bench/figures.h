// What the programs share that time any library: their data and their output.
#ifndef KEEN_TOOLS_KEEN_BENCH_FIGURES_H_
#define KEEN_TOOLS_KEEN_BENCH_FIGURES_H_

#include <sys/resource.h>

#include <cstdint>
#include <iostream>

namespace keen::bench {

// In [-1, 1). The same values as noise() in peers.py.
inline float NoiseAt(uint32_t index, uint32_t seed) {
  uint32_t hash = (index + seed * 7919U + 1) * 2654435761U;
  hash = (hash ^ (hash >> 15)) * 2246822519U;
  return static_cast<float>(hash >> 8) / (1 << 23) - 1;
}

inline int64_t PeakMegabytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss / 1024;
}

// A step (us), the first step (ms), a checksum, and peak memory (MB).
inline void PrintFigures(double step_seconds, double first_seconds, double checksum) {
  std::cout.precision(9);
  std::cout << step_seconds * 1e6 << " " << first_seconds * 1e3 << " " << checksum << " "
            << PeakMegabytes() << "\n"
            << std::flush;
}

}  // namespace keen::bench

#endif  // KEEN_TOOLS_KEEN_BENCH_FIGURES_H_
