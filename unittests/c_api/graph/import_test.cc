#include "unittests/c_api/graph/support.h"

namespace keen::test {
namespace {

class Importing : public testing::Test {
 protected:
  // Out of order, which a GraphDef may be.
  const std::string def = NodeField("y", "Neg", {"x", "^go"}, FloatAttr("T")) +
                          NodeField("x", "Placeholder", {}, FloatAttr("dtype")) +
                          NodeField("go", "NoOp");
  const Graph graph;
  const ImportOptions options;
};

TEST_F(Importing, AnExportedGraphComesBackTheSame) {
  ASSERT_THAT(graph.Import(def), IsOk());
  const Graph copy;
  ASSERT_THAT(copy.Import(graph.bytes()), IsOk());
  EXPECT_THAT(copy.names(), ElementsAre("x", "go", "y"));
  EXPECT_EQ(copy.bytes(), graph.bytes());
}

TEST_F(Importing, RenamesOnlyWhenAsked) {
  ASSERT_THAT(graph.Import(def), IsOk());
  EXPECT_THAT(graph.Import(def), IsInvalid());
  TF_ImportGraphDefOptionsSetUniquifyNames(options, 1);
  ASSERT_THAT(graph.Import(def, options), IsOk());
  EXPECT_EQ(NameOf(TF_OperationInput({graph.Find("y_1"), 0})), "x_1:0");
  TF_ImportGraphDefOptionsSetPrefix(options, "p");
  TF_ImportGraphDefOptionsSetUniquifyPrefix(options, 1);
  for (int i = 0; i < 2; ++i) ASSERT_THAT(graph.Import(def, options), IsOk());
  EXPECT_THAT(graph.names(), testing::IsSupersetOf({"p/y", "p_1/y"}));
}

TEST_F(Importing, MapsInputsAndReportsResults) {
  const TF_Output feed = graph.Input("feed", {2});
  TF_Operation* first = graph.Add("NoOp", "first").oper;
  TF_ImportGraphDefOptionsAddInputMapping(options, "x", 0, feed);
  TF_ImportGraphDefOptionsAddInputMapping(options, "absent", 2, feed);
  TF_ImportGraphDefOptionsAddControlDependency(options, first);
  TF_ImportGraphDefOptionsSetDefaultDevice(options, "/cpu:0");
  for (const char* name : {"x", "y"}) TF_ImportGraphDefOptionsAddReturnOutput(options, name, 0);
  TF_ImportGraphDefOptionsAddReturnOperation(options, "go");
  const Owned<TF_ImportGraphDefResults, TF_DeleteImportGraphDefResults> results(
      TF_GraphImportGraphDefWithResults(graph, Buffer(def), options, ExpectOk()));

  int count = 0;
  TF_Output* outputs = nullptr;
  TF_ImportGraphDefResultsReturnOutputs(results, &count, &outputs);
  ASSERT_EQ(count, 2);
  EXPECT_EQ(NameOf(outputs[0]), "feed:0");
  EXPECT_THAT(graph.ShapeOf(outputs[1]), ElementsAre(2));
  EXPECT_STREQ(TF_OperationDevice(outputs[1].oper), "/cpu:0");
  TF_Operation** opers = nullptr;
  TF_ImportGraphDefResultsReturnOperations(results, &count, &opers);
  EXPECT_EQ(opers[0], graph.Find("go"));
  EXPECT_EQ(TF_OperationNumControlOutputs(first), 2);  // y waits through go
  const char** names = nullptr;
  int* indices = nullptr;
  TF_ImportGraphDefResultsMissingUnusedInputMappings(results, &count, &names, &indices);
  ASSERT_EQ(count, 1);
  EXPECT_STREQ(names[0], "absent");
  EXPECT_EQ(indices[0], 2);
}

TEST_F(Importing, RemapsControlInputs) {
  TF_Operation* first = graph.Add("NoOp", "first").oper;
  TF_ImportGraphDefOptionsRemapControlDependency(options, "go", first);
  ASSERT_THAT(graph.Import(def, options), IsOk());
  EXPECT_EQ(TF_OperationNumControlOutputs(first), 1);
  EXPECT_EQ(TF_OperationNumControlOutputs(graph.Find("go")), 0);
}

TEST_F(Importing, AFailureLeavesTheGraphAsItWas) {
  const TF_Output feed = graph.Input("feed", {2});
  TF_ImportGraphDefOptionsAddInputMapping(options, "x", 0, feed);
  const std::string before = graph.bytes();
  const std::string colocated = AttrField("_class", Field(1, Field(2, "loc:@absent")));
  for (const std::string& fault :
       {NodeField("z", "Neg", {"absent"}, FloatAttr("T")),
        NodeField("z", "Neg", {"z"}, FloatAttr("T")),
        NodeField("z", "Neg", {"y:1"}, FloatAttr("T")), NodeField("y", "NoOp"),
        NodeField("a b", "NoOp"), NodeField("z", "Neg", {"^go", "y"}, FloatAttr("T")),
        NodeField("z", "NoOp", {"^y"}, colocated), Field(4, Field(2, 1 << 20))}) {
    EXPECT_THAT(graph.Import(def + fault, options), IsInvalid()) << fault;
    EXPECT_EQ(graph.bytes(), before);
    EXPECT_EQ(TF_OperationOutputNumConsumers(feed), 0);
  }
}

TEST_F(Importing, AppliesOutputShapes) {
  const std::string shapes = AttrField("_output_shapes", Field(1, Field(7, Field(2, Field(1, 9)))));
  ASSERT_THAT(graph.Import(def + NodeField("z", "Neg", {"y"}, FloatAttr("T") + shapes)), IsOk());
  EXPECT_THAT(graph.ShapeOf({graph.Find("z"), 0}), ElementsAre(9));
}

TEST_F(Importing, KeepsNodesWhoseOpIsMissing) {
  ASSERT_THAT(graph.Import(def + NodeField("odd", "NoSuchOp", {"x"}) +
                           NodeField("z", "Neg", {"odd:2"}, FloatAttr("T"))),
              IsOk());
  EXPECT_EQ(TF_OperationNumOutputs(graph.Find("odd")), 3);
  EXPECT_EQ(TF_OperationOutputType({graph.Find("z"), 0}), TF_FLOAT);
  EXPECT_THAT(graph.bytes(), HasSubstr("odd:2"));
  const Status status;
  graph.ToFunction("f", {}, {{graph.Find("z"), 0}}, status);
  EXPECT_THAT(status, HasCode(TF_NOT_FOUND));
}

TEST_F(Importing, ADeepGraphNeedsNoStack) {
  constexpr int kDepth = 30000;
  std::string chain;
  for (int i = kDepth; i > 0; --i) {
    chain += NodeField(std::to_string(i), "Identity", {std::to_string(i - 1)}, FloatAttr("T"));
  }
  TF_ImportGraphDefOptionsAddInputMapping(options, "0", 0,
                                          graph.Constant("a", Tensor::Of<float>({1}, {})));
  ASSERT_THAT(graph.Import(chain, options), IsOk());
  TF_UpdateEdge(graph, graph.Input("b", {}), {graph.Find("1"), 0}, ExpectOk());
  TF_Tensor* value = nullptr;
  EXPECT_EQ(TF_TryEvaluateConstant(graph, {graph.Find("30000"), 0}, &value, ExpectOk()), 0);
}

}  // namespace
}  // namespace keen::test
