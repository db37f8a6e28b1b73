// Training, sampling and exporting a GPT whose tokens are the bytes of a text.
#include <chrono>
#include <cinttypes>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <stdexcept>

#include "commands.h"
#include "decoder.h"
#include "train.h"

namespace gpt {
namespace {

using Settings = std::map<std::string, double>;

volatile std::sig_atomic_t is_interrupted = 0;

Settings SavedSettings(const std::string& checkpoint) {
  if (!optim::CheckpointExists(checkpoint))
    throw std::runtime_error("there is no checkpoint at " + checkpoint + "; run `gpt train` first");
  Settings settings;
  for (const Setting& setting : kSettings) {
    const std::string key = std::string("extras/") + setting.name;
    settings[setting.name] = keen::Restore(checkpoint, key, TF_DOUBLE).item<double>();
  }
  return settings;
}

Sizes SizesOf(const Settings& settings) {
  const auto size = [&](const char* name) { return static_cast<int64_t>(settings.at(name)); };
  return {.context = size("context"),
          .width = size("width"),
          .heads = size("heads"),
          .layers = size("layers"),
          .dropout = settings.at("dropout")};
}

Gpt LoadModel(const std::string& checkpoint) {
  auto model = nn::SkipInit<Gpt>(SizesOf(SavedSettings(checkpoint)));
  optim::LoadModel(checkpoint, model);
  model.SetTraining(false);
  return model;
}

Tensor ReadText(const std::string& path, int64_t context) {
  std::ifstream file(path, std::ios::binary);
  if (!file || std::filesystem::is_directory(path)) throw std::runtime_error("cannot read " + path);
  const std::vector<uint8_t> bytes(std::istreambuf_iterator<char>(file), {});
  if (std::ssize(bytes) <= context) {
    throw std::runtime_error(path + " has " + std::to_string(bytes.size()) +
                             " bytes; expected more than the context of " +
                             std::to_string(context));
  }
  return {{std::ssize(bytes)}, bytes};
}

}  // namespace

void Train(const std::string& checkpoint, const TrainOptions& options) {
  const bool resumes = optim::CheckpointExists(checkpoint);
  Settings settings = options.settings;
  if (resumes) {
    const Settings saved = SavedSettings(checkpoint);
    settings.insert(saved.begin(), saved.end());
    // The other sizes show in the shapes of the weights.
    if (settings["heads"] != saved.at("heads"))
      throw std::runtime_error(checkpoint + " is the checkpoint of a model with other --heads");
  }
  keen::NamedTensors extras;
  for (const Setting& setting : kSettings)
    extras[setting.name] = Tensor(settings.emplace(setting.name, setting.usual).first->second);
  const auto steps = static_cast<int64_t>(settings["steps"]);
  const auto batch = static_cast<int64_t>(settings["batch"]);

  const Gpt model(SizesOf(settings));
  const Tensor text = ReadText(options.text_file, model.sizes.context);
  optim::AdamW optimizer = MakeOptimizer(model, steps, settings["learning-rate"]);
  if (resumes) optim::LoadCheckpoint(checkpoint, model, optimizer);
  std::printf("%" PRId64 " parameters; starting after step %" PRId64 " of %" PRId64 "\n",
              model.parameter_count(), optimizer.steps(), steps);

  std::signal(SIGINT, [](int) { is_interrupted = 1; });
  const int64_t last = std::min(steps, options.pause_at.value_or(steps));
  while (optimizer.steps() < last && is_interrupted == 0) {
    const auto start = std::chrono::steady_clock::now();
    double total = 0;
    int count = 0;
    do {
      total += TrainStep(model, optimizer, text, batch).item();
      ++count;
    } while (optimizer.steps() % options.report_every != 0 && optimizer.steps() < last &&
             is_interrupted == 0);
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    // The last checkpoint is worth more than weights that have diverged.
    if (!std::isfinite(total))
      throw std::runtime_error("the loss is not finite; lower --learning-rate");
    std::printf("step %" PRId64 ": loss %.9g, %.1f ms a step\n", optimizer.steps(), total / count,
                time.count() / count);
    std::fflush(stdout);
    optim::SaveCheckpoint(checkpoint, model, optimizer, extras);
  }
}

void Sample(const std::string& checkpoint, const std::string& prompt,
            const SampleOptions& options) {
  if (prompt.empty()) throw std::runtime_error("the prompt is empty");
  const Gpt model = LoadModel(checkpoint);
  const int64_t context = model.sizes.context;
  Decoder decoder(model);
  std::vector<int32_t> text;
  for (const unsigned char byte : prompt) text.push_back(byte);
  std::fputs(prompt.c_str(), stdout);
  for (int64_t count = 0, unseen = std::ssize(text); count < options.tokens; ++count, unseen = 1) {
    // The model has no positions past its context, so it starts again from the last half.
    if (decoder.length() + unseen > context) {
      decoder.Clear();
      unseen = count == 0 ? context : context / 2;
    }
    text.push_back(Choose(decoder.Feed({text.end() - unseen, text.end()}), options));
    std::putchar(text.back());
    std::fflush(stdout);
  }
  std::putchar('\n');
}

void Export(const std::string& checkpoint, const std::string& folder) {
  const Gpt model = LoadModel(checkpoint);
  keen::ExportSavedModel(folder, {"ids", TF_INT32, {-1, -1}}, "logits", model, model.Variables());
}

}  // namespace gpt
