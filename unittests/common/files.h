// Scratch folders, and the bytes of files.
#ifndef KEEN_UNITTESTS_COMMON_FILES_H_
#define KEEN_UNITTESTS_COMMON_FILES_H_

#include <filesystem>
#include <fstream>
#include <string>

#include "gtest/gtest.h"

namespace keen::test {

namespace fs = std::filesystem;

struct ScratchFolder {
  ScratchFolder() { EXPECT_NE(mkdtemp(path.data()), nullptr); }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() { fs::remove_all(path); }

  std::string path = testing::TempDir() + "keen-XXXXXX";
};

inline std::string ReadBytes(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

inline void WriteBytes(const std::string& path, const std::string& bytes) {
  std::ofstream(path, std::ios::binary) << bytes;
}

}  // namespace keen::test

#endif  // KEEN_UNITTESTS_COMMON_FILES_H_
