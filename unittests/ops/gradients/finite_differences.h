// Checks an op's derivatives against finite differences. A file of cases holds one line for each:
//
//   GradientCases Cases() {
//     return {
//         {"Mul", {Floats({2, 3}), Floats({3})}},
//         {"Sum", {Floats({2, 3}), Int(1)}, {{"keep_dims", true}}},
//     };
//   }
//   const GradientTable kTable(Cases);
#ifndef KEEN_UNITTESTS_OPS_GRADIENTS_FINITE_DIFFERENCES_H_
#define KEEN_UNITTESTS_OPS_GRADIENTS_FINITE_DIFFERENCES_H_

#include <string>
#include <utility>
#include <vector>

#include "unittests/ops/testing.h"

namespace keen::ops {

// Inputs of f64 are differentiated, and are tried in other dtypes too. These are fixed but look
// random. Keep them away from the points where the op is not smooth.
HostTensor Floats(Dims shape, double lowest = -2, double highest = 2);
inline HostTensor Positive(Dims shape) { return Floats(std::move(shape), 0.5, 2); }
HostTensor Exactly(Dims shape, const std::vector<double>& numbers);
// Of i32.
HostTensor Int(int value);
HostTensor Ints(const std::vector<double>& values);
HostTensor Ints(Dims shape, const std::vector<double>& values);
HostTensor Bools(Dims shape, const std::vector<double>& values);

enum Domain : bool { kAlsoComplex, kOnlyReal };

// What no gradient passes through, by TensorFlow's choice, such as the statistics of a batch.
struct Detached {
  Dims inputs;
  int first_output = kMaxArgumentCount;  // and all that follow it
};

struct GradientCase {
  std::string op;
  std::vector<HostTensor> inputs;  // flat
  NamedValues attrs;               // but for the dtypes and list lengths that the inputs imply
  Domain domain = kAlsoComplex;
  int first_input = 0;  // Those before it are floats that the op is not differentiated by.
  Detached detached;
};

using GradientCases = std::vector<GradientCase>;

// One file's rows. Together, the tables must have a row for each differentiable op.
class GradientTable {
 public:
  explicit GradientTable(GradientCases (*rows)()) noexcept
      : rows_(rows), next_(std::exchange(first, this)) {}

  static GradientCases AllRows();

 private:
  static inline const GradientTable* first = nullptr;

  GradientCases (*rows_)();
  const GradientTable* next_;
};

// A call whose attributes are all known.
struct Call {
  static Call Of(const OpDef& op, std::vector<HostTensor> inputs, const NamedValues& attrs = {});

  absl::StatusOr<Expansion> Expand() const;
  std::vector<HostTensor> Run() const { return Evaluate(Unwrap(Expand()), inputs); }
  // Of every float or complex input, given a gradient for every such output.
  Call Gradient(const std::vector<HostTensor>& gradients) const;

  const OpDef* op;
  AttrValues attrs;
  std::vector<HostTensor> inputs;
};

// The first and second derivatives in f64 and c128 (in f32 if the op has no f64 or the row has an
// f32), and the first in f16 against that in f64.
void ExpectDerivativesHold(const OpDef& op, const GradientCase& row);

}  // namespace keen::ops

#endif  // KEEN_UNITTESTS_OPS_GRADIENTS_FINITE_DIFFERENCES_H_
