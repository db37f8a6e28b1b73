#include "unittests/compiler/random_program.h"

#include "unittests/compiler/both_tiers.h"

namespace keen {
namespace {

using RandomProgramTest = EveryBackEndTest;
KEEN_INSTANTIATE_FOR_EVERY_BACK_END(RandomProgramTest);

// For a longer search: --gtest_shuffle --gtest_repeat=N, which gives each round a new seed.
TEST_P(RandomProgramTest, CompiledEqualsInterpreted) {
  constexpr int kPrograms = 120;
  const int round = GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() : 0;
  const int first_seed = (5 * round + static_cast<int>(GetParam())) * kPrograms;
  for (int seed = first_seed; seed < first_seed + kPrograms && !HasFailure(); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed << "; KEEN_DUMP shows the program");
    std::mt19937 random(seed);
    const Program program = RandomProgram(random);
    ExpectTiersAgree(program, SmallIntegerInputs(program, random));
  }
}

}  // namespace
}  // namespace keen
