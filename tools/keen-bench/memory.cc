// Whether memory levels off: prints the resident megabytes and the mappings of code after each
// fifth of three long loops. Fails if the last two fifths have added over 3%.
#include <unistd.h>

#include <array>
#include <cstdio>
#include <fstream>
#include <functional>
#include <string>

#include "keen/keen.hpp"
#include "keen/options.h"
#include "keen/statistics.h"

namespace keen::bench {
namespace {

struct Usage {
  double resident_mb = 0;
  double code_mb = 0;  // in anonymous mappings
};

Usage CurrentUsage() {
  Usage usage;
  std::ifstream("/proc/self/statm") >> usage.resident_mb >> usage.resident_mb;
  usage.resident_mb *= getpagesize() / 1e6;
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    if (line.find(" r-xp 00000000 00:00 0") == std::string::npos) continue;
    usage.code_mb += (std::stoull(line.substr(line.find('-') + 1), nullptr, 16) -
                      std::stoull(line, nullptr, 16)) /
                     1e6;
  }
  return usage;
}

bool LevelsOff(const char* name, int rounds, const std::function<void(int)>& round) {
  std::printf("%-26s", name);
  std::array<Usage, 5> marks;
  const int64_t compiled = KEEN_GetCounter(KEEN_COUNTER_COMPILATIONS);
  for (int done = 0; Usage& mark : marks) {
    for (const int end = done + rounds / 5; done < end; ++done) round(done);
    mark = CurrentUsage();
    std::printf(" %6.1f (%4.1f)", mark.resident_mb, mark.code_mb);
    std::fflush(stdout);
  }
  std::printf("  %ld kernels\n", KEEN_GetCounter(KEEN_COUNTER_COMPILATIONS) - compiled);
  return marks[4].resident_mb <= 1.03 * marks[2].resident_mb &&
         marks[4].code_mb <= 1.03 * marks[2].code_mb;
}

void UseNamedVariable(int number) {
  const Tensor resource = Op("VarHandleOp")
                              .Type("dtype", TF_FLOAT)
                              .Dims("shape", {256})
                              .String("shared_name", std::to_string(number))
                              .Result();
  Variable variable(resource, TF_FLOAT);
  variable.Assign(Full({256}, number));
  Sum(variable).item();
  Op("DestroyResourceOp", {resource}).Run();
}

// Its digits choose the ops, so each number has a kernel of its own.
void RunDistinctTrace(int number) {
  constexpr std::array kOps = {"AddV2", "Sub", "Mul", "Maximum", "Minimum", "RealDiv"};
  const Tensor y({16}, std::vector<float>(16, 2));
  Tensor x({16}, std::vector<float>(16, 3));
  for (int digit = 0; digit < 6; ++digit, number /= kOps.size())
    x = Op(kOps[number % kOps.size()], {x, y}).Result();
  x.values();
}

}  // namespace
}  // namespace keen::bench

int main() try {
  using namespace keen;
  using namespace keen::bench;
  std::puts("resident MB (code MB) after each fifth");
  bool is_level = LevelsOff("1,000,000 rounds", 1'000'000,
                            [](int i) { Exp(Tensor({8}, std::vector<float>(8, i))).values(); });
  is_level &= LevelsOff("100,000 named variables", 100'000, UseNamedVariable);
  Checked(KEEN_SetOption, "KEEN_JIT", "always");
  Checked(KEEN_SetOption, "KEEN_CACHE_MB", "0");
  is_level &= LevelsOff("20,000 distinct traces", 20'000, RunDistinctTrace);
  return is_level ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
