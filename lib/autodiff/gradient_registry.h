// Clients' own gradients, by the name of an op or function.
#ifndef KEEN_LIB_AUTODIFF_GRADIENT_REGISTRY_H_
#define KEEN_LIB_AUTODIFF_GRADIENT_REGISTRY_H_

#include <functional>
#include <memory>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "lib/runtime/eager/backward_call.h"
#include "lib/support/mutex.h"

namespace keen {

using GradientFunction = std::function<absl::Status(BackwardCall&)>;

// Any thread may use it.
class GradientRegistry {
 public:
  // An empty function forbids differentiating the op.
  absl::Status Register(absl::string_view name, GradientFunction function) {
    auto entry = std::make_shared<const GradientFunction>(std::move(function));
    const std::scoped_lock lock(mutex_);
    if (functions_.try_emplace(name, std::move(entry)).second) return absl::OkStatus();
    return Error(absl::StatusCode::kAlreadyExists, "\"", name, "\" has a gradient already");
  }

  // Null if there is no entry.
  std::shared_ptr<const GradientFunction> Find(absl::string_view name) const {
    const std::scoped_lock lock(mutex_);
    const auto found = functions_.find(name);
    return found == functions_.end() ? nullptr : found->second;
  }

 private:
  mutable Mutex mutex_;
  absl::flat_hash_map<std::string, std::shared_ptr<const GradientFunction>> functions_;
};

}  // namespace keen

#endif  // KEEN_LIB_AUTODIFF_GRADIENT_REGISTRY_H_
