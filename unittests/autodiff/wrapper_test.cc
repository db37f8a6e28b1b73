#include "unittests/autodiff/testing.h"

namespace keen {
namespace {

TEST(Wrapper, TensorHasTheTypeOfItsValues) {
  const Tensor x({2, 1}, std::vector<int64_t>{1, int64_t{1} << 60});
  EXPECT_EQ(x.dtype(), TF_INT64);
  EXPECT_THAT(x.shape(), ElementsAre(2, 1));
  EXPECT_EQ(x.size(-1), 1);
  EXPECT_THAT((x + 1).values<int64_t>(), ElementsAre(2, (int64_t{1} << 60) + 1));
  EXPECT_THAT(Tensor({2}, std::vector{true, false}).values<bool>(), ElementsAre(true, false));
  const Tensor i({}, std::vector{std::complex<float>(0, 1)});
  EXPECT_EQ((2 * i * i).item<std::complex<float>>(), -2.0F);
}

TEST(Wrapper, MisuseThrows) {
  const auto invalid = Fails(TF_INVALID_ARGUMENT);
  EXPECT_THAT([] { Tensor({3}, std::vector<float>{1}); }, invalid);
  EXPECT_THAT([] { Tensor({-1}, std::vector<float>{1}); }, invalid);
  EXPECT_THAT([] { Tensor(1).values<float>(); }, invalid);
  EXPECT_THAT([] { Floats({1, 2}).item(); }, invalid);
  EXPECT_THAT([] { Tensor().values(); }, invalid);
  EXPECT_THAT([] { Exp(Tensor()); }, invalid);
  EXPECT_THAT([] { return Tensor(1.0F) + Tensor(1.0); }, Fails(TF_INVALID_ARGUMENT, "AddV2"));
}

TEST(Wrapper, ANumberMustFitTheIntegersBesideIt) {
  const Tensor byte = Cast(Tensor(1), TF_UINT8);
  EXPECT_THAT([] { return Tensor(1) < 1.5; }, Fails(TF_INVALID_ARGUMENT, "int32"));
  EXPECT_THAT([] { return NAN * Tensor(1); }, Fails(TF_INVALID_ARGUMENT, "nan"));
  EXPECT_THAT([&] { return byte < 256; }, Fails(TF_INVALID_ARGUMENT, "uint8"));
  EXPECT_THAT([&] { return -1 < byte; }, Fails(TF_INVALID_ARGUMENT, "uint8"));
  EXPECT_EQ((byte * 255).item<uint8_t>(), 255);
  EXPECT_EQ((Tensor(1) * 2.0 + INT32_MIN).item<int32_t>(), INT32_MIN + 2);
}

TEST(Wrapper, UnknownOpNamesTheNearest) {
  EXPECT_THAT([] { Op("conv2d"); }, Fails(TF_NOT_FOUND, R"("conv2d"; the nearest op is "Conv2D")"));
  EXPECT_THAT([] { Op("LogSoftmx"); }, Fails(TF_NOT_FOUND, R"(the nearest op is "LogSoftmax")"));
}

TEST(Wrapper, UnknownAttributeNamesTheNearest) {
  const Tensor x = Full({2, 2}, 1);
  EXPECT_THAT([&] { Op("MatMul", {x, x}).Bool("transposeB", true); },
              Fails(TF_INVALID_ARGUMENT, R"("transposeB"; the nearest is "transpose_b")"));
  EXPECT_THAT([] { Op("VarHandleOp").Dims("shap", {1}); }, Fails(TF_INVALID_ARGUMENT, "\"shape\""));
  EXPECT_EQ(Sum(Op("MatMul", {x, x}).Bool("_XlaCompile", true).Result()).item(), 8);
}

TEST(Wrapper, ReadsLikeNumPy) {
  const Tensor x = Reshape(Floats({1, 2, 3, 4, 5, 6}), {2, -1});
  EXPECT_THAT(Sum(12 / x - 1, {0}).values(),
              testing::Pointwise(testing::FloatEq(), {13.0F, 6.4F, 4.0F}));
  EXPECT_THAT(Max(x, {-1}, true).shape(), ElementsAre(2, 1));
  EXPECT_EQ(Mean(MatMul(x, Transpose(x))).item(), 38.75);
  EXPECT_THAT(Where((x > 1) & ~(x >= 5), x, -x).values(), ElementsAre(-1, 2, 3, 4, -5, -6));
  EXPECT_THAT(Concat({Slice(x, {1, 1}, {1, -1}), Full({1, 1}, 9)}, 1).values(),
              ElementsAre(5, 6, 9));
  EXPECT_THAT(Gather(x, ArgMax(Floats({0, 1}), 0)).values(), ElementsAre(4, 5, 6));
  EXPECT_THAT(Stack({x, x}, -1).shape(), ElementsAre(2, 3, 2));
}

TEST(Wrapper, VariableCopiesShareAndReadingsStay) {
  const Variable v(Floats({1, 2}));
  const std::vector<Variable> copies = {v};
  const Tensor before = v;
  v += Floats({10, 10});
  EXPECT_THAT((copies[0] * 2).values(), ElementsAre(22, 24));
  EXPECT_THAT(before.values(), ElementsAre(1, 2));
}

}  // namespace
}  // namespace keen
