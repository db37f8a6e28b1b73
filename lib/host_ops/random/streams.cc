#include "lib/host_ops/random/streams.h"

#include "lib/host_ops/random/generators.h"
#include "lib/host_ops/variables/access.h"

namespace keen::random {
namespace {

// The attributes of random ops are scalars, strings and lists of floats.
template <typename T>
void AppendBytes(std::string& key, const T& value) {
  if constexpr (std::is_scalar_v<T>) {
    key.append(reinterpret_cast<const char*>(&value), sizeof(T));
  } else if constexpr (std::is_same_v<T, std::string> || std::is_same_v<T, std::vector<float>>) {
    AppendBytes(key, value.size());
    key.append(reinterpret_cast<const char*>(value.data()), value.size() * sizeof(value[0]));
  }
}

absl::Status CheckAlgorithm(int64_t algorithm) {
  if (algorithm == kPhiloxAlgorithm || algorithm == kAnyAlgorithm) return absl::OkStatus();
  return InvalidArgument("the algorithm is ", algorithm, "; expected ", kPhiloxAlgorithm,
                         " (Philox) or ", kAnyAlgorithm, " (any)");
}

// A copy of the variable's value, which starts with the two halves of a counter, and a key.
absl::StatusOr<HostTensor> CopyState(const Variable& variable) {
  if (!variable.value()) return HasNoValue(variable);
  const TensorType& type = variable.value()->type;
  if (type.dtype != DType::kI64 || type.rank() != 1 || type.shape[0] < 3) {
    return InvalidArgument("variable \"", variable.name, "\" holds ", ToString(type),
                           "; expected a vector of at least 3 i64");
  }
  KEEN_ASSIGN_OR_RETURN(const HostTensor state, variable.value()->Evaluate());
  return state.Clone();
}

}  // namespace

uint64_t PerElement(const HostCall& call) {
  return kBlocksPerValue * call.outputs[0].type.element_count();
}

HostFunction WithGenerator(Sampler sampler, Advance advance) {
  return [sampler = std::move(sampler), advance](HostCall& call) {
    const auto key = static_cast<uint64_t>(call.signature.attr<int64_t>("seed"));
    const auto high = static_cast<uint64_t>(call.signature.attr<int64_t>("seed2"));
    auto& generators = call.context().state<Generators>();
    if (key == 0 && high == 0) return sampler(call, generators.NextStream(call.site, call.device));
    const std::shared_ptr<Generator> generator = generators.OfNode(NodeKey(call));
    const std::scoped_lock lock(generator->mutex);
    KEEN_RETURN_IF_ERROR(sampler(call, {key, generator->position, high}));
    generator->position += advance(call);
    return absl::OkStatus();
  };
}

OpDefBuilder TakingSeedAttrs(OpDefBuilder op) {
  return op.Attr("seed", int64_t{0}).Attr("seed2", int64_t{0});
}

HostFunction Seeded(Sampler sampler) {
  return [sampler = std::move(sampler)](HostCall& call) {
    const Tensor& input = *call.inputs[InputNamed(call, "seed")];
    KEEN_RETURN_IF_ERROR(CheckSeeds(input.type.shape));
    KEEN_ASSIGN_OR_RETURN(const HostTensor seeds, input.Evaluate());
    return sampler(call, StreamOfSeeds(seeds.At<uint64_t>(0), seeds.At<uint64_t>(1)));
  };
}

OpDefBuilder TakingSeeds(OpDefBuilder op, DTypeSet dtypes) {
  return op.Type("Tseed", dtypes, DType::kI64).Input("seed: Tseed [2]");
}

absl::Status CheckSeeds(DimSpan shape) {
  if (shape == DimSpan{2}) return absl::OkStatus();
  return InvalidArgument("seed has shape ", ToString(shape), "; expected [2]");
}

HostFunction Keyed(Sampler sampler) {
  return [sampler = std::move(sampler)](HostCall& call) {
    KEEN_ASSIGN_OR_RETURN(const int64_t algorithm, call.IntegerInput(3));
    KEEN_RETURN_IF_ERROR(
        CheckKeyAndCounter(call.inputs[1]->type.shape, call.inputs[2]->type.shape, algorithm));
    KEEN_ASSIGN_OR_RETURN(const HostTensor key, call.inputs[1]->Evaluate());
    KEEN_ASSIGN_OR_RETURN(const HostTensor counter, call.inputs[2]->Evaluate());
    return sampler(call, {key.At<uint64_t>(0), counter.At<uint64_t>(0), counter.At<uint64_t>(1)});
  };
}

OpDefBuilder TakingKey(OpDefBuilder op) {
  return op.Input("key: u64 [1]").Input("counter: u64 [?]").ConstantInput("alg: i32 []");
}

absl::Status CheckKeyAndCounter(DimSpan key, DimSpan counter, int64_t algorithm) {
  KEEN_RETURN_IF_ERROR(CheckAlgorithm(algorithm));
  if (key == DimSpan{1} && counter.size() == 1 && counter[0] >= 2) return absl::OkStatus();
  return InvalidArgument("key and counter have shapes ", ToString(key), " and ", ToString(counter),
                         "; expected [1] and [2]");
}

HostFunction WithStateVariable(Sampler sampler, Advance advance) {
  return [sampler = std::move(sampler), advance](HostCall& call) {
    Variable* variable = VariableOf(*call.inputs[0]);
    if (variable == nullptr) return InvalidArgument("resource is not the handle of a variable");
    KEEN_ASSIGN_OR_RETURN(const int64_t algorithm, call.IntegerInput(1));
    KEEN_RETURN_IF_ERROR(CheckAlgorithm(algorithm));
    const std::scoped_lock lock(variable->mutex);
    KEEN_ASSIGN_OR_RETURN(HostTensor state, CopyState(*variable));
    auto* words = state.data<uint64_t>();
    KEEN_RETURN_IF_ERROR(sampler(call, {words[2], words[0], words[1]}));
    words[1] += __builtin_add_overflow(words[0], advance(call), &words[0]);
    KEEN_ASSIGN_OR_RETURN(Tensor placed,
                          Placed(call, *variable, Tensor::FromHost(std::move(state), call.device)));
    variable->set_value(std::move(placed));
    return absl::OkStatus();
  };
}

OpDefBuilder TakingStateVariable(OpDefBuilder op, absl::string_view algorithm) {
  return op.Stateful().Input("resource: resource").Input(algorithm).NoGradient();
}

int InputNamed(const HostCall& call, absl::string_view name) {
  const std::vector<ArgDef>& inputs = call.signature.op->inputs;
  return static_cast<int>(std::ranges::find(inputs, name, &ArgDef::name) - inputs.begin());
}

std::string NodeKey(const HostCall& call) {
  std::string key;
  AppendBytes(key, call.signature.op->name);
  AppendBytes(key, call.device.name);
  AppendBytes(key, call.site.node);
  for (const AttrValue& attr : call.signature.attrs)
    std::visit([&](const auto& value) { AppendBytes(key, value); }, attr);
  return key;
}

}  // namespace keen::random
