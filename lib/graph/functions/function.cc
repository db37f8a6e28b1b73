#include "lib/graph/functions/function.h"

#include "absl/hash/hash.h"
#include "lib/formats/serialization/op_def_proto.h"
#include "lib/formats/serialization/wire.h"
#include "lib/graph/functions/call_log.h"
#include "lib/graph/functions/instantiate.h"
#include "lib/ops/named_attrs.h"
#include "lib/runtime/context/context.h"
#include "lib/support/lru_cache.h"

namespace keen {
namespace {

constexpr size_t kMaxBodies = 64;

std::atomic<uint64_t> function_count = 0;

bool IsNeverInlined(const proto::FunctionDef& definition) {
  const auto found = definition.attr().find("_noinline");
  return found != definition.attr().end() && found->second.b();
}

class DefinedFunction : public Function {
 public:
  explicit DefinedFunction(bool is_never_inlined) : is_never_inlined_(is_never_inlined) {}

  absl::Status Run(CompositeCall& call) {
    KEEN_ASSIGN_OR_RETURN(const std::shared_ptr<const Body> body, FindBody(call));
    CallLog::Note(*call.site.context, *this, *body);
    CallSite site = call.site;
    site.node = absl::HashOf(is_never_inlined_ ? 0 : site.node, id_);
    return body->Run(site, Handles(call.inputs.begin(), call.inputs.end()), call.outputs);
  }

 private:
  // Not inlined, so that its locals are off the stack while calls nest.
  [[gnu::noinline]] absl::StatusOr<std::shared_ptr<const Body>> FindBody(
      const CompositeCall& call) {
    std::string key;
    if (!op.attrs.empty()) {
      KEEN_ASSIGN_OR_RETURN(const proto::NameAttrList attrs,
                            ToProto(NameAttrs(op, call.signature.attrs)));
      KEEN_ASSIGN_OR_RETURN(key, Serialize(attrs));
    }
    if (std::shared_ptr<const Body> body = bodies_.Find(key)) {
      if (body->IsCurrent(*call.site.functions)) return body;
      bodies_.Clear();
    }
    // Parsing the key also bounds the nesting of function attributes.
    KEEN_ASSIGN_OR_RETURN(const auto attrs, Parse<proto::NameAttrList>(key));
    KEEN_ASSIGN_OR_RETURN(auto message, Parse<proto::FunctionDef>(definition));
    KEEN_ASSIGN_OR_RETURN(std::shared_ptr<const Body> body,
                          Instantiate(call.site, std::move(message), call.signature, attrs.attr()));
    bodies_.Insert(key, body, /*weight=*/1);
    return body;
  }

  const uint64_t id_ = ++function_count;
  const bool is_never_inlined_;                           // so all its callers share its nodes
  LruCache<std::string, const Body> bodies_{kMaxBodies};  // by serialised attributes
};

}  // namespace

absl::StatusOr<std::shared_ptr<const Function>> MakeFunction(const proto::FunctionDef& definition) {
  auto function = std::make_shared<DefinedFunction>(IsNeverInlined(definition));
  KEEN_ASSIGN_OR_RETURN(function->op, FromProto(definition.signature()));
  KEEN_ASSIGN_OR_RETURN(function->definition, Serialize(definition));
  function->op.may_block = true;
  function->op.composite_function = [self = function.get()](CompositeCall& call) {
    return self->Run(call);
  };
  return function;
}

absl::Status AddFunction(Context& context, const proto::FunctionDef& definition) {
  const std::string& name = definition.signature().name();
  if (FindBuiltinOp(context.ops(), name) != nullptr)
    return InvalidArgument("cannot add a function called \"", name, "\": that is an op's name");
  KEEN_ASSIGN_OR_RETURN(std::shared_ptr<const Function> function, MakeFunction(definition));
  return context.functions().Add(std::move(function));
}

}  // namespace keen
