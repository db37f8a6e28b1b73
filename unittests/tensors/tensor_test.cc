// Making, printing and misusing tensors.
#include <cmath>
#include <sstream>

#include "unittests/autodiff/testing.h"

namespace keen {
namespace {

template <typename T>
std::string Printed(const T& value) {
  return (std::ostringstream() << value).str();
}

auto Invalid(const std::string& text) { return Fails(TF_INVALID_ARGUMENT, text); }

TEST(Tensor, IsMadeFromAList) {
  EXPECT_THAT(Tensor({2}, {1.F, 2.F}).values(), ElementsAre(1, 2));
  EXPECT_EQ(Tensor({1}, {1}).dtype(), TF_INT32);
  EXPECT_EQ(Tensor({}, {true}).numel(), 1);
  EXPECT_EQ(Zeros({2, 3}).numel(), 6);
  EXPECT_THAT([] { return Tensor({2, 2}, {1.F}); }, Invalid("1 values for the shape [2,2]"));
}

TEST(Tensor, CompoundAssignmentLeavesCopiesAlone) {
  const Tensor original = Floats({1, 2});
  Tensor x = original;
  x += original;
  x *= 3;
  x -= Variable(original);
  x /= 0.5;
  x %= 7;
  EXPECT_THAT(x.values(), ElementsAre(3, 6));
  EXPECT_THAT(original.values(), ElementsAre(1, 2));
}

TEST(Tensor, NumbersKeepAllTheirDigits) {
  EXPECT_EQ(Where(Tensor(false), Tensor(uint64_t{0}), UINT64_MAX).item<uint64_t>(), UINT64_MAX);
  EXPECT_THAT([] { return Clip(Tensor(1), 0.5, 2); }, Invalid("int32"));
}

TEST(Tensor, Prints) {
  EXPECT_EQ(Printed(Tensor({2, 2}, {1.5F, -2.F, 0.1F, 4.F})), "[[1.5,  -2],\n [0.1,   4]]");
  EXPECT_EQ(Printed(Variable(Tensor(3))), "3");
  EXPECT_EQ(Printed(Tensor({2}, {true, false})), "[ true, false]");
  EXPECT_EQ(Printed(Scalar(0.1, TF_HALF)), "0.1");
  EXPECT_EQ(Printed(Scalar(0.1, TF_BFLOAT16)), "0.1");
  EXPECT_EQ(Printed(Tensor({1}, {std::complex<float>(1, -2)})), "[1-2j]");
  EXPECT_EQ(Printed(Op("AsString", {Tensor(7)}).Result()), "\"7\"");
  EXPECT_EQ(Printed(Zeros({0, 3})), "[]");
  EXPECT_EQ(Printed(Arange(2000)), "[   0,    1,    2, ..., 1997, 1998, 1999]");
  EXPECT_THAT(ToString(Arange(2000), /*summarise=*/false), HasSubstr("1000"));
  EXPECT_EQ(Printed(Tensor()), "<null>");
  EXPECT_EQ(Printed(Variable(Tensor(3)).resource()), "<resource[]>");
  EXPECT_THAT([] { Checked(KEEN_TensorHandleToString, nullptr, true, nullptr); },
              Invalid("text is null"));
}

TEST(Tensor, TracingKeepsTheSizesThatAreKnown) {
  const Function function("sizes", {{TF_FLOAT, {-1, 4, 6}}}, [](const Tensors& inputs) {
    const Tensor& x = inputs[0];
    EXPECT_EQ(Printed(x), "<traced f32[?,4,6]>");
    EXPECT_EQ(x.numel(), -1);
    EXPECT_THAT(Flatten(x, 1).shape(), ElementsAre(-1, 24));
    EXPECT_THAT(Flatten(x, 0, 1).shape(), ElementsAre(-1, 6));
    EXPECT_THAT(Unflatten(x, 2, {-1, 2}).shape(), ElementsAre(-1, 4, 3, 2));
    EXPECT_THAT(Repeat(x, 2, 1).shape(), ElementsAre(-1, 8, 6));
    EXPECT_THAT(Tril(x).shape(), ElementsAre(-1, 4, 6));
    EXPECT_THAT(Sort(x).shape(), ElementsAre(-1, 4, 6));
    EXPECT_THAT(Pad(x, {{0, 0}, {1, 1}, {0, 0}}).shape(), ElementsAre(-1, 6, 6));
    EXPECT_THAT(TakeAlongAxis(x, ArgSort(x)).shape(), ElementsAre(-1, 4, 6));
    EXPECT_THAT(Arange(SizeOf(x, 1)).shape(), ElementsAre(4));
    EXPECT_THAT(Arange(3, TF_FLOAT).shape(), ElementsAre(3));
    EXPECT_THAT(Arange(0.5, 3).shape(), ElementsAre(3));
    EXPECT_THAT(Eye(3).shape(), ElementsAre(3, 3));
    EXPECT_THAT((x[{kAll, Range(1, 3), -1}].shape()), ElementsAre(-1, 2));
    EXPECT_THAT(ConvTranspose2D(x[{kAll, kNewAxis}], Ones({2, 2, 5, 6}), 2).shape(),
                ElementsAre(-1, 2, 8, 5));
    EXPECT_THAT([&] { return Unstack(x); }, Invalid("is not known while tracing"));
    return Tensors{x};
  });
}

TEST(Tensor, ANullOneSaysSo) {
  const Tensor null;
  const Tensor x = Floats({1});
  const auto says = Invalid("; a tape gives null for a source");
  EXPECT_THAT([&] { return 0.1 * null; }, says);
  EXPECT_THAT([&] { return x - null; }, says);
  EXPECT_THAT([&] { Variable(x) -= null; }, says);
  EXPECT_THAT([&] { return Sum(null); }, says);
  EXPECT_THAT([&] { return Exp(null); }, says);
  EXPECT_THAT([&] { return MatMul(x, null); }, says);
  EXPECT_THAT([&] { return Concat({null}); }, says);
  EXPECT_THAT([&] { return Where(x > 0, null, 0); }, says);
  EXPECT_THAT([&] { return null[0]; }, says);
  EXPECT_THAT([&] { return x[null]; }, says);
  EXPECT_THAT([&] { return null.shape(); }, says);
  EXPECT_THAT([&] { return null.item(); }, says);
}

TEST(Tensor, MistakesAreNamed) {
  const Tensor x = Zeros({2, 3});
  EXPECT_THAT([&] { return x.values<int64_t>(); }, Invalid("has dtype f32, and was read as i64"));
  EXPECT_EQ(DTypeName(static_cast<TF_DataType>(31)), "invalid");
  EXPECT_THAT([&] { return x.size(-3); }, Invalid("no dimension -3"));
  EXPECT_THAT([&] { return Softmax(x, 2); }, Invalid("Softmax: the shape [2,3] has no axis 2"));
  EXPECT_THAT([&] { return Flatten(x, 1, 0); }, Invalid("axis 1 is after axis 0"));
  EXPECT_THAT([&] { return Unflatten(x, 1, {2, -1}); }, Invalid("Reshape"));
  EXPECT_THAT([&] { return Unflatten(x, 1, {INT64_MAX, 4, -1}); }, Invalid("64 bits"));
  EXPECT_THAT([&] { return Split(x, 0); }, Invalid("Split: got 0 pieces"));
  EXPECT_THAT([&] { return Split(x, INT64_MAX); }, Invalid("expected 1 to 65536"));
  EXPECT_THAT([&] { return Concat({}); }, Invalid("Concat: got 0 pieces"));
  EXPECT_THAT([&] { return Einsum("ij,jk", x); }, Invalid("has 2 operands, but got 1"));
  EXPECT_THAT([&] { return Tril(x[0]); }, Invalid("expected at least 2 axes"));
  EXPECT_THAT([&] { return Var(Arange(3)); }, Invalid("the dtype is i32"));
  EXPECT_THAT([&] { return TakeAlongAxis(x, Arange(2)); }, Invalid("as many axes as [2,3]"));
  EXPECT_THAT([&] { return Conv1D(x, x); }, Invalid("the input has the shape [2,3]"));
  const Tensor image = Ones({1, 1, 1, 1});
  EXPECT_THAT([&] { return ConvTranspose2D(image, image, 2, 0, 2); }, Invalid("output padding"));
}

TEST(Tensor, AllCloseTreatsInfinitiesAndNanAsNumpyDoes) {
  EXPECT_TRUE(AllClose(Floats({1, INFINITY}), Floats({1.000001F, INFINITY})));
  EXPECT_FALSE(AllClose(Floats({1, 2}), 1));
  EXPECT_FALSE(AllClose(Floats({1}), Floats({INFINITY})));
  EXPECT_FALSE(AllClose(Floats({NAN}), Floats({NAN})));
  EXPECT_TRUE(AllClose(Tensor(uint8_t{1}), 2, 0, 1));
}

TEST(Tensor, EdgesOfTheFunctions) {
  EXPECT_EQ(LogSumExp(Floats({-INFINITY, -INFINITY})).item(), -INFINITY);
  EXPECT_EQ(Printed(Sort(Floats({2, NAN, -1, 3}))), "[ -1,   2,   3, nan]");
  EXPECT_EQ(Printed(Sort(Floats({2, NAN, 3}), 0, true)), "[  3,   2, nan]");
  EXPECT_THAT(Sort(Tensor({2}, {1, INT32_MIN})).values<int>(), ElementsAre(INT32_MIN, 1));
  EXPECT_THAT(Unflatten(Zeros({0, 6}), 1, {2, -1}).shape(), ElementsAre(0, 2, 3));
  EXPECT_THAT(Sort(Zeros({2, 0})).shape(), ElementsAre(2, 0));
  EXPECT_THAT(Unstack(Zeros({0, 2})), testing::IsEmpty());
  // The variance is beyond the range of f16.
  EXPECT_EQ(Printed(Std(Cast(Floats({-1000, 1000}), TF_HALF))), "1000");
  const Tensor z({1, 2}, {std::complex<float>(0, 1), std::complex<float>(0, -1)});
  EXPECT_EQ(Printed(MatMulTransposed(z, z)), "[[-2+0j]]");
  EXPECT_EQ(Var(z).item(), 1);
}

}  // namespace
}  // namespace keen
