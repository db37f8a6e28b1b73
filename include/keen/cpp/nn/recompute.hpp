// Gradient checkpointing: trading time for the memory of a block's activations.
#ifndef KEEN_CPP_NN_RECOMPUTE_HPP_
#define KEEN_CPP_NN_RECOMPUTE_HPP_

#include <exception>
#include <optional>
#include <utility>

#include "keen/cpp/tape.hpp"

namespace keen {
inline namespace v1 {
namespace nn {

// Calls `body(arguments...)` once, and returns its result: a tensor, several, or anything else.
// Tapes do not keep the values that were computed on the way, and the backward pass computes them
// again. The gradients are the same, also for the variables and tensors that `body` captures.
//
//   x = nn::Recompute([&](const Tensor& x) { return block(x); }, x);
template <typename Body, typename... Arguments>
auto Recompute(Body&& body, Arguments&&... arguments) {
  std::optional<std::decay_t<decltype(body(std::forward<Arguments>(arguments)...))>> result;
  std::exception_ptr error;
  auto run = [&](TF_Status* status) {
    try {
      result.emplace(body(std::forward<Arguments>(arguments)...));
    } catch (...) {
      error = std::current_exception();
      TF_SetStatus(status, TF_ABORTED, "");
    }
  };
  const KEEN_RecomputeBody call = [](void* data, TF_Status* status) {
    (*static_cast<decltype(run)*>(data))(status);
  };
  try {
    Checked(KEEN_Recompute, CurrentContext(), call, &run);
  } catch (const Error&) {
    if (!error) throw;
  }
  if (!result) std::rethrow_exception(error);
  return std::move(*result);
}

}  // namespace nn
}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_NN_RECOMPUTE_HPP_
