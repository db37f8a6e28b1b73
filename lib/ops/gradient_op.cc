#include "lib/ops/gradient_op.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "absl/strings/strip.h"
#include "lib/ops/builder/differentiate.h"
#include "lib/ops/families.h"
#include "lib/ops/gradient_context.h"
#include "lib/support/mutex.h"

namespace keen {
namespace {

using ops::Require;
using ops::Value;
using ops::Values;
using Gradients = std::vector<std::optional<Value>>;

constexpr absl::string_view kPrefix = "_GradientOf";
constexpr int kMaxOrder = 12;

// A gradient op's own attributes come before the forward op's.
enum OwnAttr : uint8_t { kGiven, kGivenTypes, kWanted, kWantedTypes, kOwnAttrCount };

// Removes the prefixes from `name`, and counts them.
int StripOrder(absl::string_view& name) {
  int order = 0;
  while (order <= kMaxOrder && absl::ConsumePrefix(&name, kPrefix)) ++order;
  return order;
}

// One call of a gradient op.
class GradientCall {
 public:
  GradientCall(const OpDef& forward, OpContext& call)
      : call_(call), forward_(ForwardSignature(forward, call.signature())) {
    const std::vector<int>& starts = call.signature().input_starts;
    const int input_count = forward_.input_starts.back();
    inputs_ = call.operands().first(input_count);
    outputs_ = call.operands().subspan(input_count, starts[starts.size() - 2] - input_count);
    gradients_ = call.operands().subspan(input_count + outputs_.size());
    for (Value output : outputs_) forward_.output_dtypes.push_back(output.dtype());
    given_ = ReadPositions(kGiven, outputs_);
    wanted_ = ReadPositions(kWanted, inputs_);
  }

  void Expand() {
    const OpDef& op = *forward_.op;
    OpContext replay(call_, forward_);
    if (op.expand) op.expand(replay);
    for (size_t i = 0; i < replay.outputs().size(); ++i) {
      ops::RequireShape(absl::StrCat("output ", i), outputs_[i].shape(),
                        replay.outputs()[i].shape());
    }
    for (size_t i = 0; i < given_.size(); ++i) {
      ops::RequireShape(absl::StrCat("the gradient of output ", given_[i]), gradients_[i].shape(),
                        outputs_[given_[i]].shape());
    }
    if (!op.has_gradient || given_.empty()) return Return(Gradients(wanted_.size()), false);
    // An empty tensor breaks the path through an expansion, but not the connection.
    Return(op.gradient ? ApplyRule() : Derive(replay.outputs()),
           std::ranges::any_of(call_.operands(), [](Value x) {
             return x.is_empty() && ops::kInexactTypes.Contains(x.dtype());
           }));
  }

 private:
  static Signature ForwardSignature(const OpDef& forward, const Signature& derived) {
    Signature signature = derived;
    signature.op = &forward;
    signature.attrs.erase(signature.attrs.begin(), signature.attrs.begin() + kOwnAttrCount);
    signature.input_starts.resize(forward.inputs.size() + 1);
    signature.output_dtypes.clear();
    return signature;
  }

  // The attribute after `attr` has the dtypes of the `tensors` at those positions.
  DimSpan ReadPositions(int attr, Values tensors) const {
    const Signature& signature = call_.signature();
    const std::string& name = signature.op->attrs[attr].name;
    const auto& positions = std::get<Dims>(signature.attrs[attr]);
    const auto& dtypes = std::get<std::vector<DType>>(signature.attrs[attr + 1]);
    Require(positions.size() == dtypes.size(), name, " has ", positions.size(), " positions and ",
            dtypes.size(), " dtypes");
    int64_t lowest = 0;
    for (size_t i = 0; i < positions.size(); ++i) {
      const int64_t position = positions[i];
      Require(position >= lowest && position < std::ssize(tensors), name, " has ", position,
              "; expected increasing positions in [0, ", tensors.size(), ")");
      Require(dtypes[i] == tensors[position].dtype(), "gradient ", position, " of ", name, " is ",
              dtypes[i], "; expected ", tensors[position].dtype());
      lowest = position + 1;
    }
    return positions;
  }

  Gradients ApplyRule() const {
    // No rule need handle the integers that its op may take.
    const auto is_inexact = [&](int64_t position) {
      return ops::kInexactTypes.Contains(inputs_[position].dtype());
    };
    Gradients gradients(wanted_.size());
    if (std::ranges::none_of(wanted_, is_inexact)) return gradients;
    Gradients of_outputs(outputs_.size());
    for (size_t i = 0; i < given_.size(); ++i) of_outputs[given_[i]] = gradients_[i];
    GradientContext context(call_, forward_, outputs_, of_outputs);
    forward_.op->gradient(context);
    for (size_t i = 0; i < wanted_.size(); ++i)
      gradients[i] = context.input_gradients()[wanted_[i]];
    return gradients;
  }

  Gradients Derive(Values replayed) const {
    std::vector<ops::Seed> seeds;
    seeds.reserve(given_.size());
    for (size_t i = 0; i < given_.size(); ++i)
      seeds.push_back({replayed[given_[i]], gradients_[i]});
    std::vector<Value> sources;
    sources.reserve(wanted_.size());
    for (int64_t position : wanted_) sources.push_back(inputs_[position]);
    Gradients gradients = Differentiate(seeds, sources);
    for (size_t i = 0; i < replayed.size(); ++i) call_.builder().ReadFrom(outputs_[i], replayed[i]);
    return gradients;
  }

  void Return(const Gradients& gradients, bool all_are_connected) const {
    for (size_t i = 0; i < gradients.size(); ++i) {
      const Value input = inputs_[wanted_[i]];
      if (const std::optional<Value>& gradient = gradients[i]) {
        call_.Return(*gradient);
      } else if (!kMovableTypes.Contains(input.dtype())) {
        call_.ReturnUnconnected(input);  // A handle has no zero.
      } else if (all_are_connected) {
        call_.Return(FullLike(input, 0));
      } else {
        call_.ReturnUnconnected(FullLike(input, 0));
      }
    }
  }

  OpContext& call_;
  Signature forward_;
  Values inputs_;
  Values outputs_;
  Values gradients_;
  DimSpan given_;
  DimSpan wanted_;
};

// Names end in the order, so that those of one order differ from those of the next.
std::unique_ptr<OpDef> Define(const OpDef& forward, int order) {
  auto op = std::make_unique<OpDef>();
  const auto numbered = [order](absl::string_view name) { return absl::StrCat(name, "_", order); };
  op->name = absl::StrCat(kPrefix, forward.name);
  op->attrs = {{numbered("given"), AttrKind::kInt, true},
               {numbered("Tgiven"), AttrKind::kType, true},
               {numbered("wanted"), AttrKind::kInt, true},
               {numbered("Twanted"), AttrKind::kType, true}};
  op->attrs.insert(op->attrs.end(), forward.attrs.begin(), forward.attrs.end());
  op->inputs = forward.inputs;
  op->inputs.insert(op->inputs.end(), forward.outputs.begin(), forward.outputs.end());
  for (ArgDef& argument : op->inputs) {
    argument.shape.clear();
    for (int* attr : {&argument.type_attr, &argument.count_attr, &argument.type_list_attr}) {
      if (*attr != kNoAttr) *attr += kOwnAttrCount;
    }
  }
  op->inputs.push_back({.name = numbered("gradients"), .type_list_attr = kGivenTypes});
  op->outputs.push_back({.name = numbered("input_gradients"), .type_list_attr = kWantedTypes});
  op->infer_shapes = [](ShapeContext& call) {
    for (const int64_t position : std::get<Dims>(call.signature().attrs[kWanted])) {
      const bool exists = position >= 0 && position < std::ssize(call.inputs());
      call.Return(exists ? call.inputs()[position].shape : PartialShape{});
    }
  };
  op->expand = [&forward](OpContext& call) { GradientCall(forward, call).Expand(); };
  return op;
}

}  // namespace

absl::StatusOr<const OpDef*> GradientOpOf(const OpDef& forward) {
  static auto& mutex = *new Mutex;
  static auto& made = *new absl::flat_hash_map<const OpDef*, std::unique_ptr<OpDef>>;
  const std::scoped_lock lock(mutex);
  if (const auto found = made.find(&forward); found != made.end()) return found->second.get();

  absl::string_view name = forward.name;
  const int order = StripOrder(name) + 1;
  if (order > kMaxOrder) {
    return Error(absl::StatusCode::kUnimplemented, name, ": no derivative of order ", order,
                 "; the highest is ", kMaxOrder);
  }
  if (!forward.expand && !forward.gradient) {
    return Error(absl::StatusCode::kNotFound, name, ": no gradient is defined");
  }
  return made.emplace(&forward, Define(forward, order)).first->second.get();
}

const OpDef* FindGradientOp(const OpRegistry& ops, absl::string_view name) {
  int order = StripOrder(name);
  const OpDef* op = order == 0 ? nullptr : ops.Find(name);
  for (; op != nullptr && order > 0; --order) op = GradientOpOf(*op).value_or(nullptr);
  return op;
}

AttrValues GradientAttrs(const AttrValues& forward, Positions given, Positions wanted) {
  AttrValues attrs(kOwnAttrCount);
  attrs[kGiven] = std::move(given.indices);
  attrs[kGivenTypes] = std::move(given.dtypes);
  attrs[kWanted] = std::move(wanted.indices);
  attrs[kWantedTypes] = std::move(wanted.dtypes);
  attrs.insert(attrs.end(), forward.begin(), forward.end());
  return attrs;
}

}  // namespace keen
