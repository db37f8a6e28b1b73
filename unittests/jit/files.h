#ifndef KEEN_UNITTESTS_JIT_FILES_H_
#define KEEN_UNITTESTS_JIT_FILES_H_

#include <filesystem>
#include <fstream>
#include <string>

namespace keen::codegen {

inline std::string ReadFile(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

inline void WriteFile(const std::filesystem::path& path, const std::string& contents) {
  std::ofstream(path, std::ios::binary) << contents;
}

}  // namespace keen::codegen

#endif  // KEEN_UNITTESTS_JIT_FILES_H_
