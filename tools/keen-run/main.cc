// Runs a function of the keen dialect on .npy files or literals. See docs/tools.md.
#include <iostream>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "lib/base/options.h"
#include "lib/base/thread_pool.h"
#include "lib/codegen/compiler.h"
#include "lib/cuda/gpus.h"
#include "lib/interpreter/interpreter.h"
#include "lib/runtime/device.h"
#include "lib/runtime/residence.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "tools/common/files.h"
#include "tools/keen-run/literal.h"
#include "tools/keen-run/load.h"
#include "tools/keen-run/npy.h"
#include "tools/keen-run/print.h"

namespace keen::tools {
namespace {

namespace cl = llvm::cl;
using Tensors = std::vector<HostTensor>;

enum class Tier { kCompiled, kInterpreted };

struct Flags {
  cl::OptionCategory category{"Options"};
  cl::opt<std::string> file{cl::Positional, cl::Required, cl::desc("FILE.mlir"), cl::cat(category)};
  cl::opt<std::string> function{"function", cl::desc("The function to run, if there are several"),
                                cl::value_desc("name"), cl::cat(category)};
  cl::list<std::string> inputs{
      "input",
      cl::desc("One for each argument: FILE.npy, a list such as [[1,2],[3,4]], or a splat"),
      cl::value_desc("value"), cl::cat(category)};
  cl::list<std::string> outputs{"output", cl::desc("None, or one for each result"),
                                cl::value_desc("FILE.npy"), cl::cat(category)};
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
};

absl::Status CheckCounts(const Flags& flags, const Program& program) {
  if (flags.inputs.size() != program.inputs.size()) {
    const auto append = [](std::string* out, const TensorType& type) { *out += ToString(type); };
    return InvalidArgument("got ", flags.inputs.size(), " --input; expected ",
                           program.inputs.size(), ", for the arguments (",
                           absl::StrJoin(program.inputs, ", ", append), ")");
  }
  if (flags.outputs.empty() || flags.outputs.size() == program.results.size())
    return absl::OkStatus();
  return InvalidArgument("got ", flags.outputs.size(), " --output; expected none or ",
                         program.results.size(), ", one for each result");
}

absl::StatusOr<HostTensor> ReadNpy(const std::string& path, const TensorType& type) {
  KEEN_ASSIGN_OR_RETURN(const FileContents file, ReadFile(path));
  return ParseNpy({file->getBufferStart(), file->getBufferSize()}, type);
}

absl::StatusOr<Tensors> ReadInputs(const Flags& flags, const Program& program) {
  Tensors inputs;
  for (const auto [index, text, type] : llvm::enumerate(flags.inputs, program.inputs)) {
    const bool is_path = absl::StrContains(text, '/') || absl::EndsWithIgnoreCase(text, ".npy") ||
                         absl::EndsWithIgnoreCase(text, ".npz");
    absl::StatusOr<HostTensor> input = is_path ? ReadNpy(text, type) : ParseLiteral(text, type);
    KEEN_RETURN_IF_ERROR(WithContext(
        absl::StrCat("argument ", index, ", ", is_path ? text : ToString(type)), input.status()));
    inputs.push_back(*std::move(input));
  }
  return inputs;
}

// Null for the CPU.
absl::StatusOr<Accelerator*> FindDevice(const std::string& name) {
  const absl::StatusOr<DeviceSpec> spec =
      DeviceSpec::Parse(name.starts_with('/') ? name : "/" + name);
  if (!spec.ok() || (spec->type != "GPU" && !spec->Matches(Device::Host().spec)))
    return InvalidArgument("--device is \"", name, "\"; expected CPU:0 or GPU:N");
  if (spec->type != "GPU") return nullptr;
  const int index = spec->index.value_or(0);
  if (index < std::ssize(cuda::Gpus())) return cuda::Gpus()[index];
  return InvalidArgument("--device is \"", name, "\", but there are ", cuda::Gpus().size(),
                         " GPUs");
}

absl::Status RunCompiled(const Program& program, int dump_id, Accelerator* gpu,
                         absl::Span<Buffer* const> inputs, absl::Span<Ref<Buffer>> outputs) {
  const auto may_overwrite = [](int) { return true; };
  if (gpu == nullptr) {
    KEEN_ASSIGN_OR_RETURN(const Executable executable, Compile(program, {.dump_id = dump_id}));
    return executable.Run(inputs, may_overwrite, ThreadLimit(), outputs);
  }
  KEEN_ASSIGN_OR_RETURN(const auto executable, gpu->Compile(program, {.dump_id = dump_id}));
  KEEN_RETURN_IF_ERROR(executable->Run(inputs, may_overwrite, outputs));
  for (Ref<Buffer>& output : outputs) {
    KEEN_ASSIGN_OR_RETURN(output, CopyTo(nullptr, *output));
  }
  return absl::OkStatus();
}

absl::StatusOr<Tensors> Execute(const Program& program, const Tensors& inputs, Tier tier,
                                Accelerator* gpu) {
  std::vector<Buffer*> buffers;
  buffers.reserve(inputs.size());
  for (const HostTensor& input : inputs) buffers.push_back(input.buffer.get());
  const int dump_id = DumpProgram(program);
  if (tier == Tier::kInterpreted) return Interpret(program, buffers);

  std::vector<Ref<Buffer>> outputs(program.results.size());
  KEEN_RETURN_IF_ERROR(RunCompiled(program, dump_id, gpu, buffers, absl::MakeSpan(outputs)));
  Tensors results;
  for (const auto [result, output] : llvm::zip(program.results, outputs))
    results.push_back({program.TypeOf(result), std::move(output)});
  return results;
}

absl::Status Run(const Flags& flags) {
  KEEN_RETURN_IF_ERROR(CheckEnvironmentOptions());
  KEEN_ASSIGN_OR_RETURN(Accelerator* const gpu, FindDevice(flags.device));
  if (gpu != nullptr && flags.tier == Tier::kInterpreted)
    return InvalidArgument("the interpreter runs only on the CPU; give --tier=compiled");
  const absl::StatusOr<Program> program = LoadProgram(flags.file, flags.function);
  KEEN_RETURN_IF_ERROR(WithContext(flags.file.getValue(), program.status()));
  KEEN_RETURN_IF_ERROR(CheckCounts(flags, *program));
  KEEN_ASSIGN_OR_RETURN(const Tensors inputs, ReadInputs(flags, *program));
  KEEN_ASSIGN_OR_RETURN(const Tensors results, Execute(*program, inputs, flags.tier, gpu));

  for (const auto [path, result] : llvm::zip(flags.outputs, results))
    KEEN_RETURN_IF_ERROR(WithContext(path, WriteFile(path, EncodeNpy(result))));
  for (const auto [index, result] : llvm::enumerate(results)) {
    std::cout << "result " << index << ": " << ToString(result.type) << "\n"
              << FormatTensor(result, /*summarise=*/!flags.print_all) << "\n";
  }
  return std::cout.flush() ? absl::OkStatus() : InvalidArgument("cannot write to standard output");
}

}  // namespace
}  // namespace keen::tools

int main(int argc, char** argv) {
  const llvm::InitLLVM init(argc, argv);
  keen::tools::Flags flags;
  llvm::cl::HideUnrelatedOptions(flags.category);
  llvm::cl::ParseCommandLineOptions(argc, argv, "Runs a function of the keen dialect\n");
  const absl::Status status = keen::tools::Run(flags);
  if (!status.ok()) std::cerr << "keen-run: " << status.message() << "\n";
  return status.ok() ? EXIT_SUCCESS : EXIT_FAILURE;
}
