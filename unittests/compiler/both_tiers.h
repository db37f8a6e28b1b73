// Runs a program compiled and interpreted, to compare the two.
#ifndef KEEN_UNITTESTS_COMPILER_BOTH_TIERS_H_
#define KEEN_UNITTESTS_COMPILER_BOTH_TIERS_H_

#include <gtest/gtest.h>

#include <random>
#include <string>
#include <vector>

#include "lib/compiler/compiler.h"
#include "lib/compiler/symbolic/symbolic_program.h"
#include "lib/ir/program.h"
#include "lib/support/host_tensor.h"
#include "lib/support/options.h"

namespace keen {

enum class BackEnd { kSse2 = 1, kAvx2, kAvx512, kGpu };
std::string Name(BackEnd back_end);

// Runs each test once for each CPU level that this machine has and once on an emulated GPU, with
// guard pages around buffers, three threads and no disk cache.
class EveryBackEndTest : public testing::TestWithParam<BackEnd> {
 protected:
  void SetUp() override;
  void TearDown() override;
};

#define KEEN_INSTANTIATE_FOR_EVERY_BACK_END(Suite)                                               \
  INSTANTIATE_TEST_SUITE_P(                                                                      \
      , Suite, testing::Values(BackEnd::kSse2, BackEnd::kAvx2, BackEnd::kAvx512, BackEnd::kGpu), \
      [](const auto& info) { return Name(info.param); })

// Appends a primitive that the test knows to be valid.
ValueId Append(Program& program, const Primitive& primitive, std::vector<ValueId> operands = {});

// Whole numbers in [-4, 4], whose sums and products are exact in any order.
HostTensor SmallIntegers(const TensorType& type, std::mt19937& random);
std::vector<HostTensor> SmallIntegerInputs(const Program& program, std::mt19937& random);

// Lets the program overwrite copies of its inputs. With `shapes`, which has seen only programs of
// this form, it is planned as one of them. On the CPU, expects every tier of its kernels to give
// the same bits.
std::vector<HostTensor> RunCompiled(const Program& program, const std::vector<HostTensor>& inputs,
                                    SymbolicProgram* shapes = nullptr);

// That of the running test's back end.
PlanTarget TargetOfTest();

// Any NaN equals any other.
void ExpectSameBits(const HostTensor& got, const HostTensor& want);
void ExpectTiersAgree(const Program& program, const std::vector<HostTensor>& inputs,
                      SymbolicProgram* shapes = nullptr);

}  // namespace keen

#endif  // KEEN_UNITTESTS_COMPILER_BOTH_TIERS_H_
