// Runs a function of the keen dialect, or a model, on files or literals. See docs/tools.md.
#include <iostream>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "lib/runtime/cuda/gpus.h"
#include "lib/runtime/device/device.h"
#include "llvm/Support/InitLLVM.h"
#include "tools/keen-run/commands.h"
#include "tools/keen-run/model.h"

namespace keen::tools {
namespace {

// Null for the CPU.
absl::StatusOr<Accelerator*> FindDevice(const std::string& name) {
  const absl::StatusOr<DeviceSpec> spec =
      DeviceSpec::Parse(name.starts_with('/') ? name : "/" + name);
  if (!spec.ok() || (spec->type != "GPU" && !spec->Matches(Device::Host().spec)))
    return InvalidArgument("--device is \"", name, "\"; expected CPU:0 or GPU:N");
  if (spec->type != "GPU") return nullptr;
  const int index = spec->index.value_or(0);
  if (index < std::ssize(cuda::Gpus())) return cuda::Gpus()[index];
  const absl::Status missing = cuda::MissingGpus();
  return InvalidArgument("--device is \"", name, "\", but there are ", cuda::Gpus().size(), " GPUs",
                         missing.ok() ? "" : ": ", missing.message());
}

absl::Status Run(const Flags& flags) {
  KEEN_RETURN_IF_ERROR(CheckEnvironmentOptions());
  KEEN_ASSIGN_OR_RETURN(Accelerator* const gpu, FindDevice(flags.device));
  if (gpu != nullptr && flags.tier == Tier::kInterpreted)
    return InvalidArgument("the interpreter runs only on the CPU; give --tier=compiled");
  KEEN_RETURN_IF_ERROR(Model::IsAt(flags.file) ? RunModel(flags, gpu) : RunFunction(flags, gpu));
  return std::cout.flush() ? absl::OkStatus() : InvalidArgument("cannot write to standard output");
}

// A message may quote a model's names, which are not to steer the terminal.
std::string WithoutControls(absl::string_view message) {
  std::string shown;
  for (const char c : message) {
    const bool is_control = absl::ascii_iscntrl(c) && c != '\n' && c != '\t';
    shown += is_control ? absl::StrFormat("\\%03o", c) : std::string(1, c);
  }
  return shown;
}

}  // namespace
}  // namespace keen::tools

int main(int argc, char** argv) {
  const llvm::InitLLVM init(argc, argv);
  keen::tools::Flags flags;
  llvm::cl::HideUnrelatedOptions({&flags.category, &flags.for_ir, &flags.for_models});
  llvm::cl::ParseCommandLineOptions(argc, argv,
                                    "Runs a function of the keen dialect, or a model\n");
  const absl::Status status = keen::tools::Run(flags);
  if (!status.ok())
    std::cerr << "keen-run: " << keen::tools::WithoutControls(status.message()) << "\n";
  return status.ok() ? EXIT_SUCCESS : EXIT_FAILURE;
}
