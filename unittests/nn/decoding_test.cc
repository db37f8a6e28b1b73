// The KV cache, against attention over the whole sequence.
#include "unittests/nn/support.h"

namespace keen::test {
namespace {

class Decoding : public testing::Test {
 protected:
  static constexpr int64_t kLength = 70;  // past the first growth

  Tensor Piece(int64_t first, int64_t end) const { return x[{kAll, Range(first, end)}]; }
  Tensor Expected(int64_t first, int64_t end) const { return layer(x)[{kAll, Range(first, end)}]; }
  Function Step() {
    return {{{TF_FLOAT, {2, 1, 8}}},
            [&](const Tensors& y) { return Tensors{layer(y[0], &cache)}; }};
  }

  const nn::MultiheadAttention layer{
      8, 4, {.kv_heads = 2, .is_causal = true, .rotary = nn::Rotary(2)}};
  const Tensor x = RandomNormal({2, kLength, 8}, /*seed=*/1);
  nn::KvCache cache;
};

TEST_F(Decoding, OneTracedStepServesEveryCapacity) {
  Tensors outputs = {layer(Piece(0, 3), &cache)};
  const Function step = Step();
  const int64_t first_capacity = cache.capacity();
  for (int64_t i = 3; i < kLength; ++i) {
    cache.Reserve(i + 1);
    outputs.push_back(step({Piece(i, i + 1)})[0]);
  }
  EXPECT_GT(cache.capacity(), first_capacity);
  ExpectNear(Concat(outputs, 1), layer(x));
}

TEST_F(Decoding, ATracedStepWithoutRoomFailsAndLosesNothing) {
  EXPECT_THAT([&] { Step(); }, Refuses("it is empty"));
  layer(Piece(0, 64), &cache);
  ASSERT_EQ(cache.capacity(), 64);
  const Function step = Step();
  EXPECT_THROW(step({Piece(64, 65)}), Error);
  ExpectNear(layer(Piece(64, kLength), &cache), Expected(64, kLength));
}

TEST_F(Decoding, ACopyIsASnapshot) {
  layer(Piece(0, 5), &cache);
  nn::KvCache copy = cache;
  layer(Piece(20, 30), &cache);
  EXPECT_EQ(copy.length(), 5);
  ExpectNear(layer(Piece(5, 7), &copy), Expected(5, 7));
}

TEST_F(Decoding, ClearForgetsEvenNans) {
  layer(Piece(0, 9) * NAN, &cache);
  cache.Clear();
  ExpectNear(layer(Piece(0, 2), &cache), Expected(0, 2));
}

TEST_F(Decoding, AMaskCoversThePositionsSoFar) {
  const Tensor mask = Arange(6) != 1;
  layer(Piece(0, 4), &cache);
  ExpectNear(layer(Piece(4, 6), &cache, mask),
             layer(Piece(0, 6), nullptr, mask)[{kAll, Range(4, 6)}]);
}

TEST_F(Decoding, RefusesAnotherBatch) {
  layer(Piece(0, 2), &cache);
  EXPECT_THAT([&] { layer(Ones({1, 1, 8}), &cache); },
              Refuses("expected only the length to differ"));
  EXPECT_EQ(cache.length(), 2);
}

TEST_F(Decoding, GradientsReachTheNewPositions) {
  const auto gradients = [&](nn::KvCache* used) {
    return Densified(nn::ValueAndGradients(layer, [&] {
                       return Sum(Square(layer(Piece(0, 3), used)));
                     }).gradients);
  };
  ExpectNear(gradients(&cache), gradients(nullptr));
}

}  // namespace
}  // namespace keen::test
