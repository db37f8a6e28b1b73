// The distributions that reject samples, search or permute, as host functions.
#ifndef KEEN_LIB_HOST_OPS_RANDOM_SAMPLERS_H_
#define KEEN_LIB_HOST_OPS_RANDOM_SAMPLERS_H_

#include "lib/host_ops/random/philox.h"
#include "lib/ops/registry.h"
#include "lib/runtime/eager/dispatch.h"

namespace keen::random {

using HostStream = Stream<uint64_t>;
// Gives the call's result, from its first inputs.
using Sampler = std::function<absl::Status(HostCall&, const HostStream&)>;

// Input: a shape. Normal values within two standard deviations.
absl::Status SampleTruncatedNormal(HostCall& call, const HostStream& stream);

// Inputs: logits [batch, classes], and the number of samples for each row.
absl::Status SampleMultinomial(HostCall& call, const HostStream& stream);
// Declares those inputs and the result.
OpDefBuilder WithMultinomialSignature(OpDefBuilder op);

// Input: a tensor, to be permuted along its first axis.
absl::Status SampleShuffle(HostCall& call, const HostStream& stream);

}  // namespace keen::random

#endif  // KEEN_LIB_HOST_OPS_RANDOM_SAMPLERS_H_
