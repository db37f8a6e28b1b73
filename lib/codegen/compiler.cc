#include "lib/codegen/compiler.h"
namespace keen {
absl::StatusOr<Executable> Compile(const Program&, int) {
  return absl::UnimplementedError("no compiler");
}
int DumpProgram(const Program&) { return -1; }
}  // namespace keen
