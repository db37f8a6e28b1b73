// The distributions that reject samples, search or permute, as host functions.
#ifndef KEEN_LIB_HOST_OPS_RANDOM_SAMPLERS_H_
#define KEEN_LIB_HOST_OPS_RANDOM_SAMPLERS_H_

#include "lib/host_ops/random/streams.h"

namespace keen::random {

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
