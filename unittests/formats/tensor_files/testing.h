// What the tests of files of tensors share.
#ifndef KEEN_UNITTESTS_FORMATS_TENSOR_FILES_TESTING_H_
#define KEEN_UNITTESTS_FORMATS_TENSOR_FILES_TESTING_H_

#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "keen/keen.hpp"
#include "unittests/common/files.h"

namespace keen {

namespace fs = std::filesystem;
using test::ReadBytes;
using test::WriteBytes;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

class TensorFiles : public testing::Test {
 protected:
  std::string Path(const std::string& name) const { return folder.path + "/" + name; }
  // Returns the file's path.
  std::string Write(const std::string& name, const std::string& bytes) const {
    WriteBytes(Path(name), bytes);
    return Path(name);
  }

  const test::ScratchFolder folder;
};

// Already computed, unlike the result of an op.
inline Tensor Filled(const Shape& shape, float value) {
  int64_t count = 1;
  for (const int64_t size : shape) count *= size;
  return {shape, std::vector<float>(count, value)};
}

inline std::string SafetensorsOf(const std::string& header, const std::string& data = "") {
  const uint64_t length = header.size();
  return std::string(reinterpret_cast<const char*>(&length), sizeof length) + header + data;
}

// For a callable.
inline auto Fails(TF_Code code, const std::string& text) {
  return testing::Throws<Error>(testing::AllOf(testing::Property(&Error::code, code),
                                               testing::Property(&Error::what, HasSubstr(text))));
}
inline auto IsRefused(const std::string& text) { return Fails(TF_INVALID_ARGUMENT, text); }

inline auto Loads(const std::string& path) {
  return [path] { LoadTensors(path); };
}

}  // namespace keen

#endif  // KEEN_UNITTESTS_FORMATS_TENSOR_FILES_TESTING_H_
