#include "lib/compiler/jit/perf_map.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "absl/strings/str_cat.h"
#include "lib/support/system_limits.h"
#include "llvm/Object/ObjectFile.h"

namespace keen::compiler {
namespace {

uint64_t CodeBytes(absl::string_view object) {
  auto file = llvm::object::ObjectFile::createObjectFile(
      {{object.data(), object.size()}, KEEN_KERNEL_SYMBOL});
  if (!file) {
    llvm::consumeError(file.takeError());
    return 0;
  }
  uint64_t bytes = 0;
  for (const llvm::object::SectionRef& section : (*file)->sections())
    bytes += section.isText() ? section.getSize() : 0;
  return bytes;
}

}  // namespace

void AddToPerfMap(const LoadedKernel& kernel, absl::string_view object, absl::string_view name) {
  const std::string line = absl::StrCat(absl::Hex(reinterpret_cast<uintptr_t>(kernel.function)),
                                        " ", absl::Hex(CodeBytes(object)), " keen: ", name, "\n");
  // Anyone can make a file of this name first.
  const int file = open(absl::StrCat("/tmp/perf-", getpid(), ".map").c_str(),
                        O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0600);
  if (file < 0) return;
  struct stat status{};
  if (fstat(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == geteuid() &&
      status.st_nlink == 1 && MayGrowFileTo(status.st_size + line.size())) {
    [[maybe_unused]] const ssize_t written = write(file, line.data(), line.size());
  }
  close(file);
}

}  // namespace keen::compiler
