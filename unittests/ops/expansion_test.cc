#include "gtest/gtest.h"
#include "unittests/ops/testing.h"

namespace keen::ops {
namespace {

constexpr int64_t kHuge = int64_t{1} << 40;

// Expand must not look at the values of an operand that is not a constant input.
HostTensor Unread(DType dtype, Dims shape) { return {{dtype, std::move(shape)}, nullptr}; }

HostTensor Ints(const Dims& values) {
  return Unwrap(HostTensor::FromValues<int64_t>({kI64, {std::ssize(values)}}, values));
}

HostTensor Scalar(DType dtype, double number) { return MakeTensor({dtype, {}}, {number}); }

// Infers type attributes from the inputs, none of which may be a list.
absl::StatusOr<Expansion> ExpandOp(absl::string_view name, const std::vector<HostTensor>& inputs,
                                   const NamedValues& values = {}) {
  const OpDef& op = FindOp(name);
  AttrValues attrs = MakeAttrs(op, values);
  std::vector<DType> dtypes;
  std::vector<TensorType> types;
  std::vector<HostTensor> constants;
  for (size_t i = 0; i < inputs.size(); ++i) {
    dtypes.push_back(inputs[i].type.dtype);
    types.push_back(inputs[i].type);
    if (op.inputs[i].type_attr != kNoAttr) attrs[op.inputs[i].type_attr] = dtypes.back();
    if (op.inputs[i].is_constant) constants.push_back(inputs[i]);
  }
  return Expand(Unwrap(Bind(op, attrs, dtypes)), types, constants);
}

std::vector<int64_t> KeyOf(absl::string_view name, const std::vector<HostTensor>& inputs,
                           const NamedValues& values = {}) {
  return Encode(Unwrap(ExpandOp(name, inputs, values)).program);
}

// The kind of source of the first result, which must need no program.
Source::Kind FreeResult(const absl::StatusOr<Expansion>& expansion) {
  EXPECT_EQ(Unwrap(expansion).program.value_count(), 0);
  return Unwrap(expansion).results[0].source.kind;
}

TEST(ExpandTest, SliceStartsAreArguments) {
  const HostTensor x = Unread(kF32, {100, 8});
  EXPECT_EQ(KeyOf("Slice", {x, Ints({0, 0}), Ints({10, -1})}),
            KeyOf("Slice", {x, Ints({70, 0}), Ints({10, -1})}));
  EXPECT_EQ(KeyOf("StridedSlice", {x, Ints({20}), Ints({10}), Ints({-3})}),
            KeyOf("StridedSlice", {x, Ints({-1}), Ints({-11}), Ints({-3})}));
}

TEST(ExpandTest, FloatAttributesAndRangeBoundsAreArguments) {
  const HostTensor x = Unread(kF32, {4});
  EXPECT_EQ(KeyOf("LeakyRelu", {x}), KeyOf("LeakyRelu", {x}, {{"alpha", 0.01F}}));
  EXPECT_EQ(KeyOf("Range", {Scalar(kI32, 0), Scalar(kI32, 5), Scalar(kI32, 1)}),
            KeyOf("Range", {Scalar(kI32, 9), Scalar(kI32, 0), Scalar(kI32, -2)}));
}

TEST(ExpandTest, IdentityAliasesEveryDType) {
  for (int number = 1; number < kDTypeCount; ++number) {
    const HostTensor x = Unread(DType{number}, {});
    EXPECT_EQ(FreeResult(ExpandOp("Identity", {x})), Source::kOperand);
    EXPECT_EQ(FreeResult(ExpandOp("Reshape", {x, Ints({1, -1})})), Source::kOperand);
    EXPECT_EQ(FreeResult(ExpandOp("Cast", {x}, {{"DstT", DType{number}}})), Source::kOperand);
  }
}

TEST(ExpandTest, OpsThatChangeNothingAliasTheirInput) {
  const HostTensor x = Unread(kF16, {1, 5});
  EXPECT_EQ(FreeResult(ExpandOp("Tile", {x, Ints({1, 1})})), Source::kOperand);
  EXPECT_EQ(FreeResult(ExpandOp("Mean", {x, Ints({0})})), Source::kOperand);
  EXPECT_EQ(FreeResult(ExpandOp("StridedSlice", {x, Ints({0}), Ints({9}), Ints({4})})),
            Source::kOperand);
}

TEST(ExpandTest, ShapesAndEmptyResultsAreLiterals) {
  const absl::StatusOr<Expansion> shape = ExpandOp("Shape", {Unread(kString, {2, 3})});
  EXPECT_EQ(FreeResult(shape), Source::kLiteral);
  EXPECT_THAT(NumbersOf(Evaluate(*shape, {})[0]), ElementsAre(2, 3));
  EXPECT_EQ(FreeResult(ExpandOp("Softmax", {Unread(kF32, {kHuge, 0})})), Source::kLiteral);
}

TEST(ExpandTest, HalfSoftmaxWidensOnceAndDividesOncePerRow) {
  EXPECT_EQ(Mnemonics(Unwrap(ExpandOp("Softmax", {Unread(kBF16, {4, 9})})).program),
            "convert reduce_max reshape broadcast sub exp reduce_sum reshape constant div "
            "broadcast mul convert");
}

TEST(ExpandTest, ArgMaxSkipsNanAndTakesTheFirstTie) {
  const std::vector inputs = {MakeTensor({kF32, {2, 3}}, {NAN, 2, 2, NAN, NAN, NAN}),
                              Scalar(kI32, -1)};
  EXPECT_THAT(NumbersOf(Evaluate(Unwrap(ExpandOp("ArgMax", inputs)), inputs)[0]),
              ElementsAre(1, 0));
}

TEST(ExpandTest, MessageNamesTheOpAndTheShapes) {
  EXPECT_THAT(ExpandOp("MatMul", {Unread(kF32, {2, 3}), Unread(kF32, {4, 5})}),
              IsInvalid("MatMul: inner dimensions differ: [2,3] x [4,5]"));
}

TEST(ExpandTest, SizesThatOverflowAreRejected) {
  const HostTensor x = Unread(kF32, {4});
  const auto overflows = IsInvalid(HasSubstr("2^63 - 1"));
  EXPECT_THAT(ExpandOp("MatMul", {Unread(kF32, {kHuge, 0}), Unread(kF32, {0, kHuge})}), overflows);
  EXPECT_THAT(ExpandOp("AddV2", {Unread(kF32, {kHuge, 1}), Unread(kF32, {kHuge})}), overflows);
  EXPECT_THAT(ExpandOp("Tile", {x, Ints({int64_t{1} << 62})}), overflows);
  EXPECT_THAT(ExpandOp("Reshape", {x, Ints({kHuge, kHuge, -1})}), overflows);
  EXPECT_THAT(ExpandOp("Pad", {x, MakeTensor({kI64, {1, 2}}, {0x1p62, 0x1p62})}), overflows);
  EXPECT_THAT(ExpandOp("Range", {Ints({INT64_MIN}), Ints({INT64_MAX}), Ints({1})}), overflows);
  EXPECT_THAT(ExpandOp("Size", {Unread(kU8, {kHuge})}),
              IsInvalid(HasSubstr("does not fit in i32")));
}

TEST(ExpandTest, ExtremeSliceBoundsAreClampedOrRejected) {
  const HostTensor x = MakeTensor({kF32, {4}}, {0, 1, 2, 3});
  const std::vector inputs = {x, Ints({INT64_MAX}), Ints({INT64_MIN}), Ints({INT64_MIN})};
  EXPECT_THAT(NumbersOf(Evaluate(Unwrap(ExpandOp("StridedSlice", inputs)), inputs)[0]),
              ElementsAre(3));
  EXPECT_THAT(ExpandOp("Slice", {x, Ints({INT64_MIN}), Ints({-1})}),
              IsInvalid(HasSubstr("does not fit in [4]")));
}

TEST(ValueCheckTest, GatherNamesTheFirstIndexOutOfRange) {
  const Expansion expansion =
      Unwrap(ExpandOp("GatherV2", {Unread(kF32, {5}), Unread(kI32, {2, 2}), Scalar(kI32, 0)}));
  ASSERT_EQ(expansion.checks.size(), 1);
  const auto& [operand, test] = expansion.checks[0];
  EXPECT_EQ(operand, 1);
  EXPECT_TRUE(test(MakeTensor({kI32, {2, 2}}, {0, 4, 1, 1})).ok());
  EXPECT_THAT(test(MakeTensor({kI32, {2, 2}}, {0, 4, -1, 5})),
              IsInvalid("GatherV2: an index is not in [0, 5): indices[1,0] is -1"));
}

TEST(ValueCheckTest, CheckNumericsAliasesItsInputAndKeepsTheMessage) {
  const absl::StatusOr<Expansion> expansion =
      ExpandOp("CheckNumerics", {Unread(kF16, {})}, {{"message", "loss"}});
  EXPECT_EQ(FreeResult(expansion), Source::kOperand);
  EXPECT_THAT(expansion->checks.at(0).test(Scalar(kF16, INFINITY)),
              IsInvalid("CheckNumerics: loss: found NaN or an infinity: tensor is inf"));
}

TEST(ValueCheckTest, OnlyIntegerDivisionsThatHappenAreChecked) {
  const auto checks = [](DType dtype, int64_t size) {
    return Unwrap(ExpandOp("FloorDiv", {Unread(dtype, {size}), Unread(dtype, {})})).checks;
  };
  EXPECT_THAT(checks(kU8, 3).at(0).test(Scalar(kU8, 0)), IsInvalid(HasSubstr("division by zero")));
  EXPECT_THAT(checks(kU8, 0), IsEmpty());
  EXPECT_THAT(checks(kF32, 3), IsEmpty());
}

}  // namespace
}  // namespace keen::ops
