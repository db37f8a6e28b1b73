// Building, inspecting and editing a graph.
#include <array>

#include "unittests/c_api/graph/support.h"
#include "unittests/c_api/support/harness.h"

namespace keen::test {
namespace {

class Building : public testing::Test {
 protected:
  const Graph graph;
  const TF_Output x = graph.Input("x", {-1, 3});
  const TF_Output w = graph.Input("w", {3, 2});
  const Status status;
};

TEST_F(Building, InfersAttrsTypesAndShapes) {
  const TF_Output y = graph.Add("MatMul", "y", {x, w});
  EXPECT_STREQ(TF_OperationOpType(y.oper), "MatMul");
  EXPECT_EQ(TF_OperationOutputType(y), TF_FLOAT);
  EXPECT_THAT(graph.ShapeOf(y), ElementsAre(-1, 2));
  unsigned char transposes = 1;
  TF_OperationGetAttrBool(y.oper, "transpose_a", &transposes, ExpectOk());
  EXPECT_EQ(transposes, 0);
  EXPECT_THAT(graph.names(), ElementsAre("x", "w", "y"));
}

TEST_F(Building, KeepsEdgesBothWays) {
  TF_OperationDescription* desc = Describe(graph, "AddN", "sum");
  TF_AddInputList(desc, Outputs{x, x}.data(), 2);
  TF_AddControlInput(desc, w.oper);
  TF_SetDevice(desc, "/cpu:0");
  TF_Operation* sum = Finish(desc).oper;
  EXPECT_STREQ(TF_OperationDevice(sum), "/cpu:0");
  EXPECT_EQ(TF_OperationInputListLength(sum, "inputs", ExpectOk()), 2);
  EXPECT_EQ(NameOf(TF_OperationInput({sum, 1})), "x:0");
  TF_Input consumer{};
  EXPECT_EQ(TF_OperationOutputConsumers(x, &consumer, 1), 2);
  EXPECT_EQ(consumer.oper, sum);
  TF_Operation* follower = nullptr;
  EXPECT_EQ(TF_OperationGetControlOutputs(w.oper, &follower, 1), 1);
  EXPECT_EQ(follower, sum);
  TF_RemoveAllControlInputs(graph, sum);
  EXPECT_EQ(TF_OperationNumControlOutputs(w.oper), 0);
}

TEST_F(Building, ARefusedNodeLeavesNoTrace) {
  const TF_Output i = graph.Input("i", {}, TF_INT32);
  EXPECT_THAT(TryFinish(Describe(graph, "MatMul", "y", {x, x})), IsOk());
  EXPECT_THAT(TryFinish(Describe(graph, "Neg", "x", {w})), IsInvalid());
  EXPECT_THAT(TryFinish(Describe(graph, "MatMul", "bad", {w, w})), IsInvalid());
  EXPECT_THAT(TryFinish(Describe(graph, "Mul", "bad", {w, i})), IsInvalid());
  EXPECT_THAT(TryFinish(Describe(graph, "Mul", "bad", {w})), IsInvalid());
  EXPECT_THAT(TryFinish(Describe(graph, "AddN", "bad", {w})), IsInvalid());
  EXPECT_THAT(TryFinish(Describe(graph, "Cast", "bad", {w})), IsInvalid());
  EXPECT_THAT(TryFinish(Describe(graph, "Neg", "bad", {{w.oper, 1}})), IsInvalid());
  EXPECT_THAT(TryFinish(Describe(graph, "NoSuchOp", "bad")), IsInvalid());
  EXPECT_EQ(graph.Find("bad"), nullptr);
  EXPECT_EQ(TF_OperationOutputNumConsumers(w), 0);
}

TEST_F(Building, ReadsAttrsBack) {
  TF_OperationDescription* desc = Describe(graph, "Neg", "y", {x});
  const std::array<const void*, 2> texts = {"ab", "c"};
  TF_SetAttrStringList(desc, "_texts", texts.data(), std::array<size_t, 2>{2, 1}.data(), 2);
  const Dims sizes = {4, -1};
  const std::array<const int64_t*, 2> shapes = {nullptr, sizes.data()};
  TF_SetAttrShapeList(desc, "_shapes", shapes.data(), std::array{-1, 2}.data(), 2);
  TF_SetAttrTensor(desc, "_tensor", Tensor::Of<float>({1, 2}, {2}), ExpectOk());
  TF_Operation* y = Finish(desc).oper;
  EXPECT_EQ(TF_OperationGetNumAttrs(y), 4);

  const TF_AttrMetadata metadata = TF_OperationGetAttrMetadata(y, "_texts", ExpectOk());
  EXPECT_THAT(metadata, testing::FieldsAre(1, 2, TF_ATTR_STRING, 3));
  std::string storage(3, ' ');
  std::array<void*, 2> starts{};
  std::array<size_t, 2> lengths{};
  TF_OperationGetAttrStringList(y, "_texts", starts.data(), lengths.data(), 2, storage.data(), 2,
                                status);
  EXPECT_THAT(status, IsInvalid());
  TF_OperationGetAttrStringList(y, "_texts", starts.data(), lengths.data(), 2, storage.data(), 3,
                                ExpectOk());
  EXPECT_EQ(storage, "abc");

  Dims read(2);
  std::array<int64_t*, 2> dims{};
  std::array<int, 2> ranks{};
  TF_OperationGetAttrShapeList(y, "_shapes", dims.data(), ranks.data(), 2, read.data(), 2,
                               ExpectOk());
  EXPECT_THAT(ranks, ElementsAre(-1, 2));
  EXPECT_EQ(read, sizes);

  TF_Tensor* tensor = nullptr;
  TF_OperationGetAttrTensor(y, "_tensor", &tensor, ExpectOk());
  EXPECT_THAT(Tensor(tensor).values(), ElementsAre(1, 2));
  TF_OperationGetAttrInt(y, "T", read.data(), status);
  EXPECT_THAT(status, IsInvalid());
}

TEST_F(Building, ADeclaredShapeAddsToWhatIsKnown) {
  TF_GraphSetTensorShape(graph, x, Dims{5, -1}.data(), 2, ExpectOk());
  EXPECT_THAT(graph.ShapeOf(graph.Add("Neg", "y", {x})), ElementsAre(5, 3));
  TF_GraphSetTensorShape(graph, x, Dims{6, 3}.data(), 2, status);
  EXPECT_THAT(status, IsInvalid());
}

TEST_F(Building, HandleDataGivesAVariablesShape) {
  const TF_Output handle = graph.Input("handle", {}, TF_RESOURCE);
  const std::string data =
      Field(1, 1) + Field(2, Field(1, Field(2, Field(1, 7))) + Field(2, TF_FLOAT));
  TF_SetHandleShapeAndType(graph, handle, data.data(), data.size(), ExpectOk());
  EXPECT_THAT(Buffer(TF_GetHandleShapeAndType(graph, handle)).bytes(), HasSubstr(Field(1, 7)));
  TF_OperationDescription* desc = Describe(graph, "ReadVariableOp", "read", {handle});
  TF_SetAttrType(desc, "dtype", TF_FLOAT);
  EXPECT_THAT(graph.ShapeOf(Finish(desc)), ElementsAre(7));
}

TEST_F(Building, EvaluatesConstants) {
  const TF_Output two = graph.Constant("two", Tensor::Of<float>({2}, {}));
  TF_Tensor* value = nullptr;
  EXPECT_EQ(TF_TryEvaluateConstant(graph, x, &value, ExpectOk()), 0);
  ASSERT_EQ(TF_TryEvaluateConstant(graph, graph.Add("Mul", "y", {two, two}), &value, ExpectOk()),
            1);
  EXPECT_THAT(Tensor(value).values(), ElementsAre(4));
}

TEST_F(Building, UpdatesAnEdgeOnlyWithACompatibleOne) {
  TF_Operation* y = graph.Add("Neg", "y", {x}).oper;
  TF_UpdateEdge(graph, w, {y, 0}, status);
  EXPECT_THAT(status, IsInvalid());
  TF_UpdateEdge(graph, x, {y, 1}, status);
  EXPECT_THAT(status, HasCode(TF_OUT_OF_RANGE));
  TF_UpdateEdge(graph, graph.Input("z", {4, 3}), {y, 0}, ExpectOk());
  EXPECT_EQ(NameOf(TF_OperationInput({y, 0})), "z:0");
  EXPECT_EQ(TF_OperationOutputNumConsumers(x), 0);
}

TEST_F(Building, AFullTypeSurvivesInNodesAndFunctions) {
  const std::string type = Field(1, 3) + Field(2, Field(1, 1000));
  const TF_Output y = graph.Add("Neg", "y", {x});
  TF_SetFullType(graph, y.oper, Buffer(type));
  EXPECT_THAT(graph.bytes(), HasSubstr(Field(7, type)));
  EXPECT_THAT(graph.ToFunction("f", {x, w}, {y}, ExpectOk()).bytes(), HasSubstr(Field(7, type)));
}

TEST_F(Building, ThreadsShareAGraph) {
  InThreads(4, [&](int thread) {
    for (int i = 0; i < 50; ++i) {
      const TF_Output y = graph.Add("Neg", "y" + std::to_string(thread * 50 + i), {w});
      EXPECT_THAT(graph.ShapeOf(y), ElementsAre(3, 2));
      EXPECT_GT(TF_OperationOutputNumConsumers(w), i);
    }
  });
  EXPECT_EQ(TF_OperationOutputNumConsumers(w), 200);
}

TEST_F(Building, PrintsItself) {
  size_t length = 0;
  const char* text = TF_GraphDebugString(graph, &length);
  EXPECT_THAT(std::string(text, length), HasSubstr("Placeholder"));
  free(const_cast<char*>(text));
}

}  // namespace
}  // namespace keen::test
