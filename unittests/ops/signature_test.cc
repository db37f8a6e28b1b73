#include "gtest/gtest.h"
#include "unittests/ops/testing.h"

namespace keen::ops {
namespace {

constexpr absl::StatusCode kNotFound = absl::StatusCode::kNotFound;

absl::StatusOr<Signature> BindOp(absl::string_view name, const NamedValues& attrs,
                                 const std::vector<DType>& inputs) {
  return Bind(FindOp(name), MakeAttrs(FindOp(name), attrs), inputs);
}

TEST(BindTest, FillsInDefaults) {
  const Signature signature = Unwrap(BindOp("ArgMax", {{"T", kF16}}, {kF16, kI32}));
  EXPECT_EQ(signature.attr<DType>("Tidx"), kI32);
  EXPECT_THAT(signature.output_dtypes, ElementsAre(kI64));
}

TEST(BindTest, FlattensLists) {
  const Signature concat =
      Unwrap(BindOp("ConcatV2", {{"N", 3}, {"T", kU8}}, {kU8, kU8, kU8, kI32}));
  EXPECT_THAT(concat.input_starts, ElementsAre(0, 3, 4));
  EXPECT_THAT(concat.constant_inputs, ElementsAre(3));
  const std::vector dtypes = {kResource, kC64};
  EXPECT_EQ(Unwrap(BindOp("IdentityN", {{"T", dtypes}}, dtypes)).output_dtypes, dtypes);
}

TEST(BindTest, EmptyListOfAnyKindSuitsAListAttribute) {
  const NamedValues attrs = {{"T", kF32}, {"squeeze_dims", std::vector<float>()}};
  EXPECT_THAT(Unwrap(BindOp("Squeeze", attrs, {kF32})).attr<Dims>("squeeze_dims"), IsEmpty());
}

TEST(BindTest, MissingAttributeHasTheCodeOfLibtensorflow) {
  EXPECT_THAT(BindOp("Cast", {{"SrcT", kF32}}, {kF32}),
              FailsWith(kNotFound, "Cast: attribute DstT is not set and has no default"));
  EXPECT_THAT(BindOp("AddN", {{"T", kF32}}, {kF32}), FailsWith(kNotFound, HasSubstr("N is not")));
  EXPECT_THAT(BindOp("Mul", {}, {}), IsInvalid(HasSubstr("T is not set")));
  EXPECT_THAT(BindOp("CheckNumerics", {{"T", kF32}}, {kF32}), IsInvalid(HasSubstr("message")));
}

TEST(BindTest, AllowedDTypeWithoutAKernelIsNotFound) {
  EXPECT_THAT(BindOp("RealDiv", {{"T", kI32}}, {kI32, kI32}),
              FailsWith(kNotFound, HasSubstr("input 0 (x) is i32, for which there is no kernel")));
}

TEST(BindTest, RejectsBadAttributes) {
  const auto bias_grad = [](AttrValue dtype, AttrValue format) {
    return BindOp("BiasAddGrad", {{"T", std::move(dtype)}, {"data_format", std::move(format)}},
                  {kF32});
  };
  EXPECT_THAT(bias_grad(kBool, {}), IsInvalid(HasSubstr("T is bool; expected one of f16, bf16")));
  EXPECT_THAT(bias_grad(DType{-7}, {}), IsInvalid(HasSubstr("T is -7 (not a dtype)")));
  EXPECT_THAT(bias_grad(kF32, "CHW"), IsInvalid(HasSubstr("expected one of NHWC, NCHW")));
  EXPECT_THAT(bias_grad(kF32, Dims{1}), IsInvalid(HasSubstr("list(int); expected string")));
  EXPECT_THAT(bias_grad(kF32, MalformedAttr{"why"}), IsInvalid(HasSubstr("malformed: why")));
  EXPECT_THAT(BindOp("AddN", {{"N", 0}}, {}), IsInvalid(HasSubstr("N is 0; expected at least 1")));
}

TEST(BindTest, RejectsBadInputs) {
  EXPECT_THAT(BindOp("MatMul", {{"T", kF32}}, {kF32, kF32, kF32}),
              IsInvalid("MatMul: has 3 inputs; expected 2"));
  EXPECT_THAT(
      BindOp("MatMul", {{"T", kF32}}, {kF32, kF64}),
      IsInvalid("MatMul: input 1 (b) is f64; expected f32 like input 0 (a), so cast one of them"));
}

TEST(BindTest, BoundsTheNumberOfOutputs) {
  EXPECT_THAT(BindOp("Split", {{"num_split", 2'000'000'000}, {"T", kF32}}, {kI32, kF32}),
              IsInvalid(HasSubstr("2000000000 tensors")));
}

TEST(ArgumentLengthTest, NeedsOnlyTheAttributeThatCounts) {
  const OpDef& split = FindOp("Split");
  const AttrValues attrs = MakeAttrs(split, {{"num_split", 4}});
  EXPECT_EQ(Unwrap(ArgumentLength(split, split.outputs[0], attrs)), 4);
  EXPECT_EQ(Unwrap(ArgumentLength(split, split.inputs[1], {})), 1);
  EXPECT_FALSE(ArgumentLength(split, split.outputs[0], {}).ok());
}

}  // namespace
}  // namespace keen::ops
