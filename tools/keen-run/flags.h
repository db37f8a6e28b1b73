// The command line. See docs/tools.md.
#ifndef KEEN_TOOLS_KEEN_RUN_FLAGS_H_
#define KEEN_TOOLS_KEEN_RUN_FLAGS_H_

#include <string>

#include "lib/support/options.h"
#include "llvm/Support/CommandLine.h"

namespace keen::tools {

namespace cl = llvm::cl;

enum class Tier { kCompiled, kInterpreted };

struct Flags {
  cl::OptionCategory category{"Options"};
  cl::opt<std::string> file{cl::Positional, cl::Required,
                            cl::desc("FILE.mlir | SAVED_MODEL_FOLDER | FROZEN.pb[txt]"),
                            cl::cat(category)};
  cl::list<std::string> inputs{
      "input",
      cl::desc("One for each argument: FILE.npy, FILE.npz:NAME, "
               "FILE.safetensors:NAME, a list such as [[1,2],[3,4]], or a splat. For a model, "
               "NAME=VALUE. Or one FILE.npz or FILE.safetensors for all"),
      cl::value_desc("value"), cl::cat(category)};
  cl::list<std::string> outputs{
      "output",
      cl::desc("None, one FILE.npy for each result, or one FILE.npz or FILE.safetensors for all"),
      cl::value_desc("file"), cl::cat(category)};
  cl::opt<Tier> tier{
      "tier", cl::desc("How to run; compiled by default, unless KEEN_JIT=never"),
      cl::values(clEnumValN(Tier::kCompiled, "compiled", "as fused kernels"),
                 clEnumValN(Tier::kInterpreted, "interpreted", "one primitive at a time")),
      cl::init(CurrentOptions().jit == JitMode::kNever ? Tier::kInterpreted : Tier::kCompiled),
      cl::cat(category)};
  cl::opt<std::string> device{"device", cl::desc("Where to run: CPU:0 (the default) or GPU:N"),
                              cl::value_desc("name"), cl::init("CPU:0"), cl::cat(category)};
  cl::opt<bool> print_all{"print-all", cl::desc("Print every element of large results"),
                          cl::cat(category)};
  cl::opt<unsigned> time{"time", cl::desc("Time the first run, and so many more"),
                         cl::value_desc("runs"), cl::cat(category)};

  cl::OptionCategory for_ir{"Options for IR"};
  cl::opt<std::string> function{"function", cl::desc("The function to run, if there are several"),
                                cl::value_desc("name"), cl::cat(for_ir)};

  cl::OptionCategory for_models{"Options for models"};
  cl::list<std::string> tags{"tags", cl::desc("Those of a SavedModel's graph; serve by default"),
                             cl::value_desc("a,b"), cl::CommaSeparated, cl::cat(for_models)};
  cl::opt<std::string> signature{"signature",
                                 cl::desc("Which to run; serving_default, or the only one"),
                                 cl::value_desc("key"), cl::cat(for_models)};
  cl::list<std::string> fetches{
      "fetch", cl::desc("A tensor to compute, in place of the signature's outputs"),
      cl::value_desc("node:0"), cl::cat(for_models)};
  cl::opt<bool> print_ir{"print-ir", cl::desc("Print the model as keen IR, for the inputs' shapes"),
                         cl::cat(for_models)};
};

}  // namespace keen::tools

#endif  // KEEN_TOOLS_KEEN_RUN_FLAGS_H_
