// Functions and loops made from graphs.
#include <array>

#include "unittests/c_api/graph/support.h"

namespace keen::test {
namespace {

class Functions : public testing::Test {
 protected:
  const Graph graph;
  const TF_Output a = graph.Input("in/A", {2});
  const TF_Output b = graph.Input("b", {2});
  const TF_Output difference = graph.Add("Sub", "d", {a, b});
  const Status status;
};

TEST_F(Functions, NamesArgumentsAndEdges) {
  const std::string def = graph.ToFunction("f", {b, a}, {difference, a}, ExpectOk()).bytes();
  EXPECT_THAT(def,
              HasSubstr(Field(1, "d_0") + Field(2, "Sub") + Field(3, "in_a_0") + Field(3, "b")));
  EXPECT_THAT(def, HasSubstr(Field(1, "d") + Field(2, "d_0:z:0")));
  EXPECT_THAT(def, HasSubstr(Field(1, "in_a") + Field(2, "in_a_0")));
  EXPECT_EQ(Function(TF_FunctionImportFunctionDef(def.data(), def.size(), ExpectOk())).bytes(),
            def);
}

TEST_F(Functions, RefusesBadInputsAndOpenEdges) {
  graph.ToFunction("f", {a, a}, {difference}, status);
  EXPECT_THAT(status, IsInvalid());
  graph.ToFunction("f", {a, b}, {{difference.oper, 1}}, status);
  EXPECT_THAT(status, HasCode(TF_OUT_OF_RANGE));
  TF_GraphToFunction(graph, "f", 0, 1, &difference.oper, 1, &a, 1, &difference, nullptr, nullptr,
                     nullptr, status);
  EXPECT_THAT(status, IsInvalid());
}

TEST_F(Functions, TakesNamesControlOutputsAndAHash) {
  const Function function(TF_GraphToFunctionWithControlOutputs(
      graph, "f", 1, -1, nullptr, 2, Outputs{a, b}.data(), 1, &difference, std::array{"out"}.data(),
      1, &difference.oper, std::array{"must"}.data(), nullptr, "about", ExpectOk()));
  EXPECT_THAT(TF_FunctionName(function), testing::StartsWith("f_"));
  EXPECT_THAT(function.bytes(), HasSubstr(Field(4, Field(1, "out") + Field(2, "d:z:0"))));
  EXPECT_THAT(function.bytes(), HasSubstr(Field(6, Field(1, "must") + Field(2, "d"))));
}

TEST_F(Functions, APlaceholderBecomesAnAttribute) {
  TF_OperationDescription* desc = Describe(graph, "LeakyRelu", "y", {a});
  TF_SetAttrPlaceholder(desc, "alpha", "slope");
  EXPECT_THAT(graph.ToFunction("f", {a, b}, {Finish(desc)}, ExpectOk()).bytes(),
              HasSubstr(Field(1, "slope") + Field(2, "float")));
}

TEST_F(Functions, KeepsAttrs) {
  const Function function = graph.ToFunction("f", {a, b}, {difference}, ExpectOk());
  const Buffer read;
  TF_FunctionGetAttrValueProto(function, "_x", read, status);
  EXPECT_THAT(status, IsInvalid());
  const std::string value = Field(3, 5);
  TF_FunctionSetAttrValueProto(function, "_x", value.data(), value.size(), ExpectOk());
  TF_FunctionGetAttrValueProto(function, "_x", read, ExpectOk());
  EXPECT_EQ(read.bytes(), value);
}

TEST_F(Functions, AGraphsFunctionIsAnOp) {
  const Function f = graph.ToFunction("f", {a, b}, {difference}, ExpectOk());
  const Function g = graph.ToFunction("g", {a, b}, {a}, ExpectOk());
  const Graph caller;
  for (int i = 0; i < 2; ++i) TF_GraphCopyFunction(caller, f, g, ExpectOk());
  TF_GraphCopyFunction(caller, graph.ToFunction("f", {b, a}, {difference}, ExpectOk()), nullptr,
                       status);
  EXPECT_THAT(status, IsInvalid());
  TF_GraphCopyFunction(caller, f, graph.ToFunction("h", {a, b}, {b}, ExpectOk()), status);
  EXPECT_THAT(status, IsInvalid());
  const TF_Output x = caller.Input("x", {2});
  EXPECT_EQ(TF_OperationOutputType(caller.Add("f", "call", {x, x})), TF_FLOAT);

  const Graph copy;
  ASSERT_THAT(copy.Import(caller.bytes()), IsOk());
  EXPECT_EQ(TF_GraphNumFunctions(copy), 2);
  TF_GraphRemoveFunction(copy, "g", ExpectOk());
  std::array<TF_Function*, 2> all{};
  ASSERT_EQ(TF_GraphGetFunctions(copy, all.data(), 2, ExpectOk()), 1);
  EXPECT_EQ(Function(all[0]).bytes(), f.bytes());
}

TEST_F(Functions, ALoopIsAWhileNodeThatRuns) {
  const Graph outer;
  Outputs values = {outer.Input("x", {}), outer.Input("limit", {})};
  TF_WhileParams loop = TF_NewWhile(outer, values.data(), 2, ExpectOk());
  loop.name = "doubling";
  loop.cond_output =
      Finish(Describe(loop.cond_graph, "Less", "less", {loop.cond_inputs, loop.cond_inputs + 2}));
  loop.body_outputs[0] =
      Finish(Describe(loop.body_graph, "AddV2", "twice", Outputs(2, loop.body_inputs[0])));
  loop.body_outputs[1] = loop.body_inputs[1];
  Outputs results(2);
  TF_FinishWhile(&loop, ExpectOk(), results.data());

  const Context context;
  std::array<TF_Function*, 2> parts{};
  ASSERT_EQ(TF_GraphGetFunctions(outer, parts.data(), 2, ExpectOk()), 2);
  for (TF_Function* part : parts) TFE_ContextAddFunction(context, Function(part), ExpectOk());
  TFE_ContextAddFunction(context, outer.ToFunction("f", values, {results[0]}, ExpectOk()),
                         ExpectOk());
  EXPECT_THAT(context.Run("f", {Scalar(3.F), Scalar(20.F)}).values(), ElementsAre(24));
}

TEST_F(Functions, AnIncompleteLoopAddsNothing) {
  TF_Output value = a;
  const std::string before = graph.bytes();
  TF_WhileParams loop = TF_NewWhile(graph, &value, 1, ExpectOk());
  loop.name = "loop";
  TF_FinishWhile(&loop, status, &value);
  EXPECT_THAT(status, IsInvalid());
  const TF_WhileParams aborted = TF_NewWhile(graph, &value, 1, ExpectOk());
  TF_AbortWhile(&aborted);
  EXPECT_EQ(graph.bytes(), before);
}

}  // namespace
}  // namespace keen::test
