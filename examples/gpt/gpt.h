// A small GPT: a transformer that predicts each next token.
#ifndef KEEN_EXAMPLES_GPT_GPT_H_
#define KEEN_EXAMPLES_GPT_GPT_H_

#include <cstdint>
#include <vector>

#include "keen/nn.hpp"

namespace gpt {

namespace nn = keen::nn;
using keen::Tensor;

struct Sizes {
  int64_t vocabulary = 256;
  int64_t context = 128;
  int64_t width = 128;
  int64_t heads = 4;
  int64_t layers = 4;
  double dropout = 0.1;
};

struct Block : nn::Module {
  explicit Block(const Sizes& sizes) : sizes(sizes) {}

  Tensor operator()(Tensor x, nn::KvCache* cache) const {
    x += dropout(attention(norm1(x), cache));
    return x + dropout(down(Gelu(up(norm2(x)))));
  }

  Sizes sizes;
  nn::LayerNorm norm1 = Add("norm1", nn::LayerNorm(sizes.width));
  nn::MultiheadAttention attention =
      Add("attention", nn::MultiheadAttention(sizes.width, sizes.heads,
                                              {.is_causal = true, .dropout = sizes.dropout}));
  nn::LayerNorm norm2 = Add("norm2", nn::LayerNorm(sizes.width));
  nn::Linear up = Add("up", nn::Linear(sizes.width, 4 * sizes.width));
  nn::Linear down = Add("down", nn::Linear(4 * sizes.width, sizes.width));
  nn::Dropout dropout = Add("dropout", nn::Dropout(sizes.dropout));
};

struct Gpt : nn::Module {
  explicit Gpt(const Sizes& sizes) : sizes(sizes) {}

  // From ids [batch, length] to [batch, length, width]. With a cache for each block, the ids follow
  // those that the caches have seen.
  Tensor Features(const Tensor& ids, std::vector<nn::KvCache>* caches = nullptr) const {
    Tensor positions = Arange(SizeOf(ids, 1));
    if (caches != nullptr) positions += caches->front().position();
    Tensor x = dropout(tokens(ids) + places(positions));
    for (size_t i = 0; i < blocks.size(); ++i)
      x = blocks[i](x, caches != nullptr ? &(*caches)[i] : nullptr);
    return norm(x);
  }
  // The output layer is tied to the tokens' embedding.
  Tensor Logits(const Tensor& features) const { return tokens.Multiply(features); }
  Tensor operator()(const Tensor& ids) const { return Logits(Features(ids)); }

  Sizes sizes;
  nn::Embedding tokens =
      Add("tokens", nn::Embedding(sizes.vocabulary, sizes.width, nn::Normal(0.02)));
  nn::Embedding places = Add("places", nn::Embedding(sizes.context, sizes.width, nn::Normal(0.02)));
  nn::Dropout dropout = Add("dropout", nn::Dropout(sizes.dropout));
  std::vector<Block> blocks = AddList<Block>("blocks", sizes.layers, sizes);
  nn::LayerNorm norm = Add("norm", nn::LayerNorm(sizes.width));
};

}  // namespace gpt

#endif  // KEEN_EXAMPLES_GPT_GPT_H_
