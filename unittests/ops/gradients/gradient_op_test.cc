#include "lib/ops/gradient_op.h"

#include <cmath>

#include "gtest/gtest.h"
#include "unittests/ops/gradients/finite_differences.h"

namespace keen::ops {
namespace {

// With the outputs standing in for their gradients.
Call GradientOf(absl::string_view op, std::vector<HostTensor> inputs,
                const NamedValues& attrs = {}) {
  const Call call = Call::Of(FindOp(op), std::move(inputs), attrs);
  return call.Gradient(call.Run());
}

std::string CodeOf(const Call& call) { return Mnemonics(Unwrap(call.Expand()).program); }

std::vector<int> OperandsRead(const Call& call) {
  const Expansion expansion = Unwrap(call.Expand());
  std::vector<int> read;
  for (Source source : expansion.inputs) {
    if (source.kind == Source::kOperand) read.push_back(source.index);
  }
  return read;
}

void Set(Call& call, absl::string_view attr, AttrValue value) {
  call.attrs[call.op->FindAttr(attr)] = std::move(value);
}

TEST(GradientCodeTest, MatmulGivesTwoMatmuls) {
  EXPECT_EQ(CodeOf(GradientOf("MatMul", {Floats({2, 3}), Floats({3, 4})})),
            "transpose dot transpose dot");
  const Call transposed = GradientOf("MatMul", {Floats({3, 2}), Floats({4, 3})},
                                     {{"transpose_a", true}, {"transpose_b", true}});
  const Program program = Unwrap(transposed.Expand()).program;
  for (ValueId result : program.results)
    EXPECT_EQ(program.DefinitionOf(result).opcode, Opcode::kDot);
}

TEST(GradientCodeTest, IsWhatOneWouldWrite) {
  EXPECT_EQ(CodeOf(GradientOf("BiasAdd", {Floats({2, 3}), Floats({3})})), "reduce_sum");
  EXPECT_EQ(CodeOf(GradientOf("Mean", {Floats({2, 3}), Int(1)})), "constant div reshape broadcast");
  EXPECT_EQ(CodeOf(GradientOf("Split", {Int(0), Floats({6})}, {{"num_split", 3}})), "concatenate");
  EXPECT_EQ(CodeOf(GradientOf("Square", {Floats({3})})), "constant mul mul");
}

TEST(GradientCodeTest, ReadsOutputsAndDoesNotRecomputeThem) {
  for (const char* op :
       {"Exp", "Tanh", "Sigmoid", "Relu", "Elu", "Sqrt", "Softmax", "LogSoftmax"}) {
    EXPECT_THAT(OperandsRead(GradientOf(op, {Positive({3})})), ElementsAre(1, 2)) << op;
  }
}

TEST(GradientCodeTest, F16IsComputedWideAndMovedAsItIs) {
  const HostTensor x = MakeTensor({kF16, {2}}, {1, 2});
  EXPECT_EQ(CodeOf(GradientOf("AddN", {x, x})), "");
  const Program program = Unwrap(GradientOf("Tanh", {x}).Expand()).program;
  for (const Instruction& each : program.instructions) {
    EXPECT_FALSE(IsArithmetic(each.opcode) && IsHalf(each.type.dtype));
  }
}

TEST(GradientCodeTest, SliceStartsStayArguments) {
  const auto key = [](double start) {
    return Encode(
        Unwrap(GradientOf("Slice", {Floats({9}), Ints({start}), Ints({3})}).Expand()).program);
  };
  EXPECT_EQ(key(0), key(5));
}

TEST(GradientOpTest, DropsTheForwardChecks) {
  EXPECT_THAT(Unwrap(GradientOf("GatherV2", {Floats({3}), Ints({1}), Int(0)}).Expand()).checks,
              IsEmpty());
}

TEST(GradientOpTest, CheckNumericsChecksItsGradient) {
  const Expansion expansion = Unwrap(
      GradientOf("CheckNumerics", {Floats({1})}, {{"message", std::string("loss")}}).Expand());
  ASSERT_EQ(expansion.checks.size(), 1);
  EXPECT_EQ(expansion.checks[0].operand, 2);
  EXPECT_THAT(expansion.checks[0].test(Exactly({1}, {NAN})),
              IsInvalid(HasSubstr("in the gradient")));
}

TEST(GradientOpTest, SaysWhichResultsAreUnconnected) {
  const auto unconnected = [](const Call& call) {
    const Expansion expansion = Unwrap(call.Expand());
    std::vector<bool> flags;
    flags.reserve(expansion.results.size());
    for (const Expansion::Result& result : expansion.results)
      flags.push_back(result.is_unconnected);
    return flags;
  };
  EXPECT_THAT(unconnected(GradientOf("Floor", {Floats({2})})), ElementsAre(true));
  EXPECT_THAT(unconnected(GradientOf("Sign", {Floats({2})})), ElementsAre(false));
  EXPECT_THAT(unconnected(GradientOf("Mul", {Floats({0}), Floats({})})), ElementsAre(false, false));
  const Call neg = GradientOf("Neg", {Floats({2})});
  EXPECT_THAT(unconnected(neg.Gradient(neg.Run())), ElementsAre(true, true, false));
}

TEST(GradientOpTest, TruncatingCastPassesItsGradient) {
  const Call call = GradientOf("Cast", {Exactly({1}, {1.5})}, {{"DstT", kF32}, {"Truncate", true}});
  EXPECT_THAT(NumbersOf(call.Run()[0]), ElementsAre(1.5));
}

TEST(GradientOpTest, RejectsShapesThatAreNotTheOutputs) {
  Call call = GradientOf("Exp", {Floats({2, 3})});
  call.inputs[2] = Floats({3});
  EXPECT_THAT(call.Expand(),
              IsInvalid("_GradientOfExp: the gradient of output 0 has shape [3]; expected [2,3]"));
  call.inputs[1] = Floats({3});
  EXPECT_THAT(call.Expand(), IsInvalid("_GradientOfExp: output 0 has shape [3]; expected [2,3]"));
}

TEST(GradientOpTest, RejectsBadPositions) {
  const auto with = [](absl::string_view attr, AttrValue value) {
    Call call = GradientOf("Mul", {Floats({2}), Floats({2})});
    Set(call, attr, std::move(value));
    return call.Expand();
  };
  for (const Dims& wanted : {Dims{1, 0}, Dims{0, 0}, Dims{-1, 0}, Dims{0, 2}, Dims{0, INT64_MAX}}) {
    EXPECT_THAT(with("wanted_1", wanted),
                IsInvalid(HasSubstr("expected increasing positions in [0, 2)")));
  }
  EXPECT_THAT(with("given_1", Dims{1}), IsInvalid(HasSubstr("positions in [0, 1)")));
  EXPECT_THAT(with("given_1", Dims{}), IsInvalid(HasSubstr("0 positions and 1 dtypes")));
  EXPECT_THAT(with("Twanted_1", std::vector{kF64, kString}),
              IsInvalid(HasSubstr("is string; expected f64")));
}

TEST(GradientOpTest, IsFoundByNameUpToTheHighestOrder) {
  const OpDef* op = &FindOp("Sin");
  EXPECT_EQ(FindGradientOp(TensorOps(), "Sin"), nullptr);
  EXPECT_EQ(FindGradientOp(TensorOps(), "_GradientOfNothing"), nullptr);
  for (int order = 1; order <= 12; ++order) {
    op = Unwrap(GradientOpOf(*op));
    EXPECT_EQ(FindGradientOp(TensorOps(), op->name), op);
  }
  EXPECT_THAT(GradientOpOf(*op), FailsWith(absl::StatusCode::kUnimplemented,
                                           HasSubstr("Sin: no derivative of order 13")));
  EXPECT_EQ(FindGradientOp(TensorOps(), "_GradientOf" + op->name), nullptr);
}

}  // namespace
}  // namespace keen::ops
