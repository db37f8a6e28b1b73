// Gives each file that is named to the fuzzer's function, where there is no libFuzzer.
#include <cstdint>
#include <fstream>
#include <iostream>
#include <vector>

#include "test/fuzz/fuzzer.h"

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    std::ifstream file(argv[i], std::ios::binary);
    keen::fuzz::Expect(file.is_open(), argv[i]);
    const std::vector<uint8_t> bytes(std::istreambuf_iterator<char>(file), {});
    LLVMFuzzerTestOneInput(bytes.data(), bytes.size());
    std::cerr << "Executed " << argv[i] << "\n";
  }
}
