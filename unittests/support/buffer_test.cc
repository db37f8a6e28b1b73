#include "lib/support/buffer.h"

#include <cstring>

#include "gmock/gmock.h"
#include "lib/support/host_tensor.h"
#include "lib/support/memory_pool.h"
#include "lib/support/statistics.h"
#include "lib/support/system_limits.h"
#include "tensorflow/c/tf_tstring.h"

namespace keen {
namespace {

TEST(Buffer, IsAlignedAndCountedAtEverySize) {
  const int64_t before = ReadCounter(KEEN_COUNTER_LIVE_BYTES);
  for (size_t size : {0, 1, 32767, 32768, 32769, 2 << 20, (2 << 20) + 1}) {
    const Ref<Buffer> buffer = *Buffer::Allocate(size);
    std::memset(buffer->data(), 1, size);
    EXPECT_EQ(reinterpret_cast<uintptr_t>(buffer->data()) % Buffer::kAlignment, 0);
    EXPECT_EQ(ReadCounter(KEEN_COUNTER_LIVE_BYTES), before + size);
  }
  EXPECT_EQ(ReadCounter(KEEN_COUNTER_LIVE_BYTES), before);
}

TEST(Buffer, RefusesMoreThanTheMachineHas) {
  for (size_t size : {MachineMemoryBytes() + 1, size_t{1} << 63, SIZE_MAX})
    EXPECT_TRUE(absl::IsResourceExhausted(Buffer::Allocate(size).status())) << size;
}

TEST(Buffer, BorrowedMemoryIsWritableAndGoesWithTheLastReference) {
  int releases = 0;
  const auto release = [](void* count, size_t, void*) { ++*static_cast<int*>(count); };
  Ref<Buffer> first = Buffer::Borrow(&releases, sizeof releases, release, nullptr);
  Ref<Buffer> second = first;
  EXPECT_TRUE(first->client_can_write());
  first = nullptr;
  EXPECT_TRUE(second->HasOneReference());
  EXPECT_EQ(releases, 0);
  second = nullptr;
  EXPECT_EQ(releases, 1);
}

TEST(HostTensor, CloneOwnsItsStrings) {
  const std::string expected(100, 'a');
  std::string text = expected;
  const HostTensor view = *HostTensor::Allocate({DType::kString, {}});
  TF_TString_AssignView(view.data<TF_TString>(), text.data(), text.size());
  const HostTensor copy = *view.Clone();
  text[0] = 'b';
  EXPECT_EQ(std::string(TF_TString_GetDataPointer(copy.data<TF_TString>()), 100), expected);
}

TEST(MemoryPool, ReusesAFreedBlockForANearbySize) {
  // Leaves a mark in the block, and returns the one that it had.
  const auto swap_mark = [](size_t bytes, char mark) {
    auto* block = static_cast<char*>(AllocateBlock(bytes));
    std::swap(block[0], mark);
    FreeBlock(block, bytes);
    return mark;
  };
  TrimMemoryPool();
  swap_mark(1000000, 7);
  EXPECT_EQ(swap_mark(1000001, 8), 7);
  EXPECT_EQ(swap_mark(600000, 9), 8);
  EXPECT_EQ(swap_mark(400000, 1), 0);
  TrimMemoryPool();
  EXPECT_EQ(swap_mark(1000000, 1), 0);
}

TEST(MemoryPoolDeathTest, GuardedBlockTrapsTheFirstByteBeyondIt) {
  void* block = AllocateGuardedBlock(100);
  volatile char* bytes = static_cast<char*>(block);
  bytes[0] = 1;
  bytes[99] = 1;
  EXPECT_DEATH(bytes[100] = 1, "");
  FreeGuardedBlock(block, 100);
}

}  // namespace
}  // namespace keen
