#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "tools/keen-run/commands.h"
#include "tools/keen-run/literal.h"
#include "tools/keen-run/load.h"
#include "tools/keen-run/runners.h"
#include "tools/keen-run/timing.h"
#include "tools/keen-run/values.h"

namespace keen::tools {
namespace {

bool ReadsOneArchive(const Flags& flags, const std::vector<TensorType>& arguments) {
  return flags.inputs.size() == 1 && arguments.size() > 1 && IsArchive(flags.inputs[0]);
}

absl::Status CheckInputCount(const Flags& flags, const std::vector<TensorType>& arguments) {
  if (flags.inputs.size() != arguments.size() && !ReadsOneArchive(flags, arguments)) {
    const auto append = [](std::string* out, const TensorType& type) { *out += ToString(type); };
    return InvalidArgument("got ", flags.inputs.size(), " --input; expected ", arguments.size(),
                           ", for the arguments (", absl::StrJoin(arguments, ", ", append), ")");
  }
  return absl::OkStatus();
}

absl::StatusOr<HostTensors> ReadInputs(const Flags& flags,
                                       const std::vector<TensorType>& arguments) {
  const bool is_shared = ReadsOneArchive(flags, arguments);
  HostTensors inputs;
  for (const auto [index, type] : llvm::enumerate(arguments)) {
    const std::string& text = flags.inputs[is_shared ? 0 : index];
    const bool is_path = IsPath(text);
    absl::StatusOr<HostTensor> input =
        is_path ? ReadInput(text, PositionalKey(index), is_shared) : ParseLiteral(text, type);
    if (input.ok() && input->type != type)
      input =
          InvalidArgument(text, ": holds ", ToString(input->type), "; expected ", ToString(type));
    if (!input.ok()) {
      return Error(input.status().code(), "argument ", index, ", ",
                   is_path ? "" : ToString(type) + ": ", input.status().message());
    }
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

  absl::StatusOr<HostTensors> results;
  return RunAndTime(
      flags.time, [&] { return (results = run()).status(); },
      [&] { return Report(flags, /*keys=*/{}, *results); });
}

}  // namespace keen::tools
