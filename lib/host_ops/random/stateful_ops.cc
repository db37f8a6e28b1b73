// Random ops that give other values at each call. A call takes its part of a stream when it is
// recorded, whether or not its result is ever computed.
#include <random>

#include "lib/host_ops/random/random_ops.h"
#include "lib/host_ops/random/samplers.h"
#include "lib/ops/families.h"
#include "lib/runtime/context/context.h"
#include "lib/support/mutex.h"

namespace keen {
namespace {

using namespace random;

// How far a call that gave a result of this type moves its stream, in blocks. These amounts are
// TensorFlow's, and far above what is read.
using Advance = uint64_t (*)(const TensorType&);
constexpr uint64_t kBlocksPerValue = 256;

uint64_t PerElement(const TensorType& type) { return kBlocksPerValue * type.element_count(); }

uint64_t PerSample(const TensorType& type) {
  return kBlocksPerValue * type.shape[0] * 2 * RoundUp(type.shape[1], 4);
}

uint64_t PerSwap(const TensorType& type) {
  return type.element_count() <= 1 ? 0 : CeilDiv(type.shape[0] - 1, 4);
}

struct Generator {
  Mutex mutex;  // Taken before any trace's lock.
  uint64_t position = 0;
};

// Each node of a graph or a function has its own. Eager calls share one if they have the same op,
// device and attributes.
class Generators : public ContextState {
 public:
  std::shared_ptr<Generator> Find(const HostCall& call) {
    Key key{call.signature.op, &call.device, call.site.node, {}};
    for (const AttrValue& attr : call.signature.attrs) {
      const auto* dtype = std::get_if<DType>(&attr);
      std::get<Dims>(key).push_back(dtype != nullptr ? static_cast<int64_t>(*dtype)
                                                     : std::get<int64_t>(attr));
    }
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<Generator>& generator = generators_[key];
    if (!generator) generator = std::make_shared<Generator>();
    return generator;
  }

  void OnClearCaches() override {
    const std::scoped_lock lock(mutex_);
    generators_.clear();
  }

 private:
  using Key = std::tuple<const OpDef*, const Device*, uint64_t, Dims>;

  Mutex mutex_;
  absl::flat_hash_map<Key, std::shared_ptr<Generator>> generators_;
};

// Without seeds, each call has a stream of its own.
HostStream UnpredictableStream() {
  static const uint64_t key = [] {
    std::random_device device;
    return JoinWords<uint64_t>(device(), device());
  }();
  static std::atomic<uint64_t> calls = 0;
  return {key, 0, calls++};
}

auto WithGenerator(const Sampler& sampler, Advance advance) {
  return [=](HostCall& call) {
    const auto key = static_cast<uint64_t>(call.signature.attr<int64_t>("seed"));
    const auto high = static_cast<uint64_t>(call.signature.attr<int64_t>("seed2"));
    if (key == 0 && high == 0) return sampler(call, UnpredictableStream());
    const std::shared_ptr<Generator> generator = call.context().state<Generators>().Find(call);
    const std::scoped_lock lock(generator->mutex);
    KEEN_RETURN_IF_ERROR(sampler(call, {key, generator->position, high}));
    generator->position += advance(call.outputs[0].type);
    return absl::OkStatus();
  };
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
    absl::InlinedVector<const Tensor*, 6> inputs = {call.inputs[0]};
    for (const Tensor& argument : arguments) inputs.push_back(&argument);
    inputs.insert(inputs.end(), call.inputs.begin() + 1, call.inputs.end());
    return call.Return(call.Apply(name, inputs, {{"dtype", call.signature.output_dtypes[0]}}));
  };
}

}  // namespace

void DefineStatefulRandomOps(OpRegistry& registry) {
  const auto define = [&](absl::string_view name) {
    return registry.Define(name).Stateful().Attr("seed", int64_t{0}).Attr("seed2", int64_t{0});
  };
  for (const auto& [name, sampler] : {std::pair{"RandomUniform", ByOp("StatelessRandomUniformV2")},
                                      {"RandomStandardNormal", ByOp("StatelessRandomNormalV2")},
                                      {"TruncatedNormal", SampleTruncatedNormal}}) {
    define(name)
        .Type("dtype", kFloatTypes)
        .Type("T", kIndexTypes)
        .ConstantInput("shape: T")
        .Output("output: dtype")
        .RunOnHost(WithGenerator(sampler, PerElement));
  }
  define("RandomUniformInt")
      .Type("Tout", kIndexTypes)
      .Type("T", kIndexTypes)
      .ConstantInput("shape: T")
      .Input("minval: Tout")
      .Input("maxval: Tout")
      .Output("output: Tout")
      .RunOnHost(WithGenerator(ByOp("StatelessRandomUniformIntV2"), PerElement));
  WithMultinomialSignature(define("Multinomial"))
      .RunOnHost(WithGenerator(SampleMultinomial, PerSample));
  define("RandomShuffle")
      .Type("T")
      .Lacks("T", ops::kHandleTypes)
      .Input("value: T")
      .Output("output: T")
      .RunOnHost(WithGenerator(SampleShuffle, PerSwap));
}

}  // namespace keen
