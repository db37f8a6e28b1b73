#include "unittests/graph/functions/session_fixture.h"

namespace keen::test {
namespace {

INSTANTIATE_TEST_SUITE_P(, Sessions, testing::Values("never", "always"),
                         [](const auto& test) { return test.param; });

TEST_P(Sessions, FeedAnyEdgeAndRunOnlyWhatIsNeeded) {
  EXPECT_THAT(Run({{"x", Float(3)}}, {"scaled", "x"}), ElementsAre(6, 3));
  EXPECT_THAT(Run({{"x", Float(3)}, {"scale", Float(5)}}, {"scaled"}, {"x"}), ElementsAre(15));
  EXPECT_THAT(Run({{"scaled", Float(1)}, {"y", Float(4)}}, {"sum"}), ElementsAre(5));
  const Result unfed = Try({{"x", Float(3)}}, {"scaled", "sum"});
  EXPECT_THAT(unfed.status, Fails(TF_INVALID_ARGUMENT, "\"y\""));
  EXPECT_THAT(unfed.values, Each(testing::Eq(nullptr)));
}

TEST_P(Sessions, KeepVariablesBetweenRuns) {
  EXPECT_THAT(Try({}, {"read"}).status, HasCode(TF_FAILED_PRECONDITION));
  Run({}, {}, {"init"});
  EXPECT_THAT(Run({{"x", Float(1)}}, {"bumped", "read"}), ElementsAre(3, 2));
  EXPECT_THAT(Run({}, {"read"}), ElementsAre(3));
}

TEST_P(Sessions, GiveResultsThatTheClientMayOverwrite) {
  const Tensor x = Float(1);
  Run({}, {}, {"init"});
  Run({{"x", x}}, {}, {"bump"});
  for (int i = 0; i < 2; ++i) {
    const Result result = Try({{"x", x}}, {"two", "read", "x", "scaled", "scaled"});
    std::vector<float> seen;
    seen.reserve(result.values.size());
    for (const Tensor& value : result.values) seen.push_back(std::exchange(*value.data(), 99));
    EXPECT_THAT(seen, ElementsAre(2, 3, 1, 2, 2));
  }
}

TEST_P(Sessions, ComputeAllFetchesInOneFlush) {
  const Tensor large = Tensor::Of(std::vector<float>(kLarge, 3), {kLarge});
  const Counters counters;
  EXPECT_THAT(Run({{"x", large}, {"y", large}}, {"scaled", "sum"}), ElementsAre(6, 9));
  EXPECT_EQ(counters.flushes(), 1);
}

TEST_P(Sessions, FollowTheGraph) {
  EXPECT_THAT(Run({{"x", Float(3)}}, {"scaled"}), ElementsAre(6));
  Import(Def("").Const("seven", TF_FLOAT, {7}).Node("call", "F", {"seven"}, {}),
         {Unary("F", "Neg")});
  EXPECT_THAT(Run({}, {"call"}), ElementsAre(-7));
  TF_UpdateEdge(graph, {Find("call"), 0}, {Find("scaled"), 1}, ExpectOk());
  EXPECT_THAT(Run({{"x", Float(3)}}, {"scaled"}), ElementsAre(-21));

  TF_ExtendSession(session, ExpectOk());
  Import(Def("").Const("late", TF_FLOAT, {8}));
  EXPECT_THAT(Try({}, {"late"}).status, HasCode(TF_NOT_FOUND));
  TF_ExtendSession(session, ExpectOk());
  EXPECT_THAT(Run({}, {"late"}), ElementsAre(8));
}

TEST_P(Sessions, ListEveryUnknownOpThatARunNeeds) {
  Import(Def("")
             .Node("a", "Alien", {})
             .Node("b", "Bogus", {"a"})
             .Node("idle", "Idle", {})
             .Node("c", "F", {"b"}, {})
             .Node("d", "Neg", {"b"}),
         {Unary("F", "Cryptic")});
  const Status status = Try({}, {"c"}).status;
  EXPECT_THAT(status, Fails(TF_NOT_FOUND, "Alien, Bogus, Cryptic"));
  EXPECT_THAT(status.message(), testing::Not(HasSubstr("Idle")));
  EXPECT_THAT(Run({{"b", Float(2)}}, {"d"}), ElementsAre(-2));
}

TEST_P(Sessions, RunOnManyThreads) {
  Run({}, {}, {"init"});
  InThreads(8, [&](int thread) {
    Import(Def("").Const("c" + std::to_string(thread), TF_FLOAT, {1}));
    for (int i = 0; i < 50; ++i) {
      EXPECT_THAT(Run({{"x", Float(1)}, {"y", Float(thread)}}, {"sum"}, {"bump"}),
                  ElementsAre(2 + thread));
    }
  });
  EXPECT_THAT(Run({}, {"read"}), ElementsAre(402));
}

TEST_P(Sessions, ClosingCancelsRuns) {
  ImportEndlessLoop();
  const Counters counters;
  const std::jthread closer([&] {
    while (counters[KEEN_COUNTER_OPS] < 1000) std::this_thread::yield();
    TF_CloseSession(session, ExpectOk());
  });
  EXPECT_THAT(Try({}, {"loop"}).status, HasCode(TF_CANCELLED));
  EXPECT_THAT(Try({}, {"two"}).status, HasCode(TF_CANCELLED));
}

TEST_P(Sessions, ATimeoutEndsOnlyItsRun) {
  ImportEndlessLoop();
  run_options = Buffer(TF_NewBufferFromString("\x10\x01", 2));
  EXPECT_THAT(Try({}, {"loop"}).status, HasCode(TF_DEADLINE_EXCEEDED));
  run_options = Buffer(TF_NewBufferFromString("\x10\xff\xff\xff\x7f", 5));
  EXPECT_THAT(Run({}, {"two"}), ElementsAre(2));
}

TEST_P(Sessions, APartialRunRunsEachNodeOnce) {
  Run({}, {}, {"init"});
  StartPartialRun({{"x", {}}, {"y", {}}}, {"scaled", "sum", "bumped"}, {"bump"});
  EXPECT_THAT(Run({{"x", Float(3)}}, {"scaled"}, {"bump"}), ElementsAre(6));
  EXPECT_THAT(Run({{"y", Float(1)}}, {"sum", "bumped"}), ElementsAre(7, 5));
  EXPECT_THAT(Try({}, {"sum"}).status, Fails(TF_INVALID_ARGUMENT, "ended"));

  StartPartialRun({{"x", {}}}, {"scaled"}, {"bump"});
  EXPECT_THAT(Run({{"x", Float(1)}}, {"scaled"}), ElementsAre(2));
  partial.reset();
  EXPECT_THAT(Run({}, {"read"}), ElementsAre(6));
}

TEST_P(Sessions, APartialRunKeepsToWhatWasDeclared) {
  for (const auto& [feeds, fetch] : std::vector<std::pair<Feeds, std::string>>{
           {{}, "scaled"}, {{{"y", Float(1)}}, "scaled"}, {{{"x", Float(1)}}, "two"}}) {
    StartPartialRun({{"x", {}}}, {"scaled"});
    EXPECT_THAT(Try(feeds, {fetch}).status, IsInvalid());
  }
}

TEST_P(Sessions, RefuseBadArguments) {
  EXPECT_THAT(Try({}, {}).status, IsInvalid());
  EXPECT_THAT(Try({}, {"absent"}).status, IsInvalid());
  EXPECT_THAT(Try({}, {"init"}).status, IsInvalid());
  EXPECT_THAT(Try({}, {}, {"absent"}).status, IsInvalid());
  EXPECT_THAT(Try({{"x", {}}}, {"x"}).status, IsInvalid());
  EXPECT_THAT(Try({{"x", Float(1)}, {"x", Float(1)}}, {"x"}).status, IsInvalid());
  EXPECT_THAT(Try({{"x", Tensor::Of<int>({1}, {})}}, {"x"}).status, IsInvalid());
  const std::vector<std::function<void(TF_Status*)>> calls = {
      [&](auto* s) { TF_NewSession(nullptr, options, s); },
      [&](auto* s) { TF_NewSession(graph, nullptr, s); },
      [&](auto* s) { TF_SetConfig(options, "\xff", 1, s); },
      [&](auto* s) { TF_SetConfig(nullptr, "", 0, s); },
      [&](auto* s) { TF_CloseSession(nullptr, s); },
      [&](auto* s) { TF_ExtendSession(nullptr, s); },
      [&](auto* s) { TF_SessionListDevices(nullptr, s); },
      [&](auto* s) { TF_SessionRun(nullptr, {}, {}, {}, 0, {}, {}, 0, {}, 0, {}, s); },
      [&](auto* s) { TF_SessionRun(session, {}, {}, {}, -1, {}, {}, 0, {}, 0, {}, s); },
      [&](auto* s) { TF_SessionRun(session, {}, {}, {}, 0, {}, {}, 1, {}, 0, {}, s); },
      [&](auto* s) { TF_SessionPRunSetup(session, {}, 0, {}, 0, {}, 0, nullptr, s); },
      [&](auto* s) { TF_SessionPRun(session, nullptr, {}, {}, 0, {}, {}, 0, {}, 0, s); },
  };
  for (const auto& call : calls) {
    const Status status;
    call(status);
    EXPECT_THAT(status, IsInvalid());
  }
  TF_DeleteSession(nullptr, ExpectOk());
}

TEST_P(Sessions, TakeTheirOptions) {
  const Owned<TF_DeviceList, TF_DeleteDeviceList> devices(
      TF_SessionListDevices(session, ExpectOk()));
  EXPECT_EQ(TF_DeviceListCount(devices), 2);
  TF_SetTarget(options, "elsewhere");
  const Status status;
  EXPECT_EQ(TF_NewSession(graph, options, status), nullptr);
  EXPECT_THAT(status, Fails(TF_NOT_FOUND, "elsewhere"));
}

}  // namespace
}  // namespace keen::test
