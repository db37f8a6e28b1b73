// Reading a Llama from the folder that Hugging Face's libraries save.
#include "llama.h"

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>
#include <numbers>
#include <stdexcept>
#include <string>

namespace llama {
namespace {

using Json = nlohmann::json;

constexpr char kTable[] = "model.embed_tokens.weight";

void Require(bool condition, const std::string& message) {
  if (!condition) throw std::runtime_error(message);
}

// A setting that is null counts as left out.
Json Setting(const Json& json, const std::string& name, const Json& usual = {}) {
  const auto found = json.find(name);
  return found == json.end() || found->is_null() ? usual : *found;
}

void Expect(bool fits, const std::string& name, const Json& value, const std::string& expected) {
  Require(fits,
          name + " is " + (value.is_null() ? "missing" : value.dump()) + "; expected " + expected);
}

int64_t Size(const Json& json, const std::string& name, const Json& usual = {}) {
  const Json value = Setting(json, name, usual);
  Expect(value.is_number_integer() && value > 0 && value <= 1 << 24, name, value,
         "a whole number from 1 to 16777216");
  return value;
}

double Number(const Json& json, const std::string& name, const Json& usual = {}) {
  const Json value = Setting(json, name, usual);
  Expect(value.is_number() && value > 0, name, value, "a positive number");
  return value;
}

bool Flag(const Json& json, const std::string& name) {
  const Json value = Setting(json, name, false);
  Expect(value.is_boolean(), name, value, "true or false");
  return value;
}

std::vector<float> Frequencies(const Json& json, int64_t head_size) {
  const Json rope = Setting(json, "rope_parameters", Setting(json, "rope_scaling"));
  const double base = Number(rope, "rope_theta", Number(json, "rope_theta", 10000));
  std::vector<float> frequencies = nn::Rotary::Frequencies(head_size, base);
  const Json type = Setting(rope, "rope_type", Setting(rope, "type", "default"));
  if (type == "default") return frequencies;
  Expect(type == "linear" || type == "llama3", "rope_type", type, "default, linear or llama3");
  for (float& frequency : frequencies) {
    // Llama 3 slows down only the pairs that turn few times in the original context.
    double kept = 0;
    if (type == "llama3") {
      const double turns =
          Number(rope, "original_max_position_embeddings") * frequency / (2 * std::numbers::pi);
      const double low = Number(rope, "low_freq_factor");
      kept = std::clamp((turns - low) / (Number(rope, "high_freq_factor") - low), 0.0, 1.0);
    }
    frequency *= static_cast<float>(kept + (1 - kept) / Number(rope, "factor"));
  }
  return frequencies;
}

Config ParseConfig(const Json& json) {
  // Other architectures have weights of the same names, and would silently give wrong logits.
  for (const auto& [name, usual] : {std::pair("model_type", "llama"), {"hidden_act", "silu"}})
    Expect(Setting(json, name, usual) == usual, name, Setting(json, name), usual);
  Config config{.vocabulary = Size(json, "vocab_size"),
                .width = Size(json, "hidden_size"),
                .hidden_width = Size(json, "intermediate_size"),
                .layers = Size(json, "num_hidden_layers"),
                .heads = Size(json, "num_attention_heads"),
                .epsilon = Number(json, "rms_norm_eps", 1e-6),
                .has_mlp_bias = Flag(json, "mlp_bias"),
                .ties_embeddings = Flag(json, "tie_word_embeddings")};
  const int64_t head_size = Size(json, "head_dim", config.width / config.heads);
  config.attention = {.kv_heads = Size(json, "num_key_value_heads", config.heads),
                      .head_size = head_size,
                      .has_bias = Flag(json, "attention_bias"),
                      .is_causal = true,
                      .rotary = nn::Rotary(Frequencies(json, head_size))};
  // One token, or a list of them.
  for (const Json& token : Setting(json, "eos_token_id")) {
    Expect(token.is_number_integer(), "eos_token_id", token, "a token's id");
    config.end_tokens.push_back(token);
  }
  return config;
}

Config ReadConfig(const std::filesystem::path& path) try {
  std::ifstream file(path);
  Require(file.is_open(), "cannot open the file");
  return ParseConfig(Json::parse(file));
} catch (const std::exception& error) {
  throw std::runtime_error(path.string() + ": " + error.what());
}

}  // namespace

Llama Load(const std::filesystem::path& folder, std::optional<TF_DataType> dtype) {
  const Config config = ReadConfig(folder / "config.json");
  keen::NamedTensors weights = keen::LoadTensors(folder);
  // Some files also hold what follows from the configuration.
  std::erase_if(weights, [](const auto& entry) { return entry.first.ends_with(".inv_freq"); });
  // A tied table is saved under either of its names, or under both.
  if (config.ties_embeddings) {
    if (const auto head = weights.extract("lm_head.weight")) weights.emplace(kTable, head.mapped());
  }
  Require(config.layers < std::ssize(weights), folder.string() + " has too few weights for " +
                                                   std::to_string(config.layers) + " layers");

  auto model = nn::SkipInit<Llama>(config);
  const auto table = weights.find(kTable);
  const TF_DataType stored = table != weights.end() ? table->second.dtype() : TF_FLOAT;
  model.To(dtype && dtype != TF_INT8 ? *dtype : stored);
  model.LoadState(weights);
  if (dtype == TF_INT8) model.Quantize();
  model.SetTraining(false);
  return model;
}

}  // namespace llama
