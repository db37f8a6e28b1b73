// Measures what no kernel can exceed: multiply-adds from registers, and copying within memory.
#include <cstdio>
#include <cstring>
#include <thread>
#include <vector>

#include "timing.h"

namespace {

using keen::bench::Seconds;

constexpr int kSums = 12;  // enough to hide the latency, and few enough for AVX2's registers
constexpr int64_t kSteps = 10000000;

template <int kLanes>
[[gnu::always_inline]] inline void MultiplyAndAdd() {
  using Vector [[gnu::vector_size(4 * kLanes)]] = float;
  const volatile float seed = 0.5F;
  const Vector factor = Vector{} + seed;
  Vector sums[kSums];
  for (Vector& sum : sums) sum = Vector{} + seed;
  for (int64_t step = 0; step < kSteps; ++step) {
#pragma GCC unroll 12
    for (Vector& sum : sums) sum = sum * factor + factor;
  }
  for (const Vector& sum : sums) {
    [[maybe_unused]] const volatile Vector kept = sum;
  }
}

[[gnu::target("avx512f")]] void WithAvx512() { MultiplyAndAdd<16>(); }
[[gnu::target("avx2,fma")]] void WithAvx2() { MultiplyAndAdd<8>(); }

// The least time in which `threads` threads each do the work, which takes their number.
template <typename Work>
double BestSeconds(int threads, Work work) {
  double best = 1e9;
  for (int round = 0; round < 20; ++round) {
    const double start = Seconds();
    std::vector<std::jthread> workers(threads);
    for (int i = 0; i < threads; ++i) workers[i] = std::jthread(work, i);
    workers.clear();
    best = std::min(best, Seconds() - start);
  }
  return best;
}

}  // namespace

int main() {
  const int threads = static_cast<int>(std::thread::hardware_concurrency());
  const auto report = [&](const char* name, int lanes, void (*work)()) {
    const double seconds = BestSeconds(threads, [&](int) { work(); });
    std::printf("%s: %.0f GFLOP/s\n", name, 2e-9 * lanes * kSums * kSteps * threads / seconds);
  };
  if (__builtin_cpu_supports("avx512f")) report("f32 FMA with AVX-512", 16, WithAvx512);
  if (__builtin_cpu_supports("fma")) report("f32 FMA with AVX2", 8, WithAvx2);
  for (const size_t megabytes : {8, 512}) {
    const size_t share = (megabytes << 20) / threads;
    const size_t repeats = 512 / megabytes;
    std::vector<char> memory(2 * share * threads, 1);
    const double seconds = BestSeconds(threads, [&](size_t i) {
      for (size_t repeat = 0; repeat < repeats; ++repeat)
        std::memcpy(&memory[(2 * i + repeat % 2) * share],
                    &memory[(2 * i + 1 - repeat % 2) * share], share);
    });
    std::printf("copying %zu MB: %.0f GB/s read and written\n", megabytes,
                2e-9 * share * threads * repeats / seconds);
  }
}
