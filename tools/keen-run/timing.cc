#include "tools/keen-run/timing.h"

#include <algorithm>
#include <chrono>
#include <iostream>
#include <vector>

#include "absl/strings/str_format.h"
#include "lib/support/status.h"

namespace keen::tools {
namespace {

absl::StatusOr<double> MillisecondsOf(absl::FunctionRef<absl::Status()> run) {
  const auto start = std::chrono::steady_clock::now();
  KEEN_RETURN_IF_ERROR(run());
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

}  // namespace

absl::Status RunAndTime(unsigned more_runs, absl::FunctionRef<absl::Status()> run,
                        absl::FunctionRef<absl::Status()> report) {
  KEEN_ASSIGN_OR_RETURN(const double first, MillisecondsOf(run));
  KEEN_RETURN_IF_ERROR(report());
  if (more_runs == 0) return absl::OkStatus();
  std::vector<double> times;
  while (times.size() < more_runs) {
    KEEN_ASSIGN_OR_RETURN(times.emplace_back(), MillisecondsOf(run));
  }
  std::ranges::sort(times);
  std::cout << absl::StrFormat(
      "first run %.3f ms; of %d more, median %.3f ms and fastest %.3f ms\n", first, times.size(),
      times[times.size() / 2], times[0]);
  return absl::OkStatus();
}

}  // namespace keen::tools
