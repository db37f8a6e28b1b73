// Random programs whose results do not depend on the order of any sum, so that the two tiers must
// agree to the bit.
#ifndef KEEN_UNITTESTS_COMPILER_RANDOM_PROGRAM_H_
#define KEEN_UNITTESTS_COMPILER_RANDOM_PROGRAM_H_

#include <random>

#include "lib/ir/program.h"

namespace keen {

Program RandomProgram(std::mt19937& random);

}  // namespace keen

#endif  // KEEN_UNITTESTS_COMPILER_RANDOM_PROGRAM_H_
