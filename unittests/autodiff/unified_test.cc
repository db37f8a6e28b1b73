// Misuse of the unified API. Its ordinary use is in test/api_checks.
#include "unittests/autodiff/testing.h"

namespace keen {
namespace {

template <typename T>
using Owner = std::unique_ptr<T, void (*)(T*)>;

class Unified : public testing::Test {
 protected:
  static TF_ExecutionContext* NewEager() {
    const Owner<TFE_ContextOptions> options(TFE_NewContextOptions(), TFE_DeleteContextOptions);
    return Checked(TF_NewEagerExecutionContext, options.get());
  }

  // Runs or traces one op, and gives its first output.
  static Tensor Run(TF_ExecutionContext* context, const char* type, const char* name,
                    const std::vector<TF_AbstractTensor*>& inputs, int capacity = 1) {
    const Owner<TF_AbstractOp> op(TF_NewAbstractOp(context), TF_DeleteAbstractOp);
    const Owner<TF_OutputList> outputs(TF_NewOutputList(), TF_DeleteOutputList);
    if (type != nullptr) Checked(TF_AbstractOpSetOpType, op.get(), type);
    if (name != nullptr) Checked(TF_AbstractOpSetOpName, op.get(), name);
    if (capacity >= 0) Checked(TF_OutputListSetNumOutputs, outputs.get(), capacity);
    Checked(TF_ExecuteOperation, op.get(), std::ssize(inputs), inputs.data(), outputs.get());
    EXPECT_EQ(TF_OutputListGet(outputs.get(), 1), nullptr);
    return Tensor::Adopt(KEEN_AbstractTensorGetHandle(TF_OutputListGet(outputs.get(), 0)));
  }

  const Owner<TF_ExecutionContext> eager{NewEager(), TF_DeleteExecutionContext};
  const Owner<TF_ExecutionContext> trace{Checked(TF_CreateFunction, "F"),
                                         TF_DeleteExecutionContext};
  const Owner<TF_AbstractTensor> value{
      Checked(TF_CreateAbstractTensorFromEagerTensor, Tensor(2.0F).release()),
      TF_DeleteAbstractTensor};
  const Owner<TF_AbstractTensor> traced{
      Checked(TF_AddFunctionParameter, trace.get(), TF_FLOAT, TF_Shape{-1, nullptr}),
      TF_DeleteAbstractTensor};
};

TEST_F(Unified, ListsAreGivenFlat) {
  EXPECT_EQ(Run(eager.get(), "AddN", nullptr, {value.get(), value.get(), value.get()}).item(), 6);
  EXPECT_EQ(Run(trace.get(), "AddN", "sum", {traced.get(), traced.get()}, -1).dtype(), TF_FLOAT);
}

TEST_F(Unified, TracedOpNeedsATypeAndThenAName) {
  const auto out_of_order = Fails(TF_FAILED_PRECONDITION);
  EXPECT_THAT([&] { Run(trace.get(), "Neg", nullptr, {traced.get()}); }, out_of_order);
  EXPECT_THAT([&] { Run(trace.get(), nullptr, "n", {traced.get()}); }, out_of_order);
  EXPECT_THAT([&] { Run(trace.get(), nullptr, nullptr, {traced.get()}); }, out_of_order);
  for (int i = 0; i < 2; ++i) EXPECT_EQ(Run(trace.get(), "Neg", "same", {traced.get()}).rank(), -1);
}

TEST_F(Unified, KindsDoNotMix) {
  EXPECT_THAT([&] { Run(eager.get(), "Neg", nullptr, {traced.get()}); },
              Fails(TF_INVALID_ARGUMENT, "is traced"));
  EXPECT_THAT([&] { Run(trace.get(), "Neg", "n", {value.get()}); },
              Fails(TF_INVALID_ARGUMENT, "is eager"));
}

TEST_F(Unified, EagerOpNeedsAnOutputCount) {
  for (int capacity : {-1, 0}) {
    EXPECT_THAT([&] { Run(eager.get(), "Neg", nullptr, {value.get()}, capacity); },
                Fails(TF_INVALID_ARGUMENT));
  }
}

TEST_F(Unified, RefusesNullAndNonsense) {
  const auto invalid = Fails(TF_INVALID_ARGUMENT);
  const auto add = [&](TF_DataType dtype, TF_Shape shape) {
    return [=, this] { Checked(TF_AddFunctionParameter, trace.get(), dtype, shape); };
  };
  EXPECT_THAT(add(TF_FLOAT, {2, nullptr}), invalid);
  EXPECT_THAT(add(static_cast<TF_DataType>(0), {0, nullptr}), invalid);
  EXPECT_THAT([] { Checked(TF_NewEagerExecutionContext, nullptr); }, invalid);
  EXPECT_THAT([] { Checked(TF_CreateFunction, nullptr); }, invalid);
  EXPECT_THAT([] { Checked(TF_SetTracingImplementation, nullptr); }, invalid);
  EXPECT_THAT([] { Checked(TF_CreateAbstractTensorFromEagerTensor, nullptr); }, invalid);
  EXPECT_THAT([] { Checked(TF_AbstractTensorGetEagerTensor, nullptr); }, invalid);
  EXPECT_THAT([] { Checked(TF_FinalizeFunction, nullptr, nullptr); }, invalid);
  EXPECT_THAT([] { Checked(KEEN_AbstractFunctionGetIR, nullptr); }, invalid);
  EXPECT_THAT([&] { Checked(TF_FinalizeFunction, eager.get(), nullptr); }, invalid);
  EXPECT_THAT([&] { Checked(TF_ExecutionContextRegisterFunction, eager.get(), nullptr); }, invalid);
  EXPECT_THAT([&] { Run(nullptr, "Neg", nullptr, {value.get()}); }, invalid);
  EXPECT_THAT([&] { Run(eager.get(), "Neg", nullptr, {nullptr}); }, invalid);
  EXPECT_THAT([&] { Run(eager.get(), "Nag", nullptr, {}); }, Fails(TF_NOT_FOUND, "Nag"));
  TF_DeleteAbstractOp(nullptr);
  TF_DeleteAbstractTensor(nullptr);
  TF_DeleteAbstractFunction(nullptr);
  TF_DeleteOutputList(nullptr);
  TF_DeleteExecutionContext(nullptr);
}

}  // namespace
}  // namespace keen
