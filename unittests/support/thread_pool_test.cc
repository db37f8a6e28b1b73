#include "lib/support/thread_pool.h"

#include <csignal>
#include <latch>
#include <new>
#include <thread>

#include "gmock/gmock.h"
#include "lib/support/float_mode.h"

namespace keen {
namespace {

void ExpectEachTaskOnce(int64_t count, int64_t grain, int threads) {
  std::vector<int> runs(count);
  std::vector<std::atomic<bool>> is_busy(threads);
  ParallelFor(count, grain, threads, [&](int64_t begin, int64_t end, int thread) {
    EXPECT_FALSE(is_busy.at(thread).exchange(true));
    for (int64_t task = begin; task < end; ++task) ++runs.at(task);
    is_busy[thread] = false;
  });
  EXPECT_THAT(runs, testing::Each(1));
}

TEST(ThreadPool, RunsEachTaskOnce) {
  for (int threads : {1, 5, 2}) {
    for (int64_t count : {0, 1, 4, 1001}) {
      for (int64_t grain : {1, 7, 5000}) ExpectEachTaskOnce(count, grain, threads);
    }
  }
}

TEST(ThreadPool, ServesRivalAndNestedCallers) {
  const auto call = [] {
    for (int round = 0; round < 100; ++round)
      ParallelFor(3, 1, 3, [](int64_t, int64_t, int) { ExpectEachTaskOnce(20, 3, 4); });
  };
  const std::jthread rivals[] = {std::jthread(call), std::jthread(call), std::jthread(call)};
}

TEST(ThreadPool, GivesTheCallerWhatAnyThreadThrows) {
  for (const int thrower : {0, 1, 2}) {
    std::latch all_arrived(3);
    const auto run = [&](int64_t, int64_t, int thread) {
      all_arrived.arrive_and_wait();
      if (thread == thrower) throw std::bad_alloc();
    };
    EXPECT_THROW(ParallelFor(3, 1, 3, run), std::bad_alloc);
  }
  ExpectEachTaskOnce(20, 3, 3);
}

TEST(ThreadPool, WorkersFlushDenormalsAndTakeNoSignals) {
  std::latch all_arrived(3);
  ParallelFor(3, 1, 3, [&](int64_t, int64_t, int thread) {
    all_arrived.arrive_and_wait();
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    EXPECT_EQ(sigismember(&blocked, SIGINT) == 1, thread != 0);
    EXPECT_EQ(_MM_GET_FLUSH_ZERO_MODE() == _MM_FLUSH_ZERO_ON, thread != 0);
  });
}

}  // namespace
}  // namespace keen
