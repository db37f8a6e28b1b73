// Adding, finding and removing functions.
#include "lib/formats/protos/run_metadata.pb.h"
#include "unittests/graph/functions/support.h"

namespace keen::test {
namespace {

using Library = FunctionTest;
KEEN_TEST_IN_EVERY_MODE(Library);

TEST_P(Library, RefusesBadBytesAndTheNameOfAnOp) {
  EXPECT_THAT(TryAdd("\xff\xff"), IsInvalid());
  EXPECT_THAT(TryAdd(Unary("Neg", "Abs").bytes()), Fails(TF_INVALID_ARGUMENT, "Neg"));
  EXPECT_FALSE(TFE_ContextHasFunction(context, "Neg"));
}

TEST_P(Library, CountsRegistrations) {
  Add({Unary("F", "Neg"), Unary("F", "Neg")});
  EXPECT_THAT(TryAdd(Unary("F", "Square").bytes()), IsInvalid());
  EXPECT_FALSE(TFE_ContextHasFunction(Context(), "F"));
  Remove("F");
  EXPECT_TRUE(TFE_ContextHasFunction(context, "F"));
  Remove("F");
  EXPECT_FALSE(TFE_ContextHasFunction(context, "F"));
  const Status status;
  TFE_ContextRemoveFunction(context, "F", status);
  EXPECT_THAT(status, IsInvalid());
  TFE_ContextGetFunctionDef(context, "F", Buffer(), status);
  EXPECT_THAT(status, HasCode(TF_NOT_FOUND));
}

TEST_P(Library, GivesTheDefinitionBack) {
  Add(Unary("F", "Neg"));
  const Buffer buffer;
  TFE_ContextGetFunctionDef(context, "F", buffer, ExpectOk());
  EXPECT_EQ(buffer.bytes(), Unary("F", "Neg").bytes());

  const Context other;
  const Owned<TF_Function, TF_DeleteFunction> function(
      TFE_ContextGetFunction(context, "F", ExpectOk()));
  TFE_ContextAddFunction(other, function, ExpectOk());
  EXPECT_THAT(other.Run("F", {Scalar(2.0F)}).values(), ElementsAre(-2));
}

TEST_P(Library, ACalleeMayComeLaterAndBeReplaced) {
  Add(Caller("Outer", "Inner"));
  EXPECT_THAT(Outcome("Outer", {Scalar(3.0F)}), Fails(TF_NOT_FOUND, "Inner"));
  Add(Unary("Inner", "Neg"));
  EXPECT_THAT(context.Run("Outer", {Scalar(3.0F)}).values(), ElementsAre(-3));
  Remove("Inner");
  EXPECT_THAT(Outcome("Outer", {Scalar(3.0F)}), HasCode(TF_NOT_FOUND));
  Add(Unary("Inner", "Square"));
  EXPECT_THAT(context.Run("Outer", {Scalar(3.0F)}).values(), ElementsAre(9));
}

TEST_P(Library, PendingCallsKeepTheOldBody) {
  Add(CountingLoop());
  Add({Caller("Outer", "Inner"), Unary("Inner", "Neg")});
  const Handle slow = While("Below", "Step", {Scalar(0), Scalar(3000), Scalar(0.0F)}).RunAll(3)[2];
  const Handle before = context.Run("Outer", {slow});
  Remove("Inner");
  Add(Unary("Inner", "Square"));
  const Handle after = context.Run("Outer", {slow});
  Remove("Outer");
  EXPECT_THAT(before.values(), ElementsAre(-3000));
  EXPECT_THAT(after.values(), ElementsAre(9e6));
}

TEST_P(Library, RunMetadataHasTheFunctionsCalledWhileItWasOn) {
  Add({Unary("Seen", "Neg"), Unary("Unseen", "Square")});
  context.Run("Unseen", {Scalar(1.0F)}).Resolve();
  TFE_ContextEnableRunMetadata(context);
  for (int i = 0; i < 2; ++i) context.Run("Seen", {Scalar(1.0F)});
  const Buffer names;
  TFE_GetExecutedOpNames(context, names, ExpectOk());
  EXPECT_EQ(names.bytes(), "Neg");
  const auto exported = [&] {
    const Buffer buffer;
    TFE_ContextExportRunMetadata(context, buffer, ExpectOk());
    proto::RunMetadata metadata;
    EXPECT_TRUE(metadata.ParseFromString(buffer.bytes()));
    Names functions;
    for (const auto& graphs : metadata.function_graphs())
      functions.push_back(graphs.pre_optimization_graph().library().function(0).signature().name());
    return functions;
  };
  EXPECT_THAT(exported(), ElementsAre("Seen"));
  TFE_ContextDisableRunMetadata(context);
  context.Run("Seen", {Scalar(1.0F)});
  EXPECT_THAT(exported(), IsEmpty());
}

TEST_P(Library, NullArgumentsAreRefused) {
  Add(Unary("F", "Neg"));
  const Buffer buffer;
  const std::vector<std::function<void(TF_Status*)>> calls = {
      [&](auto* s) { TFE_ContextAddFunctionDef(nullptr, "", 0, s); },
      [&](auto* s) { TFE_ContextAddFunctionDef(context, nullptr, 4, s); },
      [&](auto* s) { TFE_ContextAddFunction(context, nullptr, s); },
      [&](auto* s) { TFE_ContextGetFunction(context, nullptr, s); },
      [&](auto* s) { TFE_ContextRemoveFunction(nullptr, "F", s); },
      [&](auto* s) { TFE_ContextRemoveFunction(context, nullptr, s); },
      [&](auto* s) { TFE_ContextGetFunctionDef(nullptr, "F", buffer, s); },
      [&](auto* s) { TFE_ContextGetFunctionDef(context, nullptr, buffer, s); },
      [&](auto* s) { TFE_ContextGetFunctionDef(context, "F", nullptr, s); },
      [&](auto* s) { TFE_ContextGetGraphDebugInfo(context, "F", nullptr, s); },
      [&](auto* s) { TFE_ContextExportRunMetadata(nullptr, buffer, s); },
      [&](auto* s) { TFE_ContextExportRunMetadata(context, nullptr, s); },
  };
  for (const auto& call : calls) {
    const Status status;
    call(status);
    EXPECT_THAT(status, IsInvalid());
    call(nullptr);
  }
  EXPECT_FALSE(TFE_ContextHasFunction(nullptr, "F"));
  EXPECT_FALSE(TFE_ContextHasFunction(context, nullptr));
  TFE_ContextEnableGraphCollection(nullptr);
}

}  // namespace
}  // namespace keen::test
