// Each form of signature in keen/ops.hpp.
#include "keen/ops.hpp"

#include <cstdint>
#include <limits>
#include <vector>

#include "unittests/autodiff/testing.h"

namespace keen {
namespace {

Tensor Matrix() { return {{2, 3}, {1.f, 2.f, 3.f, 4.f, 5.f, 6.f}}; }

bool IsText(const Tensor& x, const ops::Input& text) {
  return ops::All(ops::Reshape(ops::Equal(x, text), {-1}), 0).item<bool>();
}

TEST(TypedOps, TakeInputsThenAttributesThenOptions) {
  const Tensor x = Matrix();
  EXPECT_THAT(ops::Neg(x).values(), ElementsAre(-1, -2, -3, -4, -5, -6));
  EXPECT_THAT(ops::MatMul(x, x, {.transpose_b = true}).values(), ElementsAre(14, 32, 32, 77));
  EXPECT_THAT(ops::Cast(x, TF_INT32).values<int>(), ElementsAre(1, 2, 3, 4, 5, 6));
  const Tensor image = ops::Reshape(x, {1, 2, 3, 1});
  const Tensor filter = ops::Fill({1, 2, 1, 1}, 1.0);
  EXPECT_THAT(ops::Conv2D(image, filter, {1, 1, 1, 1}, "VALID").values(), ElementsAre(3, 5, 9, 11));
  EXPECT_THAT(
      ops::Conv2D(image, filter, {1, 1, 1, 1}, "VALID", {.dilations = {1, 1, 2, 1}}).values(),
      ElementsAre(4, 10));
  ops::NoOp();
}

TEST(TypedOps, OptionsStartAsTheOpsDefaults) {
  EXPECT_THAT(ops::LeakyRelu({-10.0, 1.0}).values(), ElementsAre(-2, 1));
  ops::LeakyReluOptions options;
  options.alpha = 0.5;
  EXPECT_THAT(ops::LeakyRelu({-10.0, 1.0}, options).values(), ElementsAre(-5, 1));
  EXPECT_EQ(ops::ArgMax(Matrix(), 1).dtype(), TF_INT64);
  EXPECT_EQ(ops::ArgMax(Matrix(), 1, {.output_type = TF_INT32}).dtype(), TF_INT32);
}

TEST(TypedOps, SeveralResultsHaveNames) {
  const auto [values, indices] = ops::TopKV2({3.0, 9.0, 5.0}, 2);
  EXPECT_THAT(values.values(), ElementsAre(9, 5));
  EXPECT_THAT(indices.values<int>(), ElementsAre(1, 2));
  EXPECT_THAT(ops::Unique({7, 8, 7}).idx.values<int>(), ElementsAre(0, 1, 0));
}

TEST(TypedOps, ListsOfResultsHaveTheLengthThatAttributesGive) {
  const Tensors columns = ops::Split(1, Matrix(), 3);
  ASSERT_EQ(columns.size(), 3);
  EXPECT_THAT(columns[2].values(), ElementsAre(3, 6));

  const Tensors fields = ops::DecodeCSV("1,2.5", {{0}, {0.0}});
  ASSERT_EQ(fields.size(), 2);
  EXPECT_EQ(fields[0].item<int>(), 1);
  EXPECT_EQ(fields[1].item(), 2.5);

  // Of the rows [1, 2], [] and [3], the last and the first.
  const auto [splits, values] = ops::RaggedGather({{0, 2, 2, 3}}, {1.0, 2.0, 3.0}, {2, 0}, 1);
  ASSERT_EQ(splits.size(), 1);
  EXPECT_THAT(splits[0].values<int64_t>(), ElementsAre(0, 1, 3));
  EXPECT_THAT(values.values(), ElementsAre(3, 1, 2));
}

TEST(TypedOps, ListsOfInputsAreBracesOrVectors) {
  const Tensor x = Floats({1, 2});
  EXPECT_THAT(ops::ConcatV2({x, {3}}, 0).values(), ElementsAre(1, 2, 3));
  EXPECT_THAT(ops::AddN(Tensors{x, x, x}).values(), ElementsAre(3, 6));
  EXPECT_THAT(ops::AddN(std::vector{Variable(x), Variable(x)}).values(), ElementsAre(2, 4));
  EXPECT_THAT(ops::Pack({x}).shape(), ElementsAre(1, 2));
}

TEST(TypedOps, NumbersTakeTheDTypeThatTheOpNeeds) {
  const Tensor x = Matrix();
  EXPECT_THAT(ops::Sum(x, 0).values(), ElementsAre(5, 7, 9));
  EXPECT_THAT(ops::Sum(x, {}).shape(), ElementsAre(2, 3));
  EXPECT_THAT(ops::Pad(x, {{0, 1}, {2, 0}}).shape(), ElementsAre(3, 5));
  EXPECT_THAT(ops::Slice(x, {1, 0}, {1, x.size(1)}).values(), ElementsAre(4, 5, 6));
  EXPECT_THAT(ops::BroadcastTo(1, x.shape()).values<int>(), ElementsAre(1, 1, 1, 1, 1, 1));
  EXPECT_THAT(ops::Range(0, 1, 0.5).values(), ElementsAre(0, 0.5));
  EXPECT_THAT(ops::SelectV2({true, false}, 1, Floats({8, 9})).values(), ElementsAre(1, 9));
  EXPECT_EQ(ops::Sub(0.1, Tensor(0.0)).item<double>(), 0.1);
  EXPECT_EQ(ops::Mul(Cast(x, TF_BFLOAT16), 2).dtype(), TF_BFLOAT16);
  EXPECT_THAT(ops::AddV2(Tensor(uint8_t{1}), {1, 254}).values<uint8_t>(), ElementsAre(2, 255));
  // The op takes only i32 here.
  EXPECT_EQ(ops::Split(int64_t{0}, x, 2).size(), 2);
  constexpr uint64_t kLargest = std::numeric_limits<uint64_t>::max();
  EXPECT_THAT(ops::Identity({kLargest, 1}).values<uint64_t>(), ElementsAre(kLargest, 1));
}

TEST(TypedOps, BracesMayHoldTensors) {
  const Function flatten("flatten", {{TF_FLOAT, {-1, 3}}}, [](const Tensors& x) -> Tensors {
    const Tensor rows = ops::GatherV2(ops::Shape(x[0]), 0, 0);
    return {ops::Reshape(x[0], {1, rows, -1})};
  });
  EXPECT_THAT(flatten({Matrix()})[0].shape(), ElementsAre(1, 2, 3));
}

TEST(TypedOps, RefuseInputsThatMakeNoTensor) {
  const auto refuses = [](const std::string& text) { return Fails(TF_INVALID_ARGUMENT, text); };
  const Tensor x = Matrix();
  EXPECT_THAT([&] { ops::Pad(x, {{0, 1}, {2}}); }, refuses("Pad: input 1: has rows of different"));
  EXPECT_THAT([&] { ops::Pad(x, {0, {2, 1}}); }, refuses("Pad: input 1: has rows of different"));
  EXPECT_THAT([] { ops::Identity({1, "a"}); }, refuses("has both numbers and strings"));
  EXPECT_THAT([] { ops::AddV2(Tensor(1), 0.5); }, refuses("cannot hold it"));
  EXPECT_THAT([] { ops::AddV2(Tensor(uint8_t{1}), {1, 256}); }, refuses("cannot hold it"));
  EXPECT_THAT([&] { ops::Split(int64_t{1} << 32, x, 2); }, refuses("cannot hold it"));
  EXPECT_THAT([] { ops::LogicalNot(1); }, refuses("is i32; expected bool"));
  EXPECT_THAT([&] { ops::AddV2(x, "a"); }, refuses("is string"));
  EXPECT_THAT([&] { ops::MatMul(x, Tensor()); }, refuses("MatMul: input 1 (b) is null"));
  EXPECT_THAT([] { ops::Neg({1, Tensor()}); }, refuses("Neg: input 0: holds a null tensor"));
  EXPECT_THAT([&] { ops::Split(0, x, -1); }, refuses("num_split is -1"));
  EXPECT_THAT([&] { ops::Split(0, x, int64_t{1} << 40); }, refuses("expected 0 to 65536"));
}

TEST(TypedOps, TakeStrings) {
  EXPECT_THAT(ops::StringLength({"a", "bcd"}).values<int>(), ElementsAre(1, 3));
  EXPECT_TRUE(IsText(ops::StringJoin({"a", std::string("b")}, {.separator = "-"}), "a-b"));
  // `template` is a keyword.
  EXPECT_TRUE(IsText(ops::StringFormat({1, 2}, {.template_ = "%s and %s"}), "1 and 2"));
}

TEST(TypedOps, AVariableIsItsHandleOrItsValue) {
  const Variable w(Floats({1, 2, 3}));
  ops::ResourceApplyGradientDescent(w, 0.5, Floats({2, 2, 2}));
  EXPECT_THAT(ops::Square(w).values(), ElementsAre(0, 1, 4));
  ops::ResourceScatterAdd(w, {0}, {5.0});
  EXPECT_THAT(ops::ResourceGather(w.resource(), {0, 2}, TF_FLOAT).values(), ElementsAre(5, 2));
}

TEST(TypedOps, AreRecordedByATape) {
  const Variable w(Floats({1, 2}));
  Tape tape({w});
  const Tensor loss = ops::Sum(ops::SquaredDifference(w, 5), 0);
  EXPECT_THAT(tape.Gradient(loss, w).values(), ElementsAre(-8, -6));
}

TEST(TypedOps, TakeAttributesOfEveryKind) {
  EXPECT_THAT(ops::Bucketize({0.0, 1.5, 9.0}, {1, 2}).values<int>(), ElementsAre(0, 1, 2));
  EXPECT_THAT(ops::Const(Floats({4, 5}), TF_FLOAT).values(), ElementsAre(4, 5));
  EXPECT_EQ(ops::DeviceIndex({"GPU", "CPU"}).item<int>(), 1);
  EXPECT_EQ(ops::ImageSummary("tag", ops::Fill({1, 1, 1, 1}, 0.0)).dtype(), TF_STRING);

  EXPECT_EQ(ops::EnsureShape(Matrix(), {-1, 3}).rank(), 2);
  EXPECT_EQ(ops::EnsureShape(Matrix(), PartialShape::UnknownRank()).rank(), 2);
  EXPECT_THAT([] { ops::EnsureShape(Matrix(), {}); }, Fails(TF_INVALID_ARGUMENT));

  const Tensor rows = ops::TensorSliceDataset({Matrix()}, {{3}});
  const Tensor second = ops::SkipDataset(rows, 1, {TF_FLOAT}, {{3}});
  EXPECT_THAT(ops::DatasetToSingleElement(second, {TF_FLOAT}, {{3}})[0].values(),
              ElementsAre(4, 5, 6));
}

Function Scale(const char* name, float factor) {
  return {name, {{TF_FLOAT, {}}}, [=](const Tensors& x) { return Tensors{x[0] * factor}; }};
}

TEST(TypedOps, TakeFunctions) {
  const Function twice = Scale("twice", 2);
  const Function thrice = Scale("thrice", 3);
  EXPECT_EQ(ops::If(false, {5.0}, {TF_FLOAT}, twice, thrice)[0].item(), 15);
  EXPECT_EQ(ops::Case(0, {5.0}, {TF_FLOAT}, {twice, thrice})[0].item(), 10);
  const Function is_small("is_small", {{TF_FLOAT, {}}},
                          [](const Tensors& x) { return Tensors{x[0] < 100}; });
  EXPECT_EQ(ops::While({1.0}, is_small, twice)[0].item(), 128);

  const Function outer("outer", {{TF_INT32, {}}}, [&](const Tensors& x) {
    return ops::Case(x[0], {5.0}, {TF_FLOAT}, {twice, thrice});
  });
  EXPECT_EQ(outer({Tensor(1)})[0].item(), 15);
}

TEST(TypedOps, TakeFunctionsThatCaptureVariables) {
  const Variable w(Tensor(2.f));
  const Function times_w({{TF_FLOAT, {}}}, [&](const Tensors& x) { return Tensors{x[0] * w}; });
  const Function is_small({{TF_FLOAT, {}}}, [](const Tensors& x) { return Tensors{x[0] < 100}; });
  const Function same = Scale("same", 1);
  w.Assign(Tensor(5.f));
  EXPECT_EQ(ops::If(true, {3.0}, {TF_FLOAT}, times_w, same)[0].item(), 15);
  EXPECT_EQ(ops::Case(1, {3.0}, {TF_FLOAT}, {same, times_w})[0].item(), 15);
  EXPECT_EQ(ops::While({1.0}, is_small, times_w)[0].item(), 125);
  EXPECT_EQ(ops::StatefulPartitionedCall({2.0}, {TF_FLOAT}, times_w)[0].item(), 10);
  const Tensor mapped =
      ops::MapDataset(ops::TensorSliceDataset({{4.0}}, {{}}), {}, times_w, {TF_FLOAT}, {{}});
  EXPECT_EQ(ops::DatasetToSingleElement(mapped, {TF_FLOAT}, {{}})[0].item(), 20);
}

}  // namespace
}  // namespace keen
