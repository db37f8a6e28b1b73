// Files for the readers that take a path.
#ifndef KEEN_TEST_FUZZ_SCRATCH_H_
#define KEEN_TEST_FUZZ_SCRATCH_H_

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>

#include "test/fuzz/fuzzer.h"

namespace keen::fuzz {

// A path in a folder that goes with the process.
inline std::string ScratchPath(const std::string& name) {
  static const struct Folder {
    Folder() { Expect(mkdtemp(path.data()) != nullptr, "a scratch folder"); }
    ~Folder() { std::filesystem::remove_all(path); }

    std::string path = std::filesystem::temp_directory_path() / "keen-fuzz-XXXXXX";
  } kFolder;
  return kFolder.path + "/" + name;
}

// Returns the file's path.
inline std::string WriteScratch(const std::string& name, std::string_view bytes) {
  std::string path = ScratchPath(name);
  // Truncating a file that is there would make the file system flush it.
  unlink(path.c_str());
  std::ofstream(path) << bytes;
  return path;
}

}  // namespace keen::fuzz

#endif  // KEEN_TEST_FUZZ_SCRATCH_H_
