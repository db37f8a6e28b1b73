#include <mutex>

#include "gmock/gmock.h"
#include "lib/distributed/parallel_device/parallel_device.h"
#include "lib/runtime/context/context.h"
#include "lib/runtime/eager/dispatch.h"

namespace keen {
namespace {

TEST(StepId, IsOneForAllReplicasOfACall) {
  std::mutex mutex;
  std::vector<int64_t> seen;
  static auto& ops = *new OpRegistry;
  ops.Define("Note").RunOnHost([&](HostCall& call) {
    const std::scoped_lock lock(mutex);
    seen.push_back(call.site.step_id);
    return absl::OkStatus();
  });
  ops.Define("Function").MayBlock().Compose([](CompositeCall& call) {
    return CallByName(call.site, "Note", {}).status();
  });

  const Ref<Context> context = *Context::Create(ops, {});
  const Device& inner = Device::Named({"localhost", 0, 0, "CUSTOM", 0});
  const Device& outer = Device::Named({"localhost", 0, 0, "CUSTOM", 1});
  for (const auto& [name, first] : {std::pair{&inner, &Device::Host()}, {&outer, &inner}}) {
    const auto device =
        std::make_shared<ParallelDevice>(*name, std::vector{first, &Device::Host()});
    ASSERT_TRUE(context->AddCustomDevice(device).ok());
  }
  for (const char* op : {"Function", "Function", "Note"})
    ASSERT_TRUE(CallByName({context.get(), &outer.spec}, op, {}).ok());
  context->Close();

  ASSERT_EQ(seen.size(), 9);
  const int64_t first = seen[0];
  const int64_t second = seen[3];
  EXPECT_THAT(seen, testing::ElementsAre(first, first, first, second, second, second, 0, 0, 0));
  EXPECT_NE(first, 0);
  EXPECT_GT(second, first);
}

}  // namespace
}  // namespace keen
