// An entry is <folder>/<shard>/<hash>.kernel. It holds a checksum of the rest, the build id and
// key, a NUL, and the object file. Each shard has an equal part of the bound, so that a write need
// list only a few files.
#include "lib/compiler/jit/disk_cache.h"

#include <fcntl.h>
#include <link.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "lib/exec/kernel_abi.h"
#include "lib/support/system_limits.h"
#include "lib/support/tensor_type.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/xxhash.h"

namespace keen::compiler {
namespace {

constexpr int kShards = 32;
constexpr char kExtension[] = ".kernel";
constexpr size_t kHashLength = 32;

std::string HashOf(absl::string_view bytes) {
  const llvm::XXH128_hash_t hash =
      llvm::xxh3_128bits(llvm::arrayRefFromStringRef({bytes.data(), bytes.size()}));
  return absl::StrCat(absl::Hex(hash.high64, absl::kZeroPad16),
                      absl::Hex(hash.low64, absl::kZeroPad16));
}

std::string BuildIdIn(const char* notes, size_t size) {
  for (size_t offset = 0; offset + sizeof(ElfW(Nhdr)) <= size;) {
    ElfW(Nhdr) note;
    std::memcpy(&note, notes + offset, sizeof note);
    offset += sizeof note + RoundUp(note.n_namesz, 4);
    if (note.n_type == NT_GNU_BUILD_ID)
      return absl::BytesToHexString({notes + offset, note.n_descsz});
    offset += RoundUp(note.n_descsz, 4);
  }
  return "";
}

int FindOwnBuildId(dl_phdr_info* image, size_t /*size*/, void* result) {
  const auto own_code = reinterpret_cast<uintptr_t>(&FindOwnBuildId);
  const absl::Span<const ElfW(Phdr)> segments(image->dlpi_phdr, image->dlpi_phnum);
  const auto holds_own_code = [&](const ElfW(Phdr) & segment) {
    return segment.p_type == PT_LOAD &&
           own_code - (image->dlpi_addr + segment.p_vaddr) < segment.p_memsz;
  };
  if (std::ranges::none_of(segments, holds_own_code)) return 0;
  for (const ElfW(Phdr) & segment : segments) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as integers.
    const auto* start = reinterpret_cast<const char*>(image->dlpi_addr + segment.p_vaddr);
    if (segment.p_type == PT_NOTE)
      *static_cast<std::string*>(result) += BuildIdIn(start, segment.p_memsz);
  }
  return 1;
}

// Of the library or program that this code is in. Empty if the linker gave it none.
const std::string& BuildId() {
  static const std::string* const id = [] {
    auto* found = new std::string;
    dl_iterate_phdr(FindOwnBuildId, found);
    return found;
  }();
  return *id;
}

struct Location {
  Location(absl::string_view folder, absl::string_view key)
      : header(absl::StrCat(BuildId(), " abi ", KEEN_KERNEL_ABI_VERSION, "\n", key) + '\0') {
    const std::string hash = HashOf(header);
    shard = absl::StrCat(folder, "/", std::stoi(hash.substr(0, 2), nullptr, 16) % kShards);
    path = absl::StrCat(shard, "/", hash, kExtension);
  }

  std::string header;
  std::string shard;
  std::string path;
};

// Counts and removes only Keen's own files, temporary ones that a crash left included.
void Evict(const std::string& shard, int64_t max_bytes) {
  struct File {
    std::pair<int64_t, int64_t> modified;
    int64_t bytes;
    std::string path;
  };
  std::vector<File> files;
  int64_t total = 0;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(shard, error), end; !error && entry != end;
       entry.increment(error)) {
    struct stat status{};
    const bool is_ours = entry->path().filename().string().find(kExtension) == kHashLength;
    if (!is_ours || lstat(entry->path().c_str(), &status) != 0) continue;
    files.push_back(
        {{status.st_mtim.tv_sec, status.st_mtim.tv_nsec}, status.st_size, entry->path()});
    total += status.st_size;
  }
  std::ranges::sort(files, {}, &File::modified);
  for (const File& file : files) {
    if (total <= max_bytes) break;
    unlink(file.path.c_str());
    total -= file.bytes;
  }
}

}  // namespace

bool DiskCache::IsUsable() const {
  struct stat status{};
  const bool others_can_write =
      stat(folder_.c_str(), &status) == 0 &&
      ((status.st_mode & (S_IWGRP | S_IWOTH)) != 0 || status.st_uid != geteuid());
  return !folder_.empty() && max_bytes_ > 0 && !BuildId().empty() && !others_can_write;
}

std::optional<std::string> DiskCache::Find(absl::string_view key) const {
  if (!IsUsable()) return std::nullopt;
  const Location location(folder_, key);
  const int file = open(location.path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  if (file < 0) return std::nullopt;
  const absl::Cleanup closer = [&] { close(file); };
  struct stat status{};
  if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode) || status.st_uid != geteuid() ||
      (status.st_mode & (S_IWGRP | S_IWOTH)) != 0 || status.st_size < kHashLength ||
      status.st_size > max_bytes_ / kShards) {
    return std::nullopt;
  }
  std::string contents(status.st_size, '\0');
  if (read(file, contents.data(), contents.size()) != status.st_size) return std::nullopt;
  const absl::string_view body = absl::string_view(contents).substr(kHashLength);
  if (!absl::StartsWith(contents, HashOf(body)) || !absl::StartsWith(body, location.header))
    return std::nullopt;
  futimens(file, nullptr);
  return std::string(body.substr(location.header.size()));
}

void DiskCache::Insert(absl::string_view key, absl::string_view object) const {
  if (!IsUsable()) return;
  const Location location(folder_, key);
  const std::string body = absl::StrCat(location.header, object);
  const std::string contents = HashOf(body) + body;
  const int64_t budget = max_bytes_ / kShards - static_cast<int64_t>(contents.size());
  if (budget < 0 || !MayGrowFileTo(contents.size()) ||
      llvm::sys::fs::create_directories(location.shard, true, llvm::sys::fs::owner_all))
    return;
  Evict(location.shard, budget);

  std::string temporary = location.path + ".XXXXXX";
  const int file = mkostemp(temporary.data(), O_CLOEXEC);
  if (file < 0) return;
  const bool is_written =
      write(file, contents.data(), contents.size()) == static_cast<ssize_t>(contents.size());
  if (close(file) != 0 || !is_written || rename(temporary.c_str(), location.path.c_str()) != 0)
    unlink(temporary.c_str());
}

}  // namespace keen::compiler
