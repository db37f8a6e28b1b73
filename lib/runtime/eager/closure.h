// Functions that keep values from outside their bodies, which Call passes as their last arguments.
#ifndef KEEN_LIB_RUNTIME_EAGER_CLOSURE_H_
#define KEEN_LIB_RUNTIME_EAGER_CLOSURE_H_

#include <memory>
#include <optional>
#include <vector>

#include "lib/runtime/context/context.h"

namespace keen {

struct Variable;

struct Capture {
  // `value` may be a variable's handle, a tensor, or a value of a trace that is still open.
  static Capture Of(Ref<Handle> value);

  // FAILED_PRECONDITION if it is a variable whose shape has changed.
  absl::Status CheckUnchanged() const;
  // All handles of a variable are one value.
  const void* identity() const;
  friend bool operator==(const Capture& a, const Capture& b) {
    return a.identity() == b.identity();
  }

  Ref<Handle> value;
  Variable* variable = nullptr;
  std::optional<TensorType> held;  // what the variable held, which the body may rely on
};

struct Closure : Function {
  // Checks that each is unchanged.
  absl::Status AppendCaptures(Handles& inputs) const;

  // Makes a call of If, While or the like whose attributes name this function. Nothing, and no
  // effect, if the op is one that makes its calls through Call later, as a dataset does.
  virtual std::optional<absl::Status> CallControlFlow(const CallSite& site, const OpCall& call,
                                                      Handles& outputs) const = 0;

  std::vector<Capture> captures;
};

// Empty unless the function is a closure.
absl::Span<const Capture> CapturesOf(const Function& function);

// The context that a trace was started in. The trace knows its functions too.
struct EnclosingContext : ContextState {
  // Null if there is none.
  static Context* Of(Context& context);

  Ref<Context> context;
};

// The function that `name` means at `site`, or null.
std::shared_ptr<const Function> FindFunction(const CallSite& site, absl::string_view name);

// The functions that an attribute names.
absl::Span<const FunctionRef> FunctionsIn(const AttrValue& value);

// Makes the call with the captures that it lacks. Nothing if it lacks none.
std::optional<absl::Status> CallWithCaptures(const CallSite& site, const OpCall& call,
                                             Handles& outputs);

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_EAGER_CLOSURE_H_
