#include "test/api_checks/unified.h"

#include "test/api_checks/support.h"

namespace keen::test {
namespace {

TEST(Unified, EagerContextExecutes) {
  Unified u;
  TF_AbstractTensor* x = u.Wrap(Scalar(3.0F));
  TF_AbstractTensor* y = u.Apply(u.eager, "Mul", nullptr, {x, x})[0];
  EXPECT_THAT(u.Values(y), ElementsAre(9));
}

TEST(Unified, TracedFunctionRunsEagerly) {
  Unified u;
  TF_ExecutionContext* trace = StartTrace("Traced");
  TF_AbstractTensor *a = u.Parameter(trace), *b = u.Parameter(trace);
  TF_AbstractTensor* d = u.Apply(trace, "Sub", "d", {a, b})[0];
  u.Finish(trace, {d, u.Apply(trace, "Mul", "m", {d, b})[0]});
  auto out = u.Apply(u.eager, "Traced", nullptr, {u.Wrap(Scalar(7.0F)), u.Wrap(Scalar(2.0F))}, 2);
  EXPECT_THAT(u.Values(out[0]), ElementsAre(5));
  EXPECT_THAT(u.Values(out[1]), ElementsAre(10));
}

TEST(Unified, MisuseIsReported) {
  Unified u;
  Status status;
  TF_SetTracingImplementation("pencil", status);
  EXPECT_THAT(status, IsInvalid());
  EXPECT_FALSE(TF_AddFunctionParameter(u.eager, TF_FLOAT, {-1, nullptr}, status));
  EXPECT_THAT(status, IsInvalid());
  TF_ExecutionContext* trace = StartTrace("Traced");
  EXPECT_FALSE(TF_AbstractTensorGetEagerTensor(u.Parameter(trace), status));
  EXPECT_THAT(status, IsInvalid());
  EXPECT_FALSE(TF_ExecutionContextGetTFEContext(trace, status));
  EXPECT_THAT(status, IsInvalid());
  TF_AbstractOp* op = TF_NewAbstractOp(trace);
  TF_AbstractOpSetOpType(op, "Neg", status);
  TF_AbstractOpSetOpName(op, "first", status);
  EXPECT_THAT(status, IsOk());
  TF_AbstractOpSetOpName(op, "second", status);
  EXPECT_THAT(status, HasCode(TF_FAILED_PRECONDITION));
  TF_AbstractOpSetOpType(op, "Neg", status);
  EXPECT_THAT(status, HasCode(TF_FAILED_PRECONDITION));
  TF_DeleteAbstractOp(op);
  TF_DeleteExecutionContext(trace);
}

}  // namespace
}  // namespace keen::test
