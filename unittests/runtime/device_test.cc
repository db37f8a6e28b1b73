#include "lib/runtime/device/device.h"

#include "gmock/gmock.h"

namespace keen {
namespace {

TEST(DeviceSpec, HasOneSpellingThatMeansTheSame) {
  for (const auto& [text, canonical] : {std::pair{"/", ""},
                                        {"/gpu:07", "/device:GPU:7"},
                                        {"/device:CPU", "/device:CPU:*"},
                                        {"/device:*:1", "/device:*:1"},
                                        {"/task:1/job:w_2/replica:*", "/job:w_2/task:1"}}) {
    EXPECT_EQ(DeviceSpec::Parse(text)->ToString(), canonical);
    EXPECT_EQ(DeviceSpec::Parse(canonical)->ToString(), canonical);
  }
}

TEST(DeviceSpec, MatchesOnTheGivenPartsAlone) {
  const DeviceSpec& cpu = Device::Named({"localhost", 0, 0, "CPU", 1}).spec;
  for (const char* text : {"", "/job:localhost", "/replica:0/cpu:1"})
    EXPECT_TRUE(DeviceSpec::Parse(text)->Matches(cpu)) << text;
  for (const char* text : {"/job:worker", "/replica:1", "/task:1", "/gpu:1", "/cpu:0"})
    EXPECT_FALSE(DeviceSpec::Parse(text)->Matches(cpu)) << text;
}

}  // namespace
}  // namespace keen
