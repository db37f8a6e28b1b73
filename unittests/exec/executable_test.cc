// Runs kernels that are written by hand against the kernel ABI.
#include "lib/exec/executable.h"

#include <bit>
#include <deque>

#include "gmock/gmock.h"
#include "lib/support/host_tensor.h"

namespace keen {
namespace {

using testing::ElementsAre;

constexpr int64_t kSize = 4;

// Task i multiplies element i by the kernel's one parameter.
void Scale(void* const* table, int64_t begin, int64_t end, void* /*scratch*/) {
  EXPECT_EQ(table[KEEN_KERNEL_PACKED_OPERAND_WORD(2)], nullptr);
  const auto factor = std::bit_cast<int64_t>(table[KEEN_KERNEL_FIRST_PARAMETER_WORD(2)]);
  for (int64_t i = begin; i < end; ++i)
    static_cast<int64_t*>(table[1])[i] = factor * static_cast<const int64_t*>(table[0])[i];
}

class ExecutableTest : public testing::Test {
 protected:
  // Multiplies the input by 2 into a temporary, and that by 5 into the result.
  ExecutableTest() {
    const auto add_launch = [&](int from, int to, int64_t factor) {
      const KernelCall& call = calls_.emplace_back(
          KernelCall{.function = Scale, .parameters = {factor}, .tasks = kSize});
      executable_.launches.push_back({std::make_shared<CpuKernel>(&call), {{from, 0}, {to, 0}}});
    };
    add_launch(0, 2, 2);
    add_launch(2, 1, 5);
    executable_.arena_bytes = input_.type.byte_size();
    executable_.results = {{executable_.arena_bytes, /*donor=*/0}};
    executable_.temporaries = {{0, executable_.arena_bytes}};
  }

  HostTensor Run(bool may_overwrite) {
    HostTensor result{input_.type};
    EXPECT_EQ(executable_.Run({input_.buffer.get()}, [&](int) { return may_overwrite; }, 1,
                              {&result.buffer, 1}),
              absl::OkStatus());
    return result;
  }

  static absl::Span<const int64_t> ElementsOf(const HostTensor& tensor) {
    return {tensor.data<int64_t>(), kSize};
  }

  HostTensor input_ = *HostTensor::FromValues<int64_t>({DType::kI64, {kSize}}, {1, 2, 3, 4});
  std::deque<KernelCall> calls_;
  Executable executable_;
};

TEST_F(ExecutableTest, LaunchesKernelsInOrderWithTheirTables) {
  const HostTensor result = Run(/*may_overwrite=*/false);
  EXPECT_THAT(ElementsOf(result), ElementsAre(10, 20, 30, 40));
  EXPECT_THAT(ElementsOf(input_), ElementsAre(1, 2, 3, 4));
}

TEST_F(ExecutableTest, ResultTakesOverAnInputThatIsGivenUp) {
  const HostTensor result = Run(/*may_overwrite=*/true);
  EXPECT_EQ(result.data(), input_.data());
  EXPECT_THAT(ElementsOf(result), ElementsAre(10, 20, 30, 40));
}

TEST_F(ExecutableTest, ValueThatIsAppendedToGetsRoomToGrow) {
  const auto grow = [&](size_t bytes) {
    executable_.results = {{bytes, /*donor=*/0, /*appends=*/true}};
    const void* before = input_.data();
    input_ = Run(/*may_overwrite=*/true);
    EXPECT_EQ(input_.buffer->size(), bytes);
    return input_.data() == before;
  };
  EXPECT_FALSE(grow(40));
  EXPECT_TRUE(grow(48));
  EXPECT_FALSE(grow(56));
}

}  // namespace
}  // namespace keen
