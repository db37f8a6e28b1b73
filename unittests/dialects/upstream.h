// Runs programs through keen-to-linalg, and then through MLIR's own mlir-opt and mlir-runner.
#ifndef KEEN_UNITTESTS_DIALECTS_UPSTREAM_H_
#define KEEN_UNITTESTS_DIALECTS_UPSTREAM_H_

#include <string>
#include <vector>

#include "lib/ir/program.h"
#include "lib/support/host_tensor.h"

namespace keen {

struct ProgramAndInputs {
  Program program;
  std::vector<HostTensor> inputs;
};

// What the program prints, given `input`. The test fails if the program does.
std::string OutputOf(const std::vector<std::string>& command, const std::string& input = "");

// The results of each. They share one run of each tool.
std::vector<std::vector<HostTensor>> RunUpstream(const std::vector<ProgramAndInputs>& cases);

}  // namespace keen

#endif  // KEEN_UNITTESTS_DIALECTS_UPSTREAM_H_
