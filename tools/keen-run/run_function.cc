#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "tools/common/files.h"
#include "tools/keen-run/commands.h"
#include "tools/keen-run/literal.h"
#include "tools/keen-run/load.h"
#include "tools/keen-run/npy.h"
#include "tools/keen-run/runners.h"
#include "tools/keen-run/timing.h"
#include "tools/keen-run/values.h"

namespace keen::tools {
namespace {

absl::Status CheckInputCount(const Flags& flags, const std::vector<TensorType>& arguments) {
  if (flags.inputs.size() != arguments.size()) {
    const auto append = [](std::string* out, const TensorType& type) { *out += ToString(type); };
    return InvalidArgument("got ", flags.inputs.size(), " --input; expected ", arguments.size(),
                           ", for the arguments (", absl::StrJoin(arguments, ", ", append), ")");
  }
  return absl::OkStatus();
}

absl::StatusOr<HostTensor> ReadNpy(const std::string& path, const TensorType& type) {
  KEEN_ASSIGN_OR_RETURN(const FileContents file, ReadFile(path));
  return ParseNpy({file->getBufferStart(), file->getBufferSize()}, type);
}

absl::StatusOr<HostTensors> ReadInputs(const Flags& flags,
                                       const std::vector<TensorType>& arguments) {
  HostTensors inputs;
  for (const auto [index, text, type] : llvm::enumerate(flags.inputs, arguments)) {
    const bool is_path = IsPath(text);
    absl::StatusOr<HostTensor> input = is_path ? ReadNpy(text, type) : ParseLiteral(text, type);
    KEEN_RETURN_IF_ERROR(WithContext(
        absl::StrCat("argument ", index, ", ", is_path ? text : ToString(type)), input.status()));
    inputs.push_back(*std::move(input));
  }
  return inputs;
}

absl::StatusOr<Runner> ChooseRunner(const LoadedFunction& function, const HostTensors& inputs,
                                    Tier tier, Accelerator* gpu) {
  if (const auto* program = std::get_if<Program>(&function.program))
    return tier == Tier::kInterpreted ? Interpreted(*program, inputs)
                                      : Compiled(*program, inputs, gpu);
  if (gpu != nullptr)
    return InvalidArgument(
        "a partitioned function runs on CPU devices, so it takes no --device=GPU");
  KEEN_RETURN_IF_ERROR(SetOption("KEEN_JIT", tier == Tier::kCompiled ? "always" : "never"));
  return OnCpuDevices(std::get<PartitionedProgram>(function.program), inputs);
}

size_t ResultCount(const LoadedFunction& function) {
  return std::visit([](const auto& program) { return program.results.size(); }, function.program);
}

}  // namespace

absl::Status RunFunction(const Flags& flags, Accelerator* gpu) {
  if (!flags.tags.empty() || !flags.signature.empty() || !flags.fetches.empty() || flags.print_ir)
    return InvalidArgument(
        flags.file.getValue(),
        " is no model, so it takes none of --tags, --signature, --fetch and --print-ir");
  const absl::StatusOr<LoadedFunction> function = LoadFunction(flags.file, flags.function);
  KEEN_RETURN_IF_ERROR(WithContext(flags.file.getValue(), function.status()));
  KEEN_RETURN_IF_ERROR(CheckInputCount(flags, function->arguments));
  KEEN_RETURN_IF_ERROR(CheckOutputCount(flags, ResultCount(*function)));
  KEEN_ASSIGN_OR_RETURN(HostTensors inputs, ReadInputs(flags, function->arguments));
  llvm::append_range(inputs, function->constants);
  KEEN_ASSIGN_OR_RETURN(const Runner run, ChooseRunner(*function, inputs, flags.tier, gpu));

  std::vector<std::string> names(ResultCount(*function));
  for (size_t i = 0; i < names.size(); ++i) names[i] = absl::StrCat("result ", i);
  absl::StatusOr<HostTensors> results;
  return RunAndTime(
      flags.time, [&] { return (results = run()).status(); },
      [&] { return Report(flags, names, *results); });
}

}  // namespace keen::tools
