// Random ops that give other values at each call. A call takes its part of a stream when it is
// recorded, whether or not its result is ever computed.
#include "lib/autodiff/recompute.h"
#include "lib/host_ops/random/distributions.h"
#include "lib/host_ops/random/generators.h"
#include "lib/host_ops/random/random_ops.h"
#include "lib/host_ops/random/samplers.h"
#include "lib/ops/families.h"

namespace keen {
namespace {

using namespace random;

uint64_t PerSample(const HostCall& call) {
  const Dims& shape = call.outputs[0].type.shape;
  return kBlocksPerValue * shape[0] * 2 * RoundUp(shape[1], 4);
}

uint64_t PerSwap(const HostCall& call) {
  const TensorType& type = call.outputs[0].type;
  return type.element_count() <= 1 ? 0 : CeilDiv(type.shape[0] - 1, 4);
}

// Records a stateless op, whose key, counter and algorithm come after the shape.
Sampler ByOp(const char* name) {
  return [name](HostCall& call, const HostStream& stream) {
    std::array<Tensor, 3> arguments;
    const auto set = [&](int index, TensorType type, absl::Span<const uint64_t> values) {
      KEEN_ASSIGN_OR_RETURN(HostTensor tensor, HostTensor::FromValues(std::move(type), values));
      arguments[index] = Tensor::FromHost(std::move(tensor), call.device);
      return absl::OkStatus();
    };
    KEEN_RETURN_IF_ERROR(set(0, {DType::kU64, {1}}, {stream.key}));
    KEEN_RETURN_IF_ERROR(set(1, {DType::kU64, {2}}, {stream.low, stream.high}));
    KEEN_RETURN_IF_ERROR(set(2, {DType::kI32, {}}, {kPhiloxAlgorithm}));
    const TensorRefs given = call.inputs.subspan(InputNamed(call, "shape"));
    absl::InlinedVector<const Tensor*, 6> inputs = {given[0]};
    for (const Tensor& argument : arguments) inputs.push_back(&argument);
    inputs.insert(inputs.end(), given.begin() + 1, given.end());
    KEEN_RETURN_IF_ERROR(
        call.Return(call.Apply(name, inputs, {{"dtype", call.signature.output_dtypes[0]}})));
    NoteDraw(call, name, inputs);
    return absl::OkStatus();
  };
}

void DefineSeededOps(OpRegistry& registry) {
  const auto define = [&](absl::string_view name) {
    return TakingSeedAttrs(registry.Define(name).Stateful());
  };
  for (const auto& [name, sampler] : {std::pair{"RandomUniform", ByOp("StatelessRandomUniformV2")},
                                      {"RandomStandardNormal", ByOp("StatelessRandomNormalV2")},
                                      {"TruncatedNormal", SampleTruncatedNormal}}) {
    define(name)
        .Type("dtype", kFloatTypes)
        .Type("T", kIndexTypes)
        .ConstantInput("shape: T [?]")
        .Output("output: dtype [...shape]")
        .RunOnHost(WithGenerator(sampler, PerElement));
  }
  define("RandomUniformInt")
      .Type("Tout", kIndexTypes)
      .Type("T", kIndexTypes)
      .ConstantInput("shape: T [?]")
      .Input("minval: Tout []")
      .Input("maxval: Tout []")
      .Output("output: Tout [...shape]")
      .RunOnHost(WithGenerator(ByOp("StatelessRandomUniformIntV2"), PerElement));
  WithMultinomialSignature(define("Multinomial"))
      .RunOnHost(WithGenerator(SampleMultinomial, PerSample));
  define("RandomShuffle")
      .Type("T")
      .Lacks("T", ops::kHandleTypes)
      .Input("value: T [...s]")
      .Output("output: T [...s]")
      .RunOnHost(WithGenerator(SampleShuffle, PerSwap));
}

// Only `dtypes` are computed, although the signature allows all.
OpDefBuilder WithShapedResult(OpDefBuilder op, DTypeSet dtypes, DType default_dtype) {
  return op.Type("dtype", DTypeSet::All(), default_dtype)
      .Lacks("dtype", DTypeSet::All() - dtypes)
      .Type("shape_dtype", DTypeSet::All(), DType::kI64)
      .ConstantInput("shape: shape_dtype [?]")
      .Output("output: dtype [...shape]");
}

absl::Status CheckDelta(HostCall& call, const HostStream& /*stream*/) {
  return call.IntegerInput(2).status();
}

absl::Status ReturnState(HostCall& call, const HostStream& stream) {
  KEEN_RETURN_IF_ERROR(CheckDelta(call, stream));
  KEEN_ASSIGN_OR_RETURN(
      HostTensor state,
      HostTensor::FromValues<uint64_t>({DType::kI64, {3}}, {stream.low, stream.high, stream.key}));
  call.Return(std::move(state));
  return absl::OkStatus();
}

uint64_t PerDelta(const HostCall& call) {
  return kBlocksPerValue * call.IntegerInput(2).value_or(0);
}

// The ops of tf.random.Generator.
void DefineStateVariableOps(OpRegistry& registry) {
  const auto define = [&](absl::string_view name, DTypeSet dtypes, DType default_dtype) {
    return WithShapedResult(TakingStateVariable(registry.Define(name)), dtypes, default_dtype);
  };
  const auto drawing = [](const char* op) { return WithStateVariable(ByOp(op), PerElement); };
  for (const auto& [name, op] : {std::pair{"StatefulUniform", "StatelessRandomUniformV2"},
                                 {"StatefulStandardNormalV2", "StatelessRandomNormalV2"},
                                 {"StatefulTruncatedNormal", "StatelessTruncatedNormalV2"}})
    define(name, kFloatTypes, DType::kF32).RunOnHost(drawing(op));
  define("StatefulUniformFullInt", kBitTypes, DType::kU64)
      .RunOnHost(drawing("StatelessRandomUniformFullIntV2"));
  define("StatefulUniformInt", kIndexTypes, DType::kI64)
      .Input("minval: dtype []")
      .Input("maxval: dtype []")
      .RunOnHost(drawing("StatelessRandomUniformIntV2"));
  TakingStateVariable(registry.Define("RngSkip"))
      .Input("delta: i64 []")
      .RunOnHost(WithStateVariable(CheckDelta, PerDelta));
  TakingStateVariable(registry.Define("RngReadAndSkip"), "alg: i32 []")
      .Input("delta: u64 []")
      .Output("value: i64 [3]")
      .RunOnHost(WithStateVariable(ReturnState, PerDelta));
}

}  // namespace

void DefineStatefulRandomOps(OpRegistry& registry) {
  DefineSeededOps(registry);
  DefineStateVariableOps(registry);
  WithShapedResult(registry.Define("NonDeterministicInts").Stateful(), kBitTypes, DType::kI64)
      .RunOnHost([sampler = ByOp("StatelessRandomUniformFullIntV2")](HostCall& call) {
        return sampler(call, UnpredictableStream());
      });
}

}  // namespace keen
