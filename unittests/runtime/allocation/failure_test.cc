// Fails each allocation of a buffer in turn. With guard pages, every one of them calls mprotect,
// which this program replaces.
#include <linux/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>

#include "keen/keen.hpp"
#include "unittests/c_api/support/harness.h"

namespace {

constinit std::atomic<int> calls_before_failure = -1;

}  // namespace

extern "C" [[gnu::visibility("default"), clang::disable_sanitizer_instrumentation]] int mprotect(
    void* address, size_t size, int protection) noexcept {
  if (protection != (PROT_READ | PROT_WRITE) ||
      __atomic_fetch_sub(reinterpret_cast<int*>(&calls_before_failure), 1, __ATOMIC_RELAXED) != 0)
    return static_cast<int>(syscall(SYS_mprotect, address, size, protection));
  errno = ENOMEM;
  return -1;
}

namespace keen {
namespace {

using Numbers = std::vector<float>;

// A call that runs out of memory has lost nothing, so it can simply be made again.
template <typename Call>
auto Retried(Call call) {
  try {
    return call();
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), TF_RESOURCE_EXHAUSTED) << error.what();
    return call();
  }
}

Numbers Train() {
  const Tensor x = Retried([] { return Tensor({2, 3}, Numbers{1, 2, 3, 4, 5, 6}); });
  Variable w = Retried([] { return Variable(Full({3, 2}, 0.25)); });
  Numbers seen;
  for (int step = 0; step < 2; ++step) {
    const auto [loss, change] = Retried([&] {
      Tape tape({w});
      const Tensor error = Sum(Square(Tanh(MatMul(x, w)) - 0.5));
      return std::pair(error, 0.1 * tape.Gradient(error, w));
    });
    Retried([&] { w -= change; });
    seen.push_back(Retried([&] { return loss.item(); }));
  }
  seen.push_back(Retried([&] { return Sum(w).item(); }));
  return seen;
}

Numbers UseHostOps() {
  const Tensor x = Retried([] { return Tensor({2, 2}, Numbers{4, 1, 1, 3}); });
  const Tensor inverse = Retried([&] { return Op("MatrixInverse", {x + x}).Result(); });
  const Tensor text = Retried([&] {
    return Op("Transpose", {Op("AsString", {inverse}).Result(), Tensor({2}, std::vector{1, 0})})
        .Result();
  });
  const Tensor best = Retried([&] {
    return Op("TopKV2", {Op("StringToNumber", {text}).Result(), Tensor(1)}).Results(2)[0];
  });
  return Retried([&] { return best.values(); });
}

Numbers UseShards() {
  const Mesh mesh({{"data", 2}});
  const Tensor x =
      Retried([&] { return mesh.Shard(Tensor({3, 2}, Numbers{1, 2, 3, 4, 5, 6}), {"data"}); });
  const Tensor gram =
      Retried([&] { return Op("MatMul", {x, Exp(x)}).Bool("transpose_a", true).Result(); });
  return Retried([&] { return gram.values(); });
}

class AllocationFailure : public testing::TestWithParam<std::string> {
 protected:
  void FailEachAllocationOf(Numbers (*program)()) const {
    const Numbers expected = program();
    int failures = 0;
    for (bool has_failed = true; has_failed; ++failures) {
      TFE_ContextClearCaches(context);
      const test::Counters counters;
      calls_before_failure = failures;
      const Numbers actual = program();
      has_failed = calls_before_failure.exchange(-1) < 0;
      ASSERT_THAT(actual, testing::Pointwise(testing::FloatEq(), expected))
          << "allocation " << failures;
      TFE_ContextClearCaches(context);
      ASSERT_LE(counters.live_bytes(), 0) << "allocation " << failures;
    }
    EXPECT_GT(failures, 5);
  }

  const test::ScopedOption tier{"KEEN_JIT", GetParam().c_str()};
  const test::ScopedOption guards{"KEEN_GUARD_PAGES", "1"};
  const test::Context context{2};
  const ContextScope scope{context};
};
INSTANTIATE_TEST_SUITE_P(, AllocationFailure, testing::Values("never", "always"),
                         [](const auto& test) { return test.param; });

TEST_P(AllocationFailure, InTraining) { FailEachAllocationOf(Train); }
TEST_P(AllocationFailure, InHostOps) { FailEachAllocationOf(UseHostOps); }
TEST_P(AllocationFailure, OnAMesh) { FailEachAllocationOf(UseShards); }

}  // namespace
}  // namespace keen
