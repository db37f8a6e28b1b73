#include "test/api_checks/support.h"

namespace keen::test {
namespace {

TEST(Thread, EightThreadsShareAContextAndAHandle) {
  Context context;
  Handle one = Op(context, "Neg", {Scalar(-1.0F)}).Run();
  InThreads(8, [&](int i) {
    ScopedExecutor executor(context, Executor(TFE_NewExecutor(i % 2 ? kAsync : kSync, true, 0)));
    Handle x = Scalar<float>(i);
    for (int k = 0; k < 200; ++k) x = Op(context, "AddV2", {x, one}).Run();
    EXPECT_THAT(x.values(), ElementsAre(200.0F + i));
  });
}

TEST(Thread, VariableUpdatesAreAtomic) {
  Context context;
  Variable v = Assigned(Variable(context), Vector({0, 0}));
  InThreads(8, [&](int) {
    for (int k = 0; k < 200; ++k) v.Add(Vector({1, 2}));
  });
  EXPECT_THAT(v.Read().values(), ElementsAre(1600, 3200));
}

}  // namespace
}  // namespace keen::test
