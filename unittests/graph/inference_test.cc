#include "lib/graph/inference.h"

#include <random>
#include <set>

#include "lib/catalog/builtin_ops.h"
#include "lib/graph/evaluation.h"
#include "unittests/ops/testing.h"

namespace keen::graph {
namespace {

using enum DType;
using ops::NamedValues;
using testing::ElementsAre;
using testing::HasSubstr;

class Inference : public testing::Test {
 protected:
  absl::StatusOr<const Node*> Try(const char* name, const std::vector<Port>& inputs,
                                  const NamedValues& attrs = {}) {
    const OpDef& op = *BuiltinOps().Find(name);
    return graph.Add(op, ops::MakeAttrs(op, attrs), inputs, name);
  }
  Port Op(const char* name, const std::vector<Port>& inputs, const NamedValues& attrs = {}) {
    return {Try(name, inputs, attrs).value(), 0};
  }
  Port Input(const Dims& sizes, DType dtype = kF32) {
    return Op("Placeholder", {}, {{"dtype", dtype}, {"shape", PartialShape{true, sizes}}});
  }
  Port Unranked(DType dtype = kF32) { return Op("Placeholder", {}, {{"dtype", dtype}}); }
  Port Constant(const Dims& shape, const std::vector<double>& numbers, DType dtype = kI32) {
    return Op("Const", {}, {{"dtype", dtype}, {"value", ops::MakeTensor({dtype, shape}, numbers)}});
  }
  Port Ints(const std::vector<double>& numbers) { return Constant({std::ssize(numbers)}, numbers); }
  Port Int(double number) { return Constant({}, {number}); }
  Port SizeOf(Port x, double axis) {
    return Op("StridedSlice", {Op("Shape", {x}), Ints({axis}), Ints({axis + 1}), Ints({1})},
              {{"shrink_axis_mask", int64_t{1}}});
  }
  // The shape of the first output, or "error".
  std::string Shape(const char* name, const std::vector<Port>& inputs,
                    const NamedValues& attrs = {}) {
    const absl::StatusOr<const Node*> node = Try(name, inputs, attrs);
    return node.ok() ? ToString(InfoOf({*node, 0}).shape) : "error";
  }
  std::vector<double> Value(Port port) {
    const std::optional<HostTensor> value = EvaluateConstant(graph, port).value();
    return value ? ops::NumbersOf(*value) : std::vector<double>();
  }

  Graph graph{BuiltinOps()};
};

TEST_F(Inference, KeepsTheSizesThatDoNotDependOnUnknownOnes) {
  EXPECT_EQ(Shape("MatMul", {Input({-1, 784}), Input({784, 10})}), "[?,10]");
  EXPECT_EQ(Shape("MatMul", {Input({-1, -1}), Input({784, 10})}), "[?,10]");
  EXPECT_EQ(Shape("AddV2", {Input({-1, 1, -1}), Input({5, -1, 1})}), "[5,?,?]");
  EXPECT_EQ(Shape("ConcatV2", {Input({-1, 3}), Input({5, 4}), Int(1)}), "[5,7]");
  EXPECT_EQ(Shape("Reshape", {Input({-1, 28, 28}), Ints({-1, 784})}), "[?,784]");
  EXPECT_EQ(Shape("Reshape", {Input({-1, 3}), Ints({6, 5})}), "[6,5]");
  EXPECT_EQ(Shape("AddN", std::vector(100, Input({-1, 3}))), "[?,3]");
}

TEST_F(Inference, ClaimsNoSizeThatCouldDiffer) {
  const Port x = Input({-1, 3});
  EXPECT_EQ(Shape("StridedSlice", {x, Ints({0}), Ints({1}), Ints({1})}), "[?,3]");
  EXPECT_EQ(Shape("StridedSlice", {x, Ints({1e8}), Ints({2e9}), Ints({1})}), "[?,3]");
  EXPECT_EQ(Shape("Squeeze", {x}), "[*]");
  EXPECT_EQ(Shape("Sum", {Input({5, 5, 7, 5}), Input({}, kI32)}), "[5,?,?]");
  EXPECT_EQ(Shape("Reshape", {Input({-1, 6}), Ints({-1, 35, 11})}), "[?,35,11]");
  EXPECT_EQ(Shape("BatchMatMulV2", {Unranked(), Input({2, 3, 4})}), "[*]");
  EXPECT_EQ(Shape("OneHot", {Unranked(kI32), Int(3), Unranked(), Unranked()}), "[*]");
  EXPECT_EQ(Shape("Sum", {Unranked(), Int(4)}), "[*]");
}

TEST_F(Inference, EveryOpStatesItsShapes) {
  // A graph finds these shapes in a tensor attribute or in a function.
  const std::set<std::string> exempt = {"Const", "HostConst", "PartitionedCall",
                                        "StatefulPartitionedCall"};
  std::vector<std::string> silent;
  for (const OpDef& op : BuiltinOps().ops()) {
    const bool has_pattern =
        std::ranges::any_of(op.outputs, [](const ArgDef& output) { return !output.shape.empty(); });
    if (!op.outputs.empty() && !has_pattern && !op.infer_shapes && !exempt.contains(op.name))
      silent.push_back(op.name);
  }
  EXPECT_THAT(silent, testing::IsEmpty());
}

TEST_F(Inference, HostOpsGiveTheirRanks) {
  EXPECT_EQ(Shape("Where", {Input({-1, 4}, kBool)}), "[?,2]");
  EXPECT_EQ(Shape("Unique", {Unranked()}), "[?]");
  EXPECT_EQ(Shape("TopKV2", {Input({-1, 9}), Int(3)}), "[?,3]");
  EXPECT_EQ(Shape("TopKV2", {Input({2, 9}), Input({}, kI32)}), "[2,?]");
  EXPECT_EQ(Shape("RFFT", {Input({-1, 400}), Ints({512})}), "[?,257]");
  EXPECT_EQ(Shape("StringLower", {Input({-1, 2}, kString)}), "[?,2]");
}

TEST_F(Inference, WindowsFollowTheSizesThatAreKnown) {
  const auto convolve = [&](const char* padding, Port filter) {
    return Shape("Conv2D", {Input({-1, 9, -1, 3}), filter},
                 {{"strides", Dims{1, 2, 2, 1}}, {"padding", std::string(padding)}});
  };
  EXPECT_EQ(convolve("VALID", Input({3, 3, 3, 8})), "[?,4,?,8]");
  EXPECT_EQ(convolve("SAME", Unranked()), "[?,5,?,?]");
  EXPECT_EQ(convolve("SAME", Input({3, 3, 2, 8})), "error");
}

TEST_F(Inference, AListKnowsTheShapeOfItsElements) {
  const NamedValues floats = {{"element_dtype", kF32}};
  const Port list = Op("TensorListReserve", {Ints({-1, 3}), Int(5)}, floats);
  const Port filled = Op("TensorListSetItem", {list, Int(0), Unranked()});
  EXPECT_EQ(Shape("TensorListStack", {filled, Int(-1)}, floats), "[?,?,3]");
  EXPECT_EQ(Shape("TensorListGetItem", {filled, Int(0), Ints({2, -1})}, floats), "[2,3]");
}

TEST_F(Inference, APatternsErrorNamesTheShapes) {
  EXPECT_THAT(
      Try("InTopKV2", {Input({4, -1}), Input({5}, kI32), Int(1)}),
      ops::IsInvalid(HasSubstr(
          "targets has shape [5]; expected predictions [n, ?] (which is [4,?]), targets [n]")));
}

TEST_F(Inference, FindsRanksThatTheOpFixes) {
  EXPECT_EQ(Shape("MatMul", {Unranked(), Input({3, 4})}), "[?,4]");
  EXPECT_EQ(Shape("MatMul", {Unranked(), Unranked()}), "[?,?]");
  EXPECT_EQ(Shape("Reshape", {Unranked(), Ints({-1, 4})}), "[?,4]");
  EXPECT_EQ(Shape("Shape", {Unranked()}), "[?]");
}

TEST_F(Inference, RejectsWhatNoSizesFit) {
  EXPECT_THAT(Try("MatMul", {Input({-1, 3}), Input({4, 5})}), ops::IsInvalid(HasSubstr("[?,3]")));
  EXPECT_EQ(Shape("AddV2", {Input({-1, -1, -1, 3}), Input({-1, -1, -1, 4})}), "error");
  EXPECT_EQ(Shape("ConcatV2", {Input({-1, 3}), Input({5, 4}), Int(0)}), "error");
  EXPECT_EQ(Shape("Sum", {Input({-1, 3}), Ints({5})}), "error");
  EXPECT_EQ(Shape("Reshape", {Input({2, 3}), Ints({7})}), "error");
}

TEST_F(Inference, FollowsSizesThroughTensors) {
  const Port x = Input({-1, 6, 4});
  const Port sizes = Op("Pack", {SizeOf(x, 0), Op("Mul", {SizeOf(x, 1), SizeOf(x, 2)})});
  EXPECT_EQ(Shape("Reshape", {x, sizes}), "[?,24]");
  EXPECT_EQ(Shape("Fill", {Op("Shape", {x}), Int(0)}), "[?,6,4]");
  EXPECT_THAT(Value(SizeOf(x, 2)), ElementsAre(4));
  EXPECT_THAT(Value(sizes), ElementsAre());
}

TEST_F(Inference, FollowsSizesThroughTheOpsOfAReductionsGradient) {
  const Port x = Input({-1, 6, 4});
  const Port kept = Op("DynamicStitch", {Ints({0, 1, 2}), Ints({1}), Op("Shape", {x}), Ints({1})},
                       {{"N", int64_t{2}}});
  EXPECT_EQ(Shape("Fill", {kept, Int(0)}), "[?,1,4]");
  EXPECT_THAT(Value(Op("ListDiff", {Ints({0, 1, 2}), Ints({1})})), ElementsAre(0, 2));
}

TEST_F(Inference, LooksIntoTheFunctionThatANodeCalls) {
  const auto define = [&](const std::string& name, const std::string& callee) {
    proto::FunctionDef def;
    def.mutable_signature()->set_name(name);
    for (auto* argument :
         {def.mutable_signature()->add_input_arg(), def.mutable_signature()->add_output_arg()})
      argument->set_type(static_cast<int>(kF32));
    def.mutable_signature()->mutable_input_arg(0)->set_name("x");
    def.mutable_signature()->mutable_output_arg(0)->set_name("y");
    proto::NodeDef& node = *def.add_node_def();
    node.set_name("node");
    node.set_op(callee);
    node.add_input("x");
    (*node.mutable_attr())["T"].set_type(static_cast<int>(kF32));
    (*def.mutable_ret())["y"] = "node:y:0";
    EXPECT_TRUE(graph.functions().Add(def).ok());
    return ToString(
        InfoOf({graph.Add(*graph.FindOp(name).value(), {}, {Input({-1, 3})}, name).value(), 0})
            .shape);
  };
  EXPECT_EQ(define("inner", "Neg"), "[?,3]");
  EXPECT_EQ(define("outer", "inner"), "[?,3]");
  EXPECT_EQ(define("endless", "endless"), "[*]");
}

TEST_F(Inference, EvaluatesLargeValuesOnlyWhenAsked) {
  const Port sum = Op("Sum", {Op("Range", {Int(0), Int(5000), Int(1)}), Int(0)});
  EXPECT_FALSE(InfoOf(sum).is_constant());
  EXPECT_THAT(Value(sum), ElementsAre(12497500));
  EXPECT_THAT(Value(Op("Sum", {Op("Fill", {Ints({2e9}), Int(1)}), Int(0)})), ElementsAre());
  EXPECT_THAT(Value(Op("FloorDiv", {Int(1), Int(0)})), ElementsAre());
}

TEST_F(Inference, AnEditReachesWhatDependsOnIt) {
  const Port sizes = Op("Identity", {Ints({2, 3})});
  const Port y = Op("Neg", {Op("Reshape", {Input({6}), sizes})});
  ASSERT_TRUE(graph.SetInput({sizes.node, 0}, Ints({3, 2})).ok());
  EXPECT_EQ(ToString(InfoOf(y).shape), "[3,2]");
  ASSERT_TRUE(graph.SetInput({sizes.node, 0}, sizes).ok());
  EXPECT_THAT(Value(sizes), ElementsAre());
}

TEST_F(Inference, KnowsAVariablesShapeThroughItsHandle) {
  const Port handle =
      Op("Identity",
         {Op("VarHandleOp", {}, {{"dtype", kF32}, {"shape", PartialShape{true, {-1, 2}}}})});
  EXPECT_EQ(Shape("ReadVariableOp", {handle}, {{"dtype", kF32}}), "[?,2]");
  EXPECT_EQ(Shape("Fill", {Op("VariableShape", {handle}), Int(0)}), "[?,2]");
  EXPECT_FALSE(Try("ReadVariableOp", {handle}, {{"dtype", kI32}}).ok());
  EXPECT_FALSE(Try("AssignVariableOp", {handle, Input({2, 3})}).ok());
}

TEST_F(Inference, AReferenceVariableMayChangeItsShape) {
  const Port variable = Op("VariableV2", {}, {{"dtype", kF32}, {"shape", PartialShape{true, {2}}}});
  EXPECT_EQ(Shape("Assign", {variable, Input({-1})}), "[2]");
  EXPECT_EQ(Shape("Assign", {variable, Input({3, 4})}, {{"validate_shape", false}}), "[3,4]");
}

TEST_F(Inference, TheOlderVariableWritesAnUnknownShapeAsAScalars) {
  const NamedValues scalar = {{"dtype", kF32}, {"shape", PartialShape{true, {}}}};
  EXPECT_EQ(Shape("Variable", {}, scalar), "[*]");
  EXPECT_EQ(Shape("VariableV2", {}, scalar), "[]");
  EXPECT_EQ(Shape("Variable", {}, {{"dtype", kF32}, {"shape", PartialShape{true, {2}}}}), "[2]");
}

// Whatever is hidden of a valid call's shapes, the call stays valid and its result stays possible.
TEST_F(Inference, HidingSizesNeverContradictsTheFullAnswer) {
  struct Call {
    const char* op;
    std::vector<Dims> shapes;
    std::vector<Port> constants;
    NamedValues attrs;
  };
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): repeatable
  for (int trial = 0; trial < 40; ++trial) {
    const auto draw = [&] { return static_cast<int64_t>(random() % 7); };
    const int64_t a = draw();
    const int64_t b = draw();
    const int64_t c = draw();
    const auto real = [](int64_t size) { return static_cast<double>(size); };
    for (const Call& call : std::vector<Call>{
             {"Mul", {{a, 1, c}, {b, c}}},
             {"BatchMatMulV2", {{c, a, b}, {1, b, c}}},
             {"ConcatV2", {{a, b, c}, {a, c, c}}, {Int(1)}},
             {"Pack", {{a, b}, {a, b}}, {}, {{"axis", int64_t{1}}}},
             {"Unpack", {{a + 1, b}}, {}, {{"num", a + 1}}},
             {"Reshape", {{a, b, c + 1}}, {Ints({-1, real(c + 1)})}},
             {"Reshape", {{a, b, c}}, {Ints({real(c), real(a * b)})}},
             {"Slice", {{a + b, c}}, {Ints({real(a), 0}), Ints({real(b), -1})}},
             {"StridedSlice", {{a, b}}, {Ints({real(c), -2}), Ints({-1, 9}), Ints({2, 1})}},
             {"BroadcastTo", {{1, b}}, {Ints({real(a), real(c), real(b)})}},
             {"Tile", {{a, b}}, {Ints({real(c), 2})}},
             {"BiasAdd", {{a, b}, {b}}},
             {"Squeeze", {{a, b, c}}}}) {
      const auto infer = [&](bool hides) {
        std::vector<Port> inputs;
        for (Dims shape : call.shapes) {
          for (int64_t& size : shape) size = hides && random() % 2 == 0 ? -1 : size;
          inputs.push_back(hides && random() % 8 == 0 ? Unranked() : Input(shape));
        }
        inputs.insert(inputs.end(), call.constants.begin(), call.constants.end());
        return Try(call.op, inputs, call.attrs);
      };
      const PartialShape full = InfoOf({infer(false).value(), 0}).shape;
      const absl::StatusOr<const Node*> partial = infer(true);
      ASSERT_TRUE(partial.ok()) << partial.status();
      EXPECT_EQ(Merge(full, InfoOf({*partial, 0}).shape).status(), absl::OkStatus())
          << call.op << " in trial " << trial;
    }
  }
}

}  // namespace
}  // namespace keen::graph
