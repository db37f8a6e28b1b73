#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "lib/compiler/compiler.h"
#include "lib/ir/interpreter/interpreter.h"
#include "lib/runtime/device/residence.h"
#include "lib/support/thread_pool.h"
#include "tools/common/files.h"
#include "tools/keen-run/commands.h"
#include "tools/keen-run/literal.h"
#include "tools/keen-run/load.h"
#include "tools/keen-run/npy.h"
#include "tools/keen-run/values.h"

namespace keen::tools {
namespace {

using Tensors = std::vector<HostTensor>;

absl::Status CheckCounts(const Flags& flags, const Program& program) {
  if (flags.inputs.size() != program.inputs.size()) {
    const auto append = [](std::string* out, const TensorType& type) { *out += ToString(type); };
    return InvalidArgument("got ", flags.inputs.size(), " --input; expected ",
                           program.inputs.size(), ", for the arguments (",
                           absl::StrJoin(program.inputs, ", ", append), ")");
  }
  return CheckOutputCount(flags, program.results.size());
}

absl::StatusOr<HostTensor> ReadNpy(const std::string& path, const TensorType& type) {
  KEEN_ASSIGN_OR_RETURN(const FileContents file, ReadFile(path));
  return ParseNpy({file->getBufferStart(), file->getBufferSize()}, type);
}

absl::StatusOr<Tensors> ReadInputs(const Flags& flags, const Program& program) {
  Tensors inputs;
  for (const auto [index, text, type] : llvm::enumerate(flags.inputs, program.inputs)) {
    const bool is_path = IsPath(text);
    absl::StatusOr<HostTensor> input = is_path ? ReadNpy(text, type) : ParseLiteral(text, type);
    KEEN_RETURN_IF_ERROR(WithContext(
        absl::StrCat("argument ", index, ", ", is_path ? text : ToString(type)), input.status()));
    inputs.push_back(*std::move(input));
  }
  return inputs;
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

}  // namespace

absl::Status RunFunction(const Flags& flags, Accelerator* gpu) {
  if (!flags.tags.empty() || !flags.signature.empty() || !flags.fetches.empty() ||
      flags.time != 0 || flags.print_ir)
    return InvalidArgument(
        flags.file.getValue(),
        " is no model, so it takes none of --tags, --signature, --fetch, --time and --print-ir");
  const absl::StatusOr<Program> program = LoadProgram(flags.file, flags.function);
  KEEN_RETURN_IF_ERROR(WithContext(flags.file.getValue(), program.status()));
  KEEN_RETURN_IF_ERROR(CheckCounts(flags, *program));
  KEEN_ASSIGN_OR_RETURN(const Tensors inputs, ReadInputs(flags, *program));
  KEEN_ASSIGN_OR_RETURN(const Tensors results, Execute(*program, inputs, flags.tier, gpu));
  std::vector<std::string> names(results.size());
  for (size_t i = 0; i < names.size(); ++i) names[i] = absl::StrCat("result ", i);
  return Report(flags, names, results);
}

}  // namespace keen::tools
