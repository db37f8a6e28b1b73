// Measures what no kernel can exceed: multiply-adds from registers, and copying and reading memory.
#include <sys/mman.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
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

// A core reads fastest in several places at once.
[[gnu::target("avx2")]] void Read(const char* memory, size_t bytes) {
  using Vector [[gnu::vector_size(32)]] = int;
  constexpr size_t kStreams = 4;
  const size_t length = bytes / kStreams / sizeof(Vector);
  Vector sum = {};
  for (size_t i = 0; i < length; ++i) {
    for (size_t stream = 0; stream < kStreams; ++stream)
      sum += reinterpret_cast<const Vector*>(memory)[stream * length + i];
  }
  [[maybe_unused]] const volatile Vector kept = sum;
}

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
  if (!__builtin_cpu_supports("avx2")) return 0;
  constexpr size_t kHugePage = size_t{2} << 20;
  const size_t share = 256 / threads * kHugePage + kHugePage;
  const std::unique_ptr<char, decltype(&std::free)> memory(
      static_cast<char*>(std::aligned_alloc(kHugePage, share * threads)), std::free);
  madvise(memory.get(), share * threads, MADV_HUGEPAGE);
  std::memset(memory.get(), 1, share * threads);
  const double seconds =
      BestSeconds(threads, [&](size_t i) { Read(memory.get() + i * share, share); });
  std::printf("reading memory: %.1f GB/s\n", 1e-9 * share * threads / seconds);
}
