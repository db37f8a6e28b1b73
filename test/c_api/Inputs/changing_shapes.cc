// Runs one op at five lengths, and then at the last of them as often as its argument says.
#include <algorithm>
#include <cstdlib>

#include "keen/keen.hpp"

int main(int /*argc*/, char** argv) {
  for (int run = 0; run < 5 + std::atoi(argv[1]); ++run) {
    const int64_t size = 1000 * (std::min(run, 4) + 1);
    const keen::Tensor x({size}, std::vector<float>(size));
    Exp(x).values();
  }
}
