// The command line of the GPT example.
#include <CLI/CLI.hpp>
#include <cstdio>
#include <exception>

#include "commands.h"
#include "keen/cpp/random.hpp"

namespace gpt {
namespace {

template <typename Number = int64_t>
CLI::Validator InRange(int64_t least, int64_t most = 1'000'000'000) {
  return CLI::Range(static_cast<Number>(least), static_cast<Number>(most)).description("");
}

CLI::App* AddCommand(CLI::App& app, const char* name, const char* help) {
  CLI::App* command = app.add_subcommand(name, help);
  command->option_defaults()->always_capture_default();
  command->add_option_function<int64_t>("--seed", keen::SetSeed,
                                        "Makes the random numbers repeatable");
  return command;
}

void AddCheckpoint(CLI::App* command, std::string& prefix) {
  command->add_option("--checkpoint", prefix, "The start of the checkpoint's file names");
}

void AddTraining(CLI::App* command, TrainOptions& options) {
  command->add_option("text", options.text_file, "The text to learn from")->required();
  for (const Setting& setting : kSettings) {
    const auto set = [&](double value) { options.settings[setting.name] = value; };
    const std::string flag = std::string("--") + setting.name;
    command->add_option_function<double>(flag, set, setting.help)
        ->check(setting.is_whole ? InRange(setting.least, setting.most)
                                 : InRange<double>(setting.least, setting.most))
        ->type_name(setting.is_whole ? "INT" : "FLOAT")
        ->default_str(CLI::detail::to_string(setting.usual));
  }
  command->add_option("--report-every", options.report_every, "Steps between reports and saves")
      ->check(InRange(1));
  command->add_option("--pause-at", options.pause_at, "Saves and stops after this step")
      ->check(InRange(1));
}

void AddSampling(CLI::App* command, SampleOptions& options) {
  command->add_option("--tokens", options.tokens, "How many to generate")->check(InRange(1));
  command->add_option("--temperature", options.temperature, "0 takes the likeliest token");
  command->add_option("--top-k", options.top_k, "Draws from this many tokens; 0 means all");
  command->add_option("--top-p", options.top_p, "Draws from this share of the probability");
}

void AddLlama(CLI::App* command, LlamaOptions& options) {
  static const std::map<std::string, TF_DataType> dtypes = {
      {"f32", TF_FLOAT}, {"bf16", TF_BFLOAT16}, {"f16", TF_HALF}, {"int8", TF_INT8}};
  command->add_option("folder", options.folder, "Holds config.json and safetensors")->required();
  command->add_option("--ids", options.ids, "The prompt's tokens, as 1,2,3")
      ->required()
      ->delimiter(',')
      ->check(InRange(0));
  command
      ->add_option_function<std::string>(
          "--dtype", [&](const std::string& name) { options.dtype = dtypes.at(name); },
          "Converts the weights")
      ->check(CLI::IsMember(dtypes));
  command->add_option("--logits", options.logits_file,
                      "Saves each token's logits in this .npy file");
}

int Run(int argc, char** argv) {
  std::string checkpoint = "gpt-checkpoint";
  std::string prompt = "\n";
  std::string folder;
  TrainOptions training;
  SampleOptions sampling;
  LlamaOptions llama;
  CLI::App app("Trains, samples and exports a small GPT, or runs a Llama.");
  app.require_subcommand(1);

  CLI::App* command = AddCommand(app, "train", "Trains on a text, or resumes from the checkpoint");
  AddCheckpoint(command, checkpoint);
  AddTraining(command, training);
  command->callback([&] { Train(checkpoint, training); });

  command = AddCommand(app, "sample", "Continues a prompt");
  AddCheckpoint(command, checkpoint);
  command->add_option("--prompt", prompt, "By default a new line")->default_str("");
  AddSampling(command, sampling);
  command->callback([&] { Sample(checkpoint, prompt, sampling); });

  command = app.add_subcommand("export", "Writes a SavedModel that maps ids to logits");
  AddCheckpoint(command, checkpoint);
  command->add_option("folder", folder, "Where to write it")->required();
  command->callback([&] { Export(checkpoint, folder); });

  command = AddCommand(app, "llama", "Generates token ids with a Llama");
  AddLlama(command, llama);
  AddSampling(command, sampling);
  command->callback([&] { RunLlama(llama, sampling); });

  CLI11_PARSE(app, argc, argv);
  return 0;
}

}  // namespace
}  // namespace gpt

int main(int argc, char** argv) try {
  return gpt::Run(argc, argv);
} catch (const std::exception& error) {
  std::fprintf(stderr, "gpt: %s\n", error.what());
  return 1;
}
