// What the program can do. Each command throws if it fails.
#ifndef KEEN_EXAMPLES_GPT_COMMANDS_H_
#define KEEN_EXAMPLES_GPT_COMMANDS_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tensorflow/c/tf_datatype.h"

namespace gpt {

// A number that a checkpoint remembers, so that a resumed run needs no flags.
struct Setting {
  const char* name;
  const char* help;
  double usual;
  int64_t least, most;
  bool is_whole = true;
};
inline constexpr Setting kSettings[] = {
    {"context", "Bytes that the model sees at once", 128, 2, 65536},
    {"width", "Features of each byte", 128, 1, 65536},
    {"heads", "Attention heads, which divide the width", 4, 1, 65536},
    {"layers", "Transformer blocks", 4, 1, 1024},
    {"dropout", "Rate of dropout", 0.1, 0, 1, false},
    {"steps", "Steps of the whole training", 2000, 1, 1'000'000'000},
    {"batch", "Pieces of text in each step", 16, 1, 65536},
    {"learning-rate", "The highest learning rate", 3e-3, 0, 1, false}};

struct TrainOptions {
  std::string text_file;
  std::map<std::string, double> settings;  // only those that the user gave
  int64_t report_every = 50;
  std::optional<int64_t> pause_at;
};

struct SampleOptions {
  int64_t tokens = 300;
  double temperature = 0.8;
  int64_t top_k = 0;
  double top_p = 1;
};

struct LlamaOptions {
  std::string folder;
  std::vector<int32_t> ids;
  std::optional<TF_DataType> dtype;
  std::string logits_file;
};

void Train(const std::string& checkpoint, const TrainOptions& options);
void Sample(const std::string& checkpoint, const std::string& prompt, const SampleOptions& options);
void Export(const std::string& checkpoint, const std::string& folder);
void RunLlama(const LlamaOptions& options, const SampleOptions& sampling);

}  // namespace gpt

#endif  // KEEN_EXAMPLES_GPT_COMMANDS_H_
