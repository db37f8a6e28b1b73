#include "lib/graph/functions/repeated_body.h"

#include "lib/graph/functions/call_log.h"
#include "lib/graph/functions/hoisting.h"
#include "lib/graph/functions/inlining.h"
#include "lib/runtime/context/context.h"
#include "lib/runtime/eager/variable.h"
#include "lib/runtime/trace/trace.h"

namespace keen {

struct RepeatedBody::Invariants {
  // Each run takes the value from the variable, so that between runs it can be updated in place.
  struct Read {
    std::shared_ptr<Variable> variable;
    DType dtype;
    std::optional<uint64_t> version;  // if what is kept depends on it
  };

  // Appends the variables' values. False if one has none that will do.
  bool AppendReads(Handles& arguments) const {
    return std::ranges::all_of(reads, [&](const Read& read) {
      const std::scoped_lock lock(read.variable->mutex);
      const std::optional<Tensor>& value = read.variable->value();
      const uint64_t version = read.variable->version();
      if (!value || value->type.dtype != read.dtype || read.version.value_or(version) != version)
        return false;
      arguments.push_back(MakeRef<Handle>(*value));
      return true;
    });
  }

  std::vector<Read> reads;
  Handles kept;
  bool has_failed = false;
};

struct RepeatedBody::Hoisted {
  explicit Hoisted(HoistedLists lists)
      : handles(std::move(lists.handles)),
        dtypes(std::move(lists.dtypes)),
        invariant(std::move(lists.invariant)),
        rest(std::move(lists.rest)) {}

  absl::StatusOr<InvariantsRef> Compute(const CallSite& site, Handles arguments) const {
    Handles variables;
    KEEN_RETURN_IF_ERROR(handles.Run(site, arguments, variables));
    auto made = std::make_shared<Invariants>();
    for (size_t i = 0; i < variables.size(); ++i) {
      Invariants::Read& read = made->reads.emplace_back(Invariants::Read{
          std::dynamic_pointer_cast<Variable>(variables[i]->direct()->cell->buffer->object()),
          dtypes[i]});
      if (!read.variable) return absl::AbortedError("a resource is no variable");
      const std::scoped_lock lock(read.variable->mutex);
      if (invariant.Reads(arguments.size() + i)) read.version = read.variable->version();
    }
    if (!made->AppendReads(arguments)) return absl::AbortedError("a variable has changed");
    KEEN_RETURN_IF_ERROR(invariant.Run(site, std::move(arguments), made->kept));
    for (const Ref<Handle>& kept : made->kept) {
      if (kept->direct()->type.byte_size() > site.context->max_folded_bytes())
        return absl::AbortedError("a variable has grown");
    }
    KEEN_RETURN_IF_ERROR(TraceOf(site).Flush());
    return made;
  }

  const Body handles;
  const std::vector<DType> dtypes;
  const Body invariant;
  const Body rest;
};

RepeatedBody::RepeatedBody(std::shared_ptr<const Body> body, bool is_loop)
    : body_(std::move(body)), is_loop_(is_loop) {}

RepeatedBody::~RepeatedBody() = default;

bool RepeatedBody::IsCurrent(const FunctionTable& functions) const {
  const Hoisted* hoisted = hoisted_;
  return (hoisted != nullptr ? hoisted->rest : *body_).list().IsCurrent(functions);
}

const RepeatedBody::Hoisted* RepeatedBody::FindHoisted(const CallSite& site, HandleSpan arguments) {
  if (const Hoisted* known = hoisted_) return known;
  const StepList list = Inlined(site, body_->list());
  Handles unchanging(arguments.size());
  for (size_t i = 0; is_loop_ && i < arguments.size(); ++i) {
    if (list.results[i] == list.arguments[i]) unchanging[i] = arguments[i];
  }
  absl::StatusOr<HoistedLists> lists = Hoist(site, list, unchanging);
  if (!lists.ok()) return nullptr;
  auto made = std::make_unique<const Hoisted>(*std::move(lists));
  const std::scoped_lock lock(mutex_);
  if (!owned_) owned_ = std::move(made);
  return hoisted_ = owned_.get();
}

// Whatever goes wrong on the way, the plain body will say, or will not mind.
absl::Status RepeatedBody::Run(const CallSite& site, Handles arguments, InvariantsRef& invariants,
                               Handles& results) {
  const Device* const device = UnwatchedDevice(site);
  const auto is_here = [&](const Ref<Handle>& handle) {
    if (handle->direct() == nullptr) return false;
    const Variable* variable = VariableOf(*handle->direct());
    return handle->dtype() != DType::kResource ||
           (variable != nullptr ? variable->device : &handle->device()) == device;
  };
  const bool may_inline = device != nullptr && site.context->placement().remote_devices().empty() &&
                          !CallLog::IsAnyEnabled() && std::ranges::all_of(arguments, is_here) &&
                          (!invariants || !invariants->has_failed);
  const Hoisted* const hoisted = may_inline ? FindHoisted(site, arguments) : nullptr;
  if (hoisted == nullptr) return body_->Run(site, std::move(arguments), results);

  const size_t count = arguments.size();
  if (!invariants || !invariants->AppendReads(arguments)) {
    arguments.resize(count);
    invariants = nullptr;
    invariants = hoisted->Compute(site, arguments).value_or(nullptr);
    if (!invariants || !invariants->AppendReads(arguments)) {
      arguments.resize(count);
      // The next turn would fail in the same way.
      if (is_loop_) invariants = std::make_shared<Invariants>(Invariants{.has_failed = true});
      return body_->Run(site, std::move(arguments), results);
    }
  }
  arguments.insert(arguments.end(), invariants->kept.begin(), invariants->kept.end());
  return hoisted->rest.Run(site, std::move(arguments), results);
}

}  // namespace keen
