// The Llama architecture, with the names and layouts of Hugging Face's weights.
#ifndef KEEN_EXAMPLES_GPT_LLAMA_H_
#define KEEN_EXAMPLES_GPT_LLAMA_H_

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "keen/nn.hpp"

namespace llama {

namespace nn = keen::nn;
using keen::Tensor;

struct Config {
  int64_t vocabulary = 0;
  int64_t width = 0;
  int64_t hidden_width = 0;
  int64_t layers = 0;
  int64_t heads = 0;
  nn::AttentionOptions attention;
  double epsilon = 0;
  bool has_mlp_bias = false;
  bool ties_embeddings = false;
  std::vector<int32_t> end_tokens;
};

struct Mlp : nn::Module {
  explicit Mlp(const Config& c)
      : gate(Add("gate_proj", nn::Linear(c.width, c.hidden_width, c.has_mlp_bias))),
        up(Add("up_proj", nn::Linear(c.width, c.hidden_width, c.has_mlp_bias))),
        down(Add("down_proj", nn::Linear(c.hidden_width, c.width, c.has_mlp_bias))) {}

  Tensor operator()(const Tensor& x) const { return down(Silu(gate(x)) * up(x)); }

  nn::Linear gate, up, down;
};

struct Block : nn::Module {
  explicit Block(const Config& c)
      : norm1(Add("input_layernorm", nn::RMSNorm(c.width, c.epsilon))),
        norm2(Add("post_attention_layernorm", nn::RMSNorm(c.width, c.epsilon))),
        attention(Add("self_attn", nn::MultiheadAttention(c.width, c.heads, c.attention))),
        mlp(Add("mlp", Mlp(c))) {}

  Tensor operator()(Tensor x, nn::KvCache* cache) const {
    x += attention(norm1(x), cache);
    return x + mlp(norm2(x));
  }

  nn::RMSNorm norm1, norm2;
  nn::MultiheadAttention attention;
  Mlp mlp;
};

// Its activations are f32, whatever dtype the weights are stored in.
struct Llama : nn::Module {
  explicit Llama(const Config& c)
      : config(c),
        tokens(Add("model.embed_tokens", nn::Embedding(c.vocabulary, c.width))),
        blocks(AddList<Block>("model.layers", c.layers, c)),
        norm(Add("model.norm", nn::RMSNorm(c.width, c.epsilon))) {
    if (!c.ties_embeddings) head = Add("lm_head", nn::Linear(c.width, c.vocabulary, false));
  }

  // As in Gpt.
  Tensor Features(const Tensor& ids, std::vector<nn::KvCache>* caches = nullptr) const {
    Tensor x = Cast(tokens(ids), TF_FLOAT);
    for (size_t i = 0; i < blocks.size(); ++i)
      x = blocks[i](x, caches != nullptr ? &(*caches)[i] : nullptr);
    return norm(x);
  }
  Tensor Logits(const Tensor& features) const {
    return head ? (*head)(features) : tokens.Multiply(features);
  }

  Config config;
  nn::Embedding tokens;
  std::vector<Block> blocks;
  nn::RMSNorm norm;
  std::optional<nn::Linear> head;
};

// Reads config.json and the safetensors files of a folder. The weights keep the files' dtype
// unless `dtype` is given, which may be a float dtype or int8.
Llama Load(const std::filesystem::path& folder, std::optional<TF_DataType> dtype);

}  // namespace llama

#endif  // KEEN_EXAMPLES_GPT_LLAMA_H_
