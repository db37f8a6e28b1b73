#include "lib/compiler/jit/loader.h"

#include <sys/mman.h>
#include <unistd.h>

#include <thread>

#include "gmock/gmock.h"
#include "unittests/common/files.h"

namespace keen::compiler {
namespace {

// That check reads the bytes before a function, and this one starts its page.
[[clang::no_sanitize("function")]] void ExpectLoadsAndRuns() {
  const auto kernel = LoadKernel(test::ReadBytes(REMAINDER_OBJECT));
  ASSERT_TRUE(kernel.ok()) << kernel.status();
  float values[] = {4, 5, 7};
  void* const argument = values;
  (*kernel)->function(&argument, 1, 3, nullptr);
  EXPECT_THAT(values, testing::ElementsAre(4, 2, 1));
}

TEST(Loader, ServesThreadsAtOnce) {
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([] {
      for (int i = 0; i < 25; ++i) ExpectLoadsAndRuns();
    });
  }
}

TEST(Loader, UnmapsCodeWithTheLastReference) {
  std::shared_ptr<const LoadedKernel> kernel = *LoadKernel(test::ReadBytes(REMAINDER_OBJECT));
  auto* page = reinterpret_cast<char*>(kernel->function);
  page -= reinterpret_cast<uintptr_t>(page) % getpagesize();
  unsigned char is_resident = 0;
  EXPECT_EQ(mincore(page, 1, &is_resident), 0);
  kernel.reset();
  EXPECT_EQ(mincore(page, 1, &is_resident), -1);
}

TEST(Loader, RefusesWhatIsNoKernelAndCarriesOn) {
  const std::string object = test::ReadBytes(REMAINDER_OBJECT);
  std::string renamed = object;
  renamed[renamed.find(std::string("kernel") + '\0')] = 'x';
  for (const std::string& bad :
       {std::string(), std::string(1000, 'x'), renamed, object.substr(0, object.size() / 2),
        test::ReadBytes(STRAY_OBJECT)}) {
    EXPECT_TRUE(absl::IsInternal(LoadKernel(bad).status()));
    ExpectLoadsAndRuns();
  }
}

}  // namespace
}  // namespace keen::compiler
