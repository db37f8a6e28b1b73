#ifndef KEEN_TOOLS_KEEN_BENCH_PARTITION_TIME_H_
#define KEEN_TOOLS_KEEN_BENCH_PARTITION_TIME_H_

#include <cstdint>
#include <functional>

namespace keen::bench {

// Does all that a flush does to partition a data-parallel training step of twelve layers.
std::function<void()> Partitioning(int64_t devices);

}  // namespace keen::bench

#endif  // KEEN_TOOLS_KEEN_BENCH_PARTITION_TIME_H_
