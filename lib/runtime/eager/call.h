// Calling an op on handles. The C API, function bodies, gradients and a session's walk of its graph
// come this way.
#ifndef KEEN_LIB_RUNTIME_EAGER_CALL_H_
#define KEEN_LIB_RUNTIME_EAGER_CALL_H_

#include <initializer_list>
#include <utility>

#include "absl/status/statusor.h"
#include "lib/ops/signature.h"
#include "lib/runtime/context/op_table.h"
#include "lib/runtime/eager/cancellation.h"
#include "lib/runtime/eager/handle.h"

namespace keen {

class Context;
class Executor;
class Trace;
struct Replica;

// How deep composite ops may call each other, if the thread's stack allows.
inline constexpr int kMaxCallDepth = 2000;

// Where a call is made. A client's own call sets at most the first three.
struct CallSite {
  // The same site, for an op that asks for `device`.
  CallSite On(const DeviceSpec* device) const {
    CallSite site = *this;
    site.request = device;
    return site;
  }

  Context* context = nullptr;
  const DeviceSpec* request = nullptr;  // null: no device was asked for
  Cancellation* cancellation = nullptr;

  // Inside a composite op. Such calls run at once, and never on a custom device.
  int depth = 0;
  const Device* outer_device = nullptr;  // the composite's, and the default for its ops
  const FunctionTable* functions = nullptr;
  bool forbids_effects = false;  // while an op is run a second time, to differentiate it
  // Tells a graph's node from all others, and from itself under another caller, as if every call
  // were inlined. It is the same in each run. 0 for a client's own call.
  uint64_t node = 0;
  // That node's name, as Origin::node. Names cost time and memory, so a body sets this only for
  // dumps, or if its caller has set it.
  const char* node_name = nullptr;

  Trace* trace = nullptr;        // null: the calling thread's
  Executor* executor = nullptr;  // likewise

  const Replica* replica = nullptr;  // null unless a parallel device made the call
  int64_t step_id = 0;               // the same in all replicas of one call of a function; else 0
  bool is_backward = false;          // a gradient's call, whose constants may be on any device
};

struct OpCall {
  const OpRef& op;
  const AttrValues& attrs;
  HandleSpan inputs;
  int max_outputs = kMaxArgumentCount;  // more is an error, found before the op has any effect
};

// What a composite function is given. It computes by making calls at `site`, appends its results
// to `outputs`, and leaves the op's name out of its messages. Inputs may be packed.
class CompositeCall {
 public:
  const CallSite& site;
  const Signature& signature;
  HandleSpan inputs;
  Handles& outputs;
};

// Gives the op to the context's tracer, a custom device or the thread's executor, and shows it to
// the thread's observers. `outputs` must be empty, and stays so on failure.
absl::Status Call(const CallSite& site, const OpCall& call, Handles& outputs);

// The trace that records the site's calls.
Trace& TraceOf(const CallSite& site);

// The device of the site's calls that name none, if nothing watches, redirects or delays them. Else
// null. Such calls may be merged, moved or left out, since only their results show.
const Device* UnwatchedDevice(const CallSite& site);

// Call, for a built-in composite op that asks for no device and has been bound already. `device` is
// the UnwatchedDevice, and the inputs are direct and no resources.
absl::Status CallBound(const CallSite& site, const Device& device, const Signature& signature,
                       HandleSpan inputs, Handles& outputs);

// For between the steps of a composite. Under a deadline, pending ops run before they pile up.
absl::Status CheckCancellation(const CallSite& site);

// The op or function that `name` means at `site`.
absl::StatusOr<OpRef> FindOp(const CallSite& site, absl::string_view name);

// Shorthands for Call, for an op with any number of results and with one. Attributes that give the
// dtypes of inputs are inferred, and so is the length of the op's one list of inputs, if it has
// one.
using AttrList = std::initializer_list<std::pair<absl::string_view, AttrValue>>;
absl::StatusOr<Handles> CallByName(const CallSite& site, absl::string_view name, HandleSpan inputs,
                                   AttrList attrs = {});
absl::StatusOr<Ref<Handle>> Compute(const CallSite& site, absl::string_view name, HandleSpan inputs,
                                    AttrList attrs = {});

// The value on another device, physical or custom. Gradients flow through the copy.
absl::StatusOr<Ref<Handle>> CopyToDevice(const CallSite& site, const Ref<Handle>& value,
                                         const Device& device);

// For executors: runs the op now, on a physical device that has been chosen already.
absl::Status RunOn(const Device& device, const CallSite& site, const OpCall& call,
                   Handles& outputs);

// Bind on the inputs' dtypes, and the check of `max_outputs`. Never waits.
absl::StatusOr<Signature> BindCall(const OpCall& call);

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_EAGER_CALL_H_
