// A session keeps its weights once, and in their own width.
#include "unittests/graph/functions/session_fixture.h"

namespace keen::test {
namespace {

constexpr int64_t kSide = 400;
constexpr int64_t kRows = 9;

class Weights : public Sessions {
 protected:
  // Gives `product` from a variable of this dtype, whose element i is i % 7.
  void Load(TF_DataType dtype) const {
    Attr shape;
    shape.value.mutable_shape()->set_unknown_rank(true);
    const Attrs typed = {{"dtype", dtype}};
    Import(Def("")
               .Node("rows", "Placeholder", {}, {{"dtype", TF_FLOAT}})
               .Node("given", "Placeholder", {}, {{"dtype", TF_FLOAT}})
               .Node("stored", "Cast", {"given"}, {{"SrcT", TF_FLOAT}, {"DstT", dtype}})
               .Node("w", "VarHandleOp", {}, {{"dtype", dtype}, {"shape", shape}})
               .Node("load", "AssignVariableOp", {"w", "stored"}, typed)
               .Node("weights", "ReadVariableOp", {"w"}, typed)
               .Node("wide", "Cast", {"weights"}, {{"SrcT", dtype}, {"DstT", TF_FLOAT}})
               .Node("product", "MatMul", {"rows", "wide"}));
    Run({{"given", Tensor::Of(Values(), {kSide, kSide})}}, {}, {"load"});
  }

  static std::vector<float> Values() {
    std::vector<float> values(kSide * kSide);
    for (size_t i = 0; i < values.size(); ++i) values[i] = i % 7;
    return values;
  }

  // Often enough for the weights to be packed.
  void ExpectProducts() const {
    const std::vector<float> values = Values();
    std::vector<float> expected(kRows * kSide);
    for (size_t i = 0; i < kRows * values.size(); ++i)
      expected[i / values.size() * kSide + i % kSide] += values[i % values.size()];
    const Tensor ones = Tensor::Of(std::vector(kRows * kSide, 1.0F), {kRows, kSide});
    for (int run = 0; run < 5; ++run)
      EXPECT_EQ(Try({{"rows", ones}}, {"product"}).values.at(0).values(), expected);
  }
};
INSTANTIATE_TEST_SUITE_P(, Weights, testing::Values("always"));

TEST_P(Weights, AreKeptOnceAndCanStillBeRead) {
  const Counters counters;
  Load(TF_FLOAT);
  ExpectProducts();
  EXPECT_LT(counters.live_bytes(), kSide * kSide * 5);
  EXPECT_EQ(Try({}, {"weights"}).values.at(0).values(), Values());
  ExpectProducts();
}

TEST_P(Weights, AreNotWidened) {
  const Counters counters;
  Load(TF_BFLOAT16);
  ExpectProducts();
  EXPECT_LT(counters.live_bytes(), kSide * kSide * 3);
}

}  // namespace
}  // namespace keen::test
