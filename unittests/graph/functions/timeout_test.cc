// ConfigProto.operation_timeout_in_ms ends what would otherwise never end.
#include "lib/formats/protos/config.pb.h"
#include "unittests/graph/functions/session_fixture.h"
#include "unittests/runtime/eager/support.h"

namespace keen::test {
namespace {

std::string ConfigWithTimeout(int64_t milliseconds) {
  proto::ConfigProto config;
  config.set_operation_timeout_in_ms(milliseconds);
  return ConfigWithCpus(2) + config.SerializeAsString();
}

auto TimesOut() { return Fails(TF_DEADLINE_EXCEEDED, "the timeout of 20 ms"); }

class SessionTimeout : public Sessions {
 protected:
  void Reopen(int64_t timeout_ms) {
    const std::string config = ConfigWithTimeout(timeout_ms);
    TF_SetConfig(options, config.data(), config.size(), ExpectOk());
    TF_DeleteSession(session, ExpectOk());
    session = TF_NewSession(graph, options, ExpectOk());
  }
};
INSTANTIATE_TEST_SUITE_P(, SessionTimeout, testing::Values("never"));

TEST_P(SessionTimeout, EndsARunAndAPartialRun) {
  ImportEndlessLoop();
  Reopen(20);
  EXPECT_THAT(Try({}, {"loop"}).status, TimesOut());
  StartPartialRun({}, {"loop"});
  EXPECT_THAT(Try({}, {"loop"}).status, TimesOut());
}

TEST_P(SessionTimeout, GivesWayToThatOfTheRun) {
  ImportEndlessLoop();
  Reopen(INT64_MAX);
  EXPECT_THAT(Run({}, {"two"}), ElementsAre(2));
  run_options = Buffer("\x10\x14");
  EXPECT_THAT(Try({}, {"loop"}).status, TimesOut());
}

// Recording all these takes no time, and running them many seconds.
TEST_P(SessionTimeout, EndsARunOfCostlyOpsBeforeAllHaveRun) {
  constexpr int kMatmuls = 900;
  Def nodes = Def("").Const("shape", TF_INT32, {1024, 1024}, {2}).Const("zero", TF_FLOAT, {0});
  nodes.Node("p0", "Fill", {"shape", "zero"});
  for (int i = 0; i < kMatmuls; ++i)
    nodes.Node("p" + std::to_string(i + 1), "MatMul", {"p" + std::to_string(i), "p0"});
  Import(nodes);
  Reopen(200);
  const ScopedOption compiled("KEEN_JIT", "always");
  const Counters counters;
  EXPECT_THAT(Try({}, {"p" + std::to_string(kMatmuls)}).status, HasCode(TF_DEADLINE_EXCEEDED));
  EXPECT_LT(counters[KEEN_COUNTER_LAUNCHES], kMatmuls);
}

TEST(EagerTimeout, EndsALoopAndACollectiveThatLacksAMember) {
  for (const Mode mode : {kSync, kAsync}) {
    const Context context(ConfigWithTimeout(20), ExpectOk(), mode);
    for (const Def& def : EndlessLoop()) AddFunction(context, def);
    Op loop(context, "While");
    loop.InputList({Scalar(0.0F)}).Function("cond", "Always").Function("body", "Same");
    for (Op op : {loop, Collective().On(context, 0, Scalar(1.0F))}) {
      const Status status = op.Try();
      EXPECT_THAT(status.code() == TF_OK ? WaitForAll(context) : status, TimesOut());
    }
    EXPECT_THAT(context.Run("Neg", {Scalar(1.0F)}).values(), ElementsAre(-1));
  }
}

TEST(EagerTimeout, LeavesACallOpenToCancellation) {
  const Context context(ConfigWithTimeout(600'000), ExpectOk());
  const Canceller canceller;
  const std::jthread cancelling([&] {
    Linger();
    canceller.Cancel();
  });
  EXPECT_THAT(Collective().On(context, 0, Scalar(1.0F)).CancelledBy(canceller).Try(),
              HasCode(TF_CANCELLED));
}

}  // namespace
}  // namespace keen::test
