// What the tests of lib/ops share.
#ifndef KEEN_UNITTESTS_OPS_TESTING_H_
#define KEEN_UNITTESTS_OPS_TESTING_H_

#include <string>
#include <utility>
#include <vector>

#include "gmock/gmock.h"
#include "lib/ops/op_context.h"
#include "lib/ops/registry.h"

namespace keen::ops {

using enum DType;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

using NamedValues = std::vector<std::pair<std::string, AttrValue>>;

// Converts `numbers`, of which a complex element takes two.
HostTensor MakeTensor(const TensorType& type, const std::vector<double>& numbers);
std::vector<double> NumbersOf(const HostTensor& tensor);

const OpRegistry& TensorOps();
const OpDef& FindOp(absl::string_view name);
AttrValues MakeAttrs(const OpDef& op, const NamedValues& values);

// Interprets an expansion's program, and gathers its results from wherever they come.
std::vector<HostTensor> Evaluate(const Expansion& expansion,
                                 const std::vector<HostTensor>& operands);

// The mnemonics of a program's instructions, with spaces between them.
std::string Mnemonics(const Program& program);

// Matches a Status or a StatusOr.
MATCHER_P2(FailsWith, code, message, "") {
  absl::Status status;
  if constexpr (requires { arg.status(); }) {
    status = arg.status();
  } else {
    status = arg;
  }
  *result_listener << "the status is " << status;
  return status.code() == code && testing::Matches(message)(std::string(status.message()));
}

template <typename Matcher>
auto IsInvalid(Matcher message) {
  return FailsWith(absl::StatusCode::kInvalidArgument, std::move(message));
}

}  // namespace keen::ops

#endif  // KEEN_UNITTESTS_OPS_TESTING_H_
