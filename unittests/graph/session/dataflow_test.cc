// TensorFlow 1's control flow.
#include "unittests/graph/functions/session_fixture.h"

namespace keen::test {
namespace {

using testing::ElementsAre;

Attrs OfFloats() { return {{"dtype", TF_FLOAT}}; }

Attr Text(const std::string& text) {
  Attr attr;
  attr.value.set_s(text);
  return attr;
}

Attrs Entering(const std::string& frame, bool is_constant, TF_DataType dtype = TF_FLOAT) {
  Attr constant;
  constant.value.set_b(is_constant);
  return {{"T", dtype}, {"frame_name", Text(frame)}, {"is_constant", constant}};
}

// Adds a variable `name` to the loop `frame`. The body reads "name/switch:1", and has to give
// `next`. The result is "name/exit".
Def& AddVariable(Def& def, const std::string& frame, const std::string& name,
                 const std::string& initial, const std::string& next) {
  return def.Node(name + "/enter", "Enter", {initial}, Entering(frame, false))
      .Node(name, "Merge", {name + "/enter", name + "/next"})
      .Node(name + "/switch", "Switch", {name, frame + "/cond"})
      .Node(name + "/next", "NextIteration", {next})
      .Node(name + "/exit", "Exit", {name + "/switch"});
}

// A loop whose variable `frame` counts from `start` up to `limit`, in steps of `step`.
Def& AddLoop(Def& def, const std::string& frame, const std::string& start, const std::string& limit,
             const std::string& step) {
  return AddVariable(def, frame, frame, start, frame + "/more")
      .Node(frame + "/limit", "Enter", {limit}, Entering(frame, true))
      .Node(frame + "/step", "Enter", {step}, Entering(frame, true))
      .Node(frame + "/less", "Less", {frame, frame + "/limit"})
      .Node(frame + "/cond", "LoopCond", {frame + "/less"}, {})
      .Node(frame + "/more", "AddV2", {frame + "/switch:1", frame + "/step"});
}

// "p" is a > 0 and "q" is b > 0. "on_p" and "on_q" are Switches of a and of b.
class Dataflow : public Sessions {
 protected:
  static Def Base() {
    return Def("")
        .Const("zero", TF_FLOAT, {0})
        .Const("one", TF_FLOAT, {1})
        .Node("a", "Placeholder", {}, OfFloats())
        .Node("b", "Placeholder", {}, OfFloats())
        .Node("p", "Greater", {"a", "zero"})
        .Node("q", "Greater", {"b", "zero"})
        .Node("on_p", "Switch", {"a", "p"})
        .Node("on_q", "Switch", {"b", "q"});
  }

  static Feeds Given(float a, float b = 0) { return {{"a", Float(a)}, {"b", Float(b)}}; }
};

TEST_P(Dataflow, RunsOnlyTheBranchThatIsTaken) {
  Import(Base()
             .Node("inverse", "Reciprocal", {"on_p:1"})
             .Node("checked", "CheckNumerics", {"inverse"}, {{"message", Text("inverse")}})
             .Node("negated", "Neg", {"on_p"})
             .Node("either", "Merge", {"negated", "checked"})
             .Node("index", "Cast", {"either:1"}, {{"DstT", TF_FLOAT}}));
  EXPECT_THAT(Run(Given(4), {"either", "index"}), ElementsAre(0.25, 1));
  EXPECT_THAT(Run(Given(0), {"either", "index"}), ElementsAre(0, 0));
  EXPECT_THAT(Run(Given(-3), {"either", "index"}), ElementsAre(3, 0));
}

TEST_P(Dataflow, ADeadValueCannotBeFetchedButADeadTargetIsNoError) {
  Import(Base()
             .Node("taken", "Identity", {"on_p:1"})
             .Node("follower", "Identity", {"one", "^taken"})
             .Node("trigger", "ControlTrigger", {"^taken"}, {})
             .Node("triggered", "Identity", {"one", "^trigger"}));
  EXPECT_THAT(Run(Given(4), {"taken", "follower"}), ElementsAre(4, 1));
  for (const char* fetch : {"taken", "follower"})
    EXPECT_THAT(Try(Given(-4), {fetch}).status, Fails(TF_INVALID_ARGUMENT, "does not have value"));
  EXPECT_THAT(Run(Given(-4), {"triggered"}, {"follower"}), ElementsAre(1));
}

TEST_P(Dataflow, AMergeOfUnrelatedBranchesIsLiveIfEitherIs) {
  Import(Base()
             .Node("any", "Merge", {"on_p:1", "on_q:1"})
             .Node("doubled", "AddV2", {"any", "any"})
             .Node("neither", "Mul", {"on_p", "on_q"})
             .Node("always", "Merge", {"doubled", "neither"}));
  EXPECT_THAT(Run(Given(4, -1), {"always"}), ElementsAre(8));
  EXPECT_THAT(Run(Given(-1, 3), {"always"}), ElementsAre(6));
  EXPECT_THAT(Run(Given(-2, -5), {"always"}), ElementsAre(10));
  EXPECT_THAT(Try(Given(-2, -5), {"doubled"}).status, Fails(TF_INVALID_ARGUMENT, "doubled"));
}

TEST_P(Dataflow, AConstantPredicateDropsTheOtherBranch) {
  Import(Base()
             .Const("no", TF_BOOL, {0})
             .Node("routed", "Switch", {"a", "no"})
             .Node("pivot", "Identity", {"routed:1"})
             .Node("unfed", "Placeholder", {"^pivot"}, OfFloats())
             .Node("either", "Merge", {"unfed", "routed"}));
  EXPECT_THAT(Run(Given(4), {"either"}), ElementsAre(4));
  EXPECT_THAT(Try(Given(4), {"pivot"}).status, Fails(TF_INVALID_ARGUMENT, "does not have value"));
}

TEST_P(Dataflow, AValueInABranchCanBeFed) {
  Import(Base().Node("taken", "Neg", {"on_p:1"}).Node("either", "Merge", {"on_p", "taken"}));
  EXPECT_THAT(Run({{"a", Float(1)}, {"taken", Float(7)}}, {"either"}), ElementsAre(7));
}

TEST_P(Dataflow, APredicateIsAScalar) {
  Import(Base().Node("either", "Merge", {"on_p", "on_p:1"}));
  EXPECT_THAT(Try({{"a", Tensor::Of<float>({1, 2}, {2})}}, {"either"}).status,
              Fails(TF_INVALID_ARGUMENT, "expected a scalar"));
}

TEST_P(Dataflow, LoopsNestInLoopsAndBranches) {
  Def def = Base();
  AddLoop(def, "i", "zero", "on_p:1", "one");
  // Each turn adds i to the sum, in steps of one.
  AddVariable(def, "i", "total", "zero", "j/exit")
      .Node("goal", "AddV2", {"total/switch:1", "i/switch:1"});
  AddLoop(def, "j", "total/switch:1", "goal", "i/step")
      .Node("either", "Merge", {"on_p", "total/exit"});
  Import(def);
  EXPECT_THAT(Run(Given(5), {"either", "i/exit"}), ElementsAre(10, 5));
  EXPECT_THAT(Run(Given(1), {"either"}), ElementsAre(0));
  EXPECT_THAT(Run(Given(-2), {"either"}), ElementsAre(-2));
  EXPECT_THAT(Try(Given(-2), {"i/exit"}).status, Fails(TF_INVALID_ARGUMENT, "does not have value"));
  EXPECT_THAT(Try(Given(5), {"goal"}).status, Fails(TF_INVALID_ARGUMENT, "in the loop \"i\""));
}

TEST_P(Dataflow, ABranchInALoopUpdatesAReferenceVariable) {
  Attr scalar;
  scalar.value.mutable_shape();
  Def def = Base();
  AddLoop(def, "i", "zero", "a", "one");
  AddVariable(def, "i", "done", "zero", "either")
      .Node("ref", "VariableV2", {}, {{"dtype", TF_FLOAT}, {"shape", scalar}})
      .Node("reset", "Assign", {"ref", "zero"})
      .Node("inside", "RefEnter", {"ref"}, Entering("i", true))
      .Node("is_late", "Greater", {"i/switch:1", "i/step"})
      .Node("routed", "RefSwitch", {"inside", "is_late"})
      .Node("added", "AssignAdd", {"routed:1", "i/switch:1"})
      .Node("either", "Merge", {"routed", "added"});
  Import(def);
  Run({}, {}, {"reset"});
  EXPECT_THAT(Run(Given(5), {"done/exit"}), ElementsAre(2 + 3 + 4));
  EXPECT_THAT(Run({}, {"ref"}), ElementsAre(9));
}

TEST_P(Dataflow, APartialRunSpansALoop) {
  Def def = Base();
  AddLoop(def, "i", "zero", "a", "one");
  AddVariable(def, "i", "total", "b", "more")
      .Node("more", "AddV2", {"total/switch:1", "i/switch:1"});
  Import(def);
  StartPartialRun(Given(0), {"i/exit", "total/exit"});
  EXPECT_THAT(Run({{"a", Float(4)}}, {"i/exit"}), ElementsAre(4));
  EXPECT_THAT(Run({{"b", Float(10)}}, {"total/exit"}), ElementsAre(16));
}

TEST_P(Dataflow, AClientClosesALoopByUpdatingAnEdge) {
  Def def = Base();
  AddLoop(def, "i", "zero", "a", "one");
  for (proto::NodeDef& node : *def.message().mutable_node_def()) {
    if (node.name() == "i") node.set_input(1, "i/enter");
  }
  Import(def);
  TF_UpdateEdge(graph, {Find("i/next"), 0}, {Find("i"), 1}, ExpectOk());
  EXPECT_THAT(Run(Given(3), {"i/exit"}), ElementsAre(3));

  const Owned<TF_Buffer, TF_DeleteBuffer> exported(TF_NewBuffer());
  TF_GraphToGraphDef(graph, exported, ExpectOk());
  const Owned<TF_ImportGraphDefOptions, TF_DeleteImportGraphDefOptions> import(
      TF_NewImportGraphDefOptions());
  TF_ImportGraphDefOptionsSetPrefix(import, "copy");
  TF_GraphImportGraphDef(graph, exported, import, ExpectOk());
  EXPECT_THAT(Run({{"copy/a", Float(6)}}, {"copy/i/exit"}), ElementsAre(6));
}

TEST_P(Dataflow, MalformedLoopsAreRefused) {
  Def def = Base();
  AddLoop(def, "i", "zero", "a", "one")
      .Node("mixed", "AddV2", {"i", "one"})
      .Node("mixed_exit", "Exit", {"mixed"})
      .Node("lone_exit", "Exit", {"a"})
      .Node("second", "LoopCond", {"i/less"}, {})
      .Node("second_exit", "Exit", {"i/switch", "^second"})
      .Node("again", "Enter", {"i/exit"}, Entering("i", true))
      .Node("again_exit", "Exit", {"again"})
      .Node("endless/enter", "Enter", {"a"}, Entering("endless", false))
      .Node("endless", "Merge", {"endless/enter", "endless/next"})
      .Node("endless/next", "NextIteration", {"endless"})
      .Node("endless/exit", "Exit", {"endless"});
  Import(def);
  for (const auto& [fetch, text] : {std::pair{"mixed_exit", "different frames"},
                                    {"lone_exit", "outside all loops"},
                                    {"second_exit", "second LoopCond"},
                                    {"again_exit", "cycle"},
                                    {"endless/exit", "no LoopCond"}})
    EXPECT_THAT(Try(Given(3), {fetch}).status, Fails(TF_INVALID_ARGUMENT, text));
}

TEST_P(Dataflow, AFunctionMayHaveSwitches) {
  const Def magnitude = Def("Magnitude")
                            .In("x")
                            .In("is_positive", TF_BOOL)
                            .Node("routed", "Switch", {"x", "is_positive"})
                            .Node("negated", "Neg", {"routed:output_false:0"})
                            .Node("either", "Merge", {"negated:y:0", "routed:output_true:0"},
                                  {{"T", TF_FLOAT}, {"N", 2}})
                            .Out("either:output:0");
  Import(Base().Node("call", "Magnitude", {"a", "p"}, {}), {magnitude});
  EXPECT_THAT(Run(Given(-3), {"call"}), ElementsAre(3));
  EXPECT_THAT(Run(Given(2), {"call"}), ElementsAre(2));
}

TEST_P(Dataflow, ALoopMultipliesTheElementsOfATensorArray) {
  const Attrs to_int = {{"DstT", TF_INT32}};
  Def def = Base();
  AddLoop(def, "i", "zero", "a", "one");
  AddVariable(def, "i", "total", "zero", "more")
      .Const("size", TF_INT32, {3})
      .Const("indices", TF_INT32, {0, 1, 2}, {3})
      .Const("rows", TF_FLOAT, {1, 2, 3, 4, 5, 6}, {3, 1, 2})
      .Const("weights", TF_FLOAT, {10, 1}, {2, 1})
      .Node("array", "TensorArrayV3", {"size"}, OfFloats())
      .Node("filled", "TensorArrayScatterV3", {"array", "indices", "rows", "array:1"})
      .Node("handle", "Enter", {"array"}, Entering("i", true, TF_RESOURCE))
      .Node("flow", "Enter", {"filled"}, Entering("i", true))
      .Node("w", "Enter", {"weights"}, Entering("i", true))
      .Node("index", "Cast", {"i/switch:1"}, to_int)
      .Node("row", "TensorArrayReadV3", {"handle", "index", "flow"}, OfFloats())
      .Node("product", "MatMul", {"row", "w"})
      .Node("more", "AddV2", {"total/switch:1", "product"});
  Import(def);
  EXPECT_THAT(Run(Given(3), {"total/exit"}), ElementsAre(12 + 34 + 56));
  EXPECT_THAT(Try(Given(4), {"total/exit"}).status, Fails(TF_INVALID_ARGUMENT, "index is 3"));
}

INSTANTIATE_TEST_SUITE_P(, Dataflow, testing::Values("never", "always"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace keen::test
