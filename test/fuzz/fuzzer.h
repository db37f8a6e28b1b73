// What every fuzzer has. See README.md.
#ifndef KEEN_TEST_FUZZ_FUZZER_H_
#define KEEN_TEST_FUZZ_FUZZER_H_

#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <memory>
#include <string_view>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

namespace keen::fuzz {

inline void Expect(bool condition, std::string_view what) {
  if (condition) return;
  std::cerr << "failed: " << what << "\n";
  std::abort();
}

template <typename T>
std::shared_ptr<T> Own(T* object, void (*destroy)(T*)) {
  return {object, destroy};
}

}  // namespace keen::fuzz

#endif  // KEEN_TEST_FUZZ_FUZZER_H_
