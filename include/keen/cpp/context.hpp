// The context that ops run on.
#ifndef KEEN_CPP_CONTEXT_HPP_
#define KEEN_CPP_CONTEXT_HPP_

#include <memory>
#include <utility>

#include "keen/cpp/error.hpp"
#include "tensorflow/c/eager/c_api_experimental.h"

namespace keen {
inline namespace v1 {

// Makes `context` the calling thread's until the end of the scope. The caller still owns it.
class ContextScope {
 public:
  explicit ContextScope(TFE_Context* context) : outer_(std::exchange(Innermost(), context)) {}
  ContextScope(const ContextScope&) = delete;
  ContextScope& operator=(const ContextScope&) = delete;
  ~ContextScope() { Innermost() = outer_; }

  static TFE_Context*& Innermost() {
    thread_local TFE_Context* context = nullptr;
    return context;
  }

 private:
  TFE_Context* outer_;
};

// That of the innermost ContextScope, or else one with default options that all threads share.
inline TFE_Context* CurrentContext() {
  if (TFE_Context* context = ContextScope::Innermost()) return context;
  static TFE_Context* const shared = [] {
    const std::unique_ptr<TFE_ContextOptions, void (*)(TFE_ContextOptions*)> options(
        TFE_NewContextOptions(), TFE_DeleteContextOptions);
    return Checked(TFE_NewContext, options.get());
  }();
  return shared;
}

// Gives the current context the devices CPU:0 to CPU:<count - 1>.
inline void SetCpuDevices(int count) {
  Checked(TFE_SetLogicalCpuDevices, CurrentContext(), count, "");
}

}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_CONTEXT_HPP_
