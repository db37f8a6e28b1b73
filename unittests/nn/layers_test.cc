// Layers and losses against PyTorch's answers, and on bad input.
#include "unittests/nn/support.h"

namespace keen::test {
namespace {

using Forward = std::function<Tensor(const Tensors&)>;

Tensors InputsOf(const std::string& file, const std::string& name) {
  Tensors inputs;
  for (const auto& [index, input] : Answers(file, name + "/inputs")) inputs.push_back(input);
  return inputs;
}

// The twin of Answers.call in record.py.
void ExpectCall(const std::string& file, const std::string& name, const nn::Module& module,
                const Forward& forward) {
  SCOPED_TRACE(name);
  module.LoadState(Answers(file, name + "/state"));
  const Tensors inputs = InputsOf(file, name);
  NamedVariables sources = module.Parameters();
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (IsFloat(inputs[i].dtype())) sources.emplace(std::to_string(i), inputs[i]);
  }
  const NamedTensors expected = Answers(file, name + "/output");
  const auto [loss, gradients] = nn::ValueAndGradients(sources, [&] {
    Tensors read = inputs;
    for (size_t i = 0; i < read.size(); ++i) {
      if (sources.contains(std::to_string(i))) read[i] = sources.at(std::to_string(i));
    }
    const Tensor output = forward(read);
    ExpectNear(output, expected.at("value"));
    return Sum(output * expected.at("weights"));
  });
  ExpectNear(Densified(gradients), Answers(file, name + "/gradients"));
  for (const auto& [buffer, value] : Answers(file, name + "/buffers"))
    ExpectNear(module.State().at(buffer), value);
}

template <typename Layer>
void ExpectLayer(const std::string& name, const Layer& layer, bool is_training = true) {
  layer.SetTraining(is_training);
  ExpectCall("layers", name, layer, [&](const Tensors& x) { return layer(x[0]); });
}

TEST(Layers, MatricesAgreeWithPyTorch) {
  ExpectLayer("linear", nn::Linear(4, 5));
  ExpectLayer("linear_vector", nn::Linear(4, 5, /*has_bias=*/false));
  ExpectLayer("embedding", nn::Embedding(5, 3));
  ExpectLayer("sequential_evaluating",
              nn::Sequential{nn::Linear(4, 6), Relu, nn::Dropout(0.5), nn::Linear(6, 2)},
              /*is_training=*/false);
}

TEST(Layers, ConvolutionsAgreeWithPyTorch) {
  ExpectLayer("conv", nn::Conv2d(4, 2, 3));
  ExpectLayer("conv_same",
              nn::Conv2d(4, 2, {3, 1}, {.padding = "SAME", .dilation = 2, .has_bias = false}));
  ExpectLayer("conv_groups",
              nn::Conv2d(4, 6, {2, 3}, {.stride = {2, 1}, .padding = {1, 2}, .groups = 2}));
  ExpectLayer("conv_depthwise", nn::Conv2d(4, 4, 3, {.stride = 2, .padding = 1, .groups = 4}));
}

TEST(Layers, NormsAgreeWithPyTorch) {
  ExpectLayer("layer_norm", nn::LayerNorm(4));
  ExpectLayer("layer_norm_epsilon", nn::LayerNorm(4, 0.1));
  ExpectLayer("rms_norm", nn::RMSNorm(4));
  ExpectLayer("rms_norm_epsilon", nn::RMSNorm(4, 0.1));
  ExpectLayer("batch_norm", nn::BatchNorm(4));
  ExpectLayer("batch_norm_images", nn::BatchNorm(4, 0.3, 0.1));
  ExpectLayer("batch_norm_evaluating", nn::BatchNorm(4, 0.3, 0.1), /*is_training=*/false);
}

TEST(Layers, LSTMAgreesWithPyTorch) {
  const nn::LSTM lstm(4, 3);
  for (const char* name : {"lstm", "lstm_memory"}) {
    ExpectCall("layers", name, lstm, [&](const Tensors& x) {
      const auto [outputs, last] = x.size() == 1 ? lstm(x[0]) : lstm(x[0], {x[1], x[2]});
      return Concat({outputs, ExpandDims(last.hidden, 1), ExpandDims(last.cell, 1)}, 1);
    });
  }
}

TEST(Layers, DropoutKeepsTheMeanAndMasksTheGradientAlike) {
  SetSeed(1);
  const Tensor ones = Full({10000}, 1);
  const nn::Dropout dropout(0.75);
  Tape tape({ones});
  const Tensor kept = dropout(ones);
  ExpectNear(tape.Gradient(kept, ones), kept, 0);
  EXPECT_THAT(kept.values(), testing::Each(testing::AnyOf(0, 4)));
  EXPECT_NEAR(Mean(kept).item(), 1, 0.07);
  EXPECT_NE(dropout(ones).values(), kept.values());
  EXPECT_EQ(Sum(nn::Dropout(1)(ones)).item(), 0);
}

TEST(Layers, DropoutDecidesIndependentlyForElementsThatShareANumber) {
  SetSeed(1);
  const nn::Dropout dropout(0.3);
  const Tensor dropped = Cast(dropout(Ones({2, 40001})) == 0, TF_FLOAT);
  ExpectNear(Mean(dropped, 1), Full({2}, 0.3), 0.01);
  EXPECT_NEAR(Mean(dropped[0] * dropped[1]).item(), 0.09, 0.006);
  EXPECT_NEAR(Mean(Cast(dropout(Ones({40001})) == 0, TF_FLOAT)).item(), 0.3, 0.01);
}

TEST(Layers, KeepTheirInputsDTypeAndTakeAFreeBatchSize) {
  const nn::MultiheadAttention attention(4, 2, {.is_causal = true, .rotary = nn::Rotary(2)});
  const nn::LSTM lstm(4, 4);
  const nn::Sequential model{nn::Linear(4, 4),
                             nn::LayerNorm(4),
                             attention,
                             nn::RMSNorm(4),
                             [&](const Tensor& x) { return lstm(x).outputs; },
                             nn::BatchNorm(4)};
  const Tensor x = InputsOf("layers", "linear")[0];
  const Tensor wide = model(Cast(x, TF_DOUBLE));
  EXPECT_EQ(wide.dtype(), TF_DOUBLE);
  ExpectNear(model(x), wide, 1e-3);
  for (const TF_DataType dtype : {TF_HALF, TF_BFLOAT16})
    EXPECT_EQ(model(Cast(x, dtype)).dtype(), dtype);
  const Function traced("layers", {{TF_FLOAT, {-1, 3, 4}}},
                        [&](const Tensors& inputs) { return Tensors{model(inputs[0])}; });
  ExpectNear(traced({x})[0], wide, 1e-3);
}

TEST(Layers, RefuseBadInput) {
  const Tensor x = Full({2, 1}, 1);
  EXPECT_THAT([&] { nn::Linear(4, 5)(x); }, Refuses("Linear: the input is f32[2,1]; expected"));
  EXPECT_THAT([&] { nn::Linear(1, 5)(Cast(x, TF_INT32)); }, Refuses("expected floats"));
  EXPECT_THAT([] { nn::Linear(4, 5)(Tensor()); }, Refuses("null"));
  EXPECT_THAT([] { nn::Linear(-1, 5); }, Refuses("expected no negative size"));
  EXPECT_THAT([] { nn::Embedding(5, 3)(Tensor(5)); }, Refuses("5"));
  EXPECT_THAT([] { nn::Embedding(5, 3)(Tensor(-1)); }, Refuses("-1"));
  EXPECT_THAT([&] { nn::Embedding(5, 3)(x); }, Refuses("f32"));
  EXPECT_THAT([] { nn::Conv2d(4, 3, 1, {.groups = 2}); }, Refuses("multiples of the 2 groups"));
  EXPECT_THAT([] { nn::Conv2d(2, 2, 1)(Full({1, 3, 3, 4}, 1)); }, Refuses("last size is 2"));
  EXPECT_THAT([&] { nn::LayerNorm(4)(x); }, Refuses("LayerNorm: the input is f32[2,1]"));
  EXPECT_THAT([&] { nn::RMSNorm(4)(x); }, Refuses("RMSNorm: the input is f32[2,1]"));
  EXPECT_THAT([&] { nn::BatchNorm(4)(x); }, Refuses("BatchNorm: the input is f32[2,1]"));
  EXPECT_THAT([] { nn::BatchNorm(4)(Full({1, 4}, 1)); }, Refuses("training needs at least 2"));
  EXPECT_THAT([] { nn::Dropout(1.5); }, Refuses("Dropout: the rate is 1.5"));
  EXPECT_THAT([&] { nn::LSTM(1, 3)(x); }, Refuses("LSTM: the input is [2,1]"));
  EXPECT_THAT([] { nn::LSTM(1, 3)(Full({2, 2, 1}, 1), {Full({2, 3}, 0), Full({2, 1}, 0)}); },
              Refuses("LSTM: the memory"));
  EXPECT_THAT([] { nn::MultiheadAttention(8, 3); }, Refuses("a width of 8, 3 heads"));
  EXPECT_THAT([] { nn::MultiheadAttention(8, 4, {.kv_heads = 3}); }, Refuses("3 kv_heads"));
  EXPECT_THAT([&] { nn::MultiheadAttention(1, 1)(x); }, Refuses("expected [batch, length, width]"));
  EXPECT_THAT([] { nn::Rotary(3); }, Refuses("expected an even size"));
}

const nn::AttentionOptions& LlamaOptions() {
  static const nn::AttentionOptions options{.kv_heads = 2,
                                            .head_size = 6,
                                            .has_bias = false,
                                            .is_causal = true,
                                            .rotary = nn::Rotary(6, 100)};
  return options;
}

void ExpectAttention(const std::string& name, const nn::AttentionOptions& options, int heads = 2) {
  const nn::MultiheadAttention layer(8, heads, options);
  layer.SetTraining(false);
  ExpectCall("attention", name, layer, [&](const Tensors& x) {
    if (x.size() == 3) return layer.Cross(x[0], x[1], x[2]);
    return layer(x[0], nullptr, x.size() == 2 ? x[1] : Tensor());
  });
}

TEST(Attention, AgreesWithPyTorch) {
  for (const char* name : {"plain", "bool_mask", "float_mask", "cross"})
    ExpectAttention(name, {.dropout = 0.5});
  for (const char* name : {"causal", "causal_mask"}) ExpectAttention(name, {.is_causal = true});
  ExpectAttention("one_kv_head", {.kv_heads = 1});
  ExpectAttention("llama", LlamaOptions(), 4);
  ExpectCall("attention", "rotary", {},
             [](const Tensors& x) { return nn::Rotary(8)(x[0], Arange(5)); });
}

TEST(Attention, DecodesWithACacheAsPyTorchDoesTheWholeSequence) {
  const nn::MultiheadAttention layer(8, 4, LlamaOptions());
  layer.LoadState(Answers("attention", "llama/state"));
  const Tensor x = InputsOf("attention", "llama")[0];
  nn::KvCache cache;
  Tensors outputs;
  for (const int64_t length : {2, 1, 2}) {
    const Tensor piece = Slice(x, {0, cache.length(), 0}, {-1, length, -1});
    EXPECT_THROW(layer(piece, &cache, Full({7}, 0)), Error);
    outputs.push_back(layer(piece, &cache));
  }
  ExpectNear(Concat(outputs, 1), Answers("attention", "llama/output").at("value"));
}

TEST(Attention, DropsWeightsInTrainingMode) {
  const nn::MultiheadAttention layer(8, 2, {.has_bias = false, .dropout = 1});
  EXPECT_EQ(Sum(Abs(layer(Full({1, 2, 8}, 1)))).item(), 0);
}

TEST(Losses, AgreeWithPyTorch) {
  using enum nn::Reduction;
  for (const auto& [suffix, how] : {std::pair("_mean", kMean), {"_sum", kSum}, {"_none", kNone}}) {
    const auto expect = [&](const std::string& name, auto loss, auto... options) {
      ExpectCall("losses", name + suffix, {},
                 [&](const Tensors& x) { return loss(x[0], x[1], options...); });
    };
    expect("cross_entropy", nn::CrossEntropy, nn::CrossEntropyOptions{.reduction = how});
    expect("smoothed", nn::CrossEntropy,
           nn::CrossEntropyOptions{.ignore_index = 1, .label_smoothing = 0.2, .reduction = how});
    expect("binary", nn::BinaryCrossEntropyWithLogits, how);
    expect("mse", nn::MSELoss, how);
    expect("l1", nn::L1Loss, how);
    expect("huber", nn::HuberLoss, 1, how);
    expect("huber_delta", nn::HuberLoss, 0.5, how);
  }
  ExpectCall("losses", "one_row", {},
             [](const Tensors& x) { return nn::CrossEntropy(x[0], x[1]); });
}

TEST(Losses, RefuseBadTargets) {
  const Tensor x = Full({2, 1}, 1);
  EXPECT_THAT([&] { nn::MSELoss(x, Full({2}, 1)); },
              Refuses("the targets are [2]; expected [2,1]"));
  EXPECT_THAT([&] { nn::BinaryCrossEntropyWithLogits(x, Full({2}, 1)); }, Refuses("targets are"));
  EXPECT_THAT([&] { nn::CrossEntropy(x, Full({2}, 0)); }, Refuses("f32 targets"));
  EXPECT_THAT([&] { nn::CrossEntropy(x, IntList({0})); }, Refuses("the targets are [1]"));
  EXPECT_THAT([&] { nn::CrossEntropy(x, IntList({0, 7})); }, Refuses("7"));
  EXPECT_THAT([&] { nn::CrossEntropy(x, IntList({0, 0}), {.label_smoothing = 2}); },
              Refuses("label_smoothing is 2"));
  EXPECT_THAT([&] { nn::HuberLoss(x, x, 0); }, Refuses("delta is 0"));
}

}  // namespace
}  // namespace keen::test
