// Null pointers, wild numbers and damaged messages get statuses.
#include <random>

#include "unittests/c_api/graph/support.h"
#include "unittests/c_api/support/null_arguments.h"

namespace keen::test {
namespace {

class BadInput : public testing::Test {
 protected:
  // Calls `use` on each truncation of `bytes`, and on copies with a few bytes changed.
  template <typename User>
  void Fuzz(const std::string& bytes, User use) {
    std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed): repeatable
    int accepted = 0;
    const size_t trials = bytes.size() + 2000;
    for (size_t trial = 0; trial < trials; ++trial) {
      std::string damaged = bytes.substr(0, trial);
      for (size_t i = 0; trial >= bytes.size() && i <= trial % 3; ++i) {
        damaged[random() % bytes.size()] =
            static_cast<char>(random() % (trial % 2 == 0 ? 24 : 256));
      }
      const Status outcome = use(damaged);
      EXPECT_NE(outcome.code(), TF_INTERNAL) << outcome.message();
      accepted += outcome.code() == TF_OK ? 1 : 0;
    }
    EXPECT_GT(accepted, 0);
    EXPECT_LT(accepted, trials);
  }

  const Graph graph;
  const TF_Output x = graph.Input("x", {-1, 6});
  const TF_Output sizes = graph.Constant("s", Tensor::Of<int32_t>({-1, 3}, {2}));
  const TF_Output matrix = graph.Add("Reshape", "m", {x, sizes});
  const TF_Output y = graph.Add("MatMul", "y", {matrix, matrix});
  const Function function = graph.ToFunction("f", {x}, {y}, ExpectOk());
  const Status status;
};

TEST_F(BadInput, DamagedGraphDefs) {
  graph.Add("Tile", "t", {y, graph.Add("Shape", "shape", {x})});
  graph.Add("Prod", "p", {sizes, graph.Constant("axis", Tensor::Of<int32_t>({0}, {}))});
  Fuzz(graph.bytes(), [](const std::string& bytes) {
    const Graph target;
    Status outcome = target.Import(bytes);
    if (outcome.code() != TF_OK) EXPECT_THAT(target.names(), IsEmpty());
    if (outcome.code() == TF_OK) EXPECT_THAT(Graph().Import(target.bytes()), IsOk());
    target.ToFunction("f", {}, {}, Status());
    return outcome;
  });
}

TEST_F(BadInput, DamagedFunctionDefs) {
  Fuzz(function.bytes(), [](const std::string& bytes) {
    Status outcome;
    const Function read(TF_FunctionImportFunctionDef(bytes.data(), bytes.size(), outcome));
    if (outcome.code() != TF_OK) return outcome;
    const Graph target;
    free(TF_FunctionDebugString(read, nullptr));
    TF_GraphCopyFunction(target, read, nullptr, outcome);
    return TryFinish(Describe(target, TF_FunctionName(read), "call", {target.Input("x", {})}));
  });
}

TEST_F(BadInput, DamagedAttrs) {
  const Buffer value;
  TF_OperationGetAttrValueProto(sizes.oper, "value", value, ExpectOk());
  const Context context;
  Fuzz(value.bytes(), [&](const std::string& bytes) {
    Op op(context, "Const");
    TFE_OpSetAttrValueProto(op, "value", bytes.data(), bytes.size(), status);
    op.Type("dtype", TF_INT32).Try();
    const Graph target;
    TF_OperationDescription* desc = Describe(target, "Const", "c");
    TF_SetAttrType(desc, "dtype", TF_INT32);
    TF_SetAttrValueProto(desc, "value", bytes.data(), bytes.size(), status);
    return TryFinish(desc);
  });
}

TEST_F(BadInput, NullArguments) {
  const std::string value = Field(3, 1);
  const Buffer empty("");
  Dims dims(2);
  TF_DataType dtype = TF_FLOAT;
  TF_Tensor* tensor = nullptr;
  const Context context;
  const Op op(context, "Neg");
  EXPECT_NULL_REFUSED(TF_GraphToGraphDef, graph, Buffer());
  EXPECT_NULL_REFUSED(TF_GraphVersions, graph, Buffer());
  EXPECT_NULL_REFUSED(TF_GraphGetOpDef, graph, "Neg", Buffer());
  EXPECT_NULL_REFUSED(TF_GraphGetTensorShape, graph, x, dims.data(), 2);
  EXPECT_NULL_REFUSED(TF_GraphSetTensorShape, graph, x, dims.data(), 2);
  EXPECT_NULL_REFUSED(TF_SetHandleShapeAndType, graph, x, value.data(), value.size());
  EXPECT_NULL_REFUSED(TF_TryEvaluateConstant, graph, x, &tensor);
  EXPECT_NULL_REFUSED(TF_UpdateEdge, graph, x, TF_Input{y.oper, 0});
  EXPECT_NULL_REFUSED(TF_AddWhileInputHack, graph, x, y.oper);
  EXPECT_NULL_REFUSED(TF_SetAttr, graph, y.oper, "_a", empty);
  EXPECT_NULL_REFUSED(TF_ClearAttr, graph, y.oper, "_a");
  EXPECT_NULL_REFUSED(TF_GraphImportGraphDef, graph, empty, ImportOptions());
  EXPECT_NULL_REFUSED(TF_OperationToNodeDef, y.oper, Buffer());
  EXPECT_NULL_REFUSED(TF_OperationInputListLength, y.oper, "a");
  EXPECT_NULL_REFUSED(TF_OperationGetAttrMetadata, y.oper, "T");
  EXPECT_NULL_REFUSED(TF_OperationGetAttrType, y.oper, "T", &dtype);
  EXPECT_NULL_REFUSED(TF_OperationGetAttrShape, x.oper, "shape", dims.data(), 2);
  EXPECT_NULL_REFUSED(TF_OperationGetAttrTensor, sizes.oper, "value", &tensor);
  EXPECT_NULL_REFUSED(TF_GraphToFunction, graph, "f", 0, 1, &y.oper, 1, &matrix, 1, &y, nullptr,
                      nullptr, nullptr);
  EXPECT_NULL_REFUSED(TF_FunctionImportFunctionDef, value.data(), value.size());
  EXPECT_NULL_REFUSED(TF_FunctionToFunctionDef, function, Buffer());
  EXPECT_NULL_REFUSED(TF_FunctionSetAttrValueProto, function, "_a", value.data(), value.size());
  EXPECT_NULL_REFUSED(TF_GraphCopyFunction, graph, function, nullptr);
  EXPECT_NULL_REFUSED(TF_GraphRemoveFunction, graph, "f");
  EXPECT_NULL_REFUSED(TF_OpIsStateful, "Neg");
  EXPECT_NULL_REFUSED(TF_TensorFromProto, empty, Tensor::Of<float>({1}, {}));
  EXPECT_NULL_REFUSED(TFE_OpSetAttrValueProto, op, "T", value.data(), value.size());
  EXPECT_NULL_REFUSED(TFE_OpAttrsSerialize, TFE_OpGetAttrs(op), Buffer());
  EXPECT_EQ(TF_OperationNumInputs(nullptr), 0);
  EXPECT_EQ(TF_OperationInput({y.oper, 2}).oper, nullptr);
  TF_AbortWhile(nullptr);
}

TEST_F(BadInput, FinishReportsTheMistakesOfADescription) {
  EXPECT_THAT(TryFinish(nullptr), IsInvalid());
  EXPECT_THAT(TryFinish(TF_NewOperation(nullptr, "NoOp", "a")), IsInvalid());
  EXPECT_THAT(TryFinish(Describe(graph, "Neg", "a", {{nullptr, 0}})), IsInvalid());
  EXPECT_THAT(TryFinish(Describe(Graph(), "Neg", "a", {x})), IsInvalid());
  TF_OperationDescription* desc = Describe(graph, "NoOp", "a");
  TF_SetAttrIntList(desc, "_list", nullptr, -1);
  EXPECT_THAT(TryFinish(desc), IsInvalid());
  desc = Describe(graph, "Unpack", "a", {x});
  TF_SetAttrInt(desc, "num", 2000000000);
  EXPECT_THAT(TryFinish(desc), IsInvalid());
}

}  // namespace
}  // namespace keen::test
