// Random ops that are functions of their inputs. Most have two forms: the first takes two seeds,
// and "V2" takes a key, a counter and the choice of an algorithm.
#include "lib/host_ops/random/distributions.h"
#include "lib/host_ops/random/random_ops.h"
#include "lib/host_ops/random/samplers.h"
#include "lib/ops/families.h"

namespace keen {
namespace {

using namespace random;
using ops::Value;
using Distribution = std::function<Value(OpContext&, const Stream<Value>&, const TensorType&)>;

Value Element(Value vector, int index) {
  return Convert(Reshape(SliceAxis(vector, 0, index, 1), {}), DType::kU64);
}

Stream<Value> SeededStream(Value seeds) {
  ops::RequireOk(CheckSeeds(seeds.shape()));
  ops::Require(IsSigned(seeds.dtype()), "seed is ", seeds.dtype(), "; expected i32 or i64");
  return StreamOfSeeds(Element(seeds, 0), Element(seeds, 1));
}

Stream<Value> KeyedStream(OpContext& op) {
  const Value counter = op.input(2);
  ops::RequireOk(
      CheckKeyAndCounter(op.input(1).shape(), counter.shape(), op.constant(3).OfRank(0).Int()));
  return {Element(op.input(1), 0), Element(counter, 0), Element(counter, 1)};
}

ops::Expander Drawing(const Distribution& distribution, bool is_keyed) {
  return [=](OpContext& op) {
    const Stream<Value> stream = is_keyed ? KeyedStream(op) : SeededStream(op.input(1));
    op.Return(distribution(op, stream, {op.output_dtype(), op.constant(0).OfRank(1).Ints()}));
  };
}

// Integers in [minval, maxval), which are the inputs from `argument` on.
Distribution Between(int argument) {
  return [=](OpContext& op, const Stream<Value>& stream, const TensorType& type) {
    const int64_t low = op.constant(argument).OfRank(0).Int();
    const int64_t high = op.constant(argument + 1).OfRank(0).Int();
    const Value bits = UniformBits(stream, type);
    ops::Require(low < high || bits.is_empty(), "minval is ", low, " and maxval is ", high,
                 "; expected minval < maxval");
    const auto bound = [&](int64_t number) {
      return op.builder().Literal({bits.dtype(), {}}, {number});
    };
    return bound(low) + Rem(bits, bound(high) - bound(low));
  };
}

void ReturnKeyAndCounter(OpContext& op) {
  const Stream<Value> stream = SeededStream(op.input(0));
  op.Return(Reshape(stream.key, {1}));
  op.Return(ops::Stack({stream.low, stream.high}, 0));
}

void ReturnAlgorithm(OpContext& op) {
  op.Return(op.builder().Literal(DType::kI32, kPhiloxAlgorithm));
}

void DefineKeyOps(OpRegistry& registry) {
  const auto define = [&](absl::string_view name) {
    return TakingSeeds(registry.Define(name)).Output("key: u64 [1]").Output("counter: u64 [2]");
  };
  define("StatelessRandomGetKeyCounter").Expand(ReturnKeyAndCounter);
  define("StatelessRandomGetKeyCounterAlg").Output("alg: i32 []").Expand([](OpContext& op) {
    ReturnKeyAndCounter(op);
    ReturnAlgorithm(op);
  });
  registry.Define("StatelessRandomGetAlg")
      .Stateful()
      .WithoutEffects()
      .Output("alg: i32 []")
      .Expand(ReturnAlgorithm);
}

void DefineDistributions(OpRegistry& registry, bool is_keyed) {
  const auto define = [&](absl::string_view name, DTypeSet dtypes, DType default_dtype,
                          DTypeSet seed_dtypes = kIndexTypes) {
    const absl::string_view shape_type = is_keyed ? "Tshape" : "T";
    const bool lacks_default = !is_keyed && default_dtype == DType::kInvalid;
    const OpDefBuilder op =
        registry.Define(absl::StrCat(name, is_keyed ? "V2" : ""))
            .Type("dtype", dtypes, default_dtype)
            .Type(shape_type, kIndexTypes, lacks_default ? DType::kInvalid : DType::kI32)
            .ConstantInput(absl::StrCat("shape: ", shape_type, " [?]"))
            .Output("output: dtype [...shape]");
    return is_keyed ? TakingKey(op) : TakingSeeds(op, seed_dtypes);
  };
  const auto drawing = [&](auto* distribution) {
    return Drawing([=](OpContext&, const auto&... arguments) { return distribution(arguments...); },
                   is_keyed);
  };
  define("StatelessRandomUniform", kFloatTypes, DType::kF32).Expand(drawing(Uniform));
  define("StatelessRandomNormal", kFloatTypes, DType::kF32).Expand(drawing(Normal));
  define("StatelessRandomUniformFullInt", kBitTypes, DType::kU64, kBitTypes)
      .Expand(drawing(UniformBits));
  define("StatelessRandomUniformInt", is_keyed ? kBitTypes : kIndexTypes, DType::kInvalid)
      .Lacks("dtype", kUnsignedTypes)
      .ConstantInput("minval: dtype []")
      .ConstantInput("maxval: dtype []")
      .Expand(Drawing(Between(is_keyed ? 4 : 2), is_keyed));
  OpDefBuilder truncated = define("StatelessTruncatedNormal", kFloatTypes, DType::kF32);
  if (is_keyed) return truncated.RunOnHost(Keyed(SampleTruncatedNormal));
  truncated.RunOnHost(Seeded(SampleTruncatedNormal));
}

}  // namespace

void DefineStatelessRandomOps(OpRegistry& registry) {
  DefineKeyOps(registry);
  for (const bool is_keyed : {false, true}) DefineDistributions(registry, is_keyed);
  TakingSeeds(WithMultinomialSignature(registry.Define("StatelessMultinomial")))
      .RunOnHost(Seeded(SampleMultinomial));
  TakingKey(registry.Define("StatelessShuffle")
                .Type("T")
                .Input("value: T [...s]")
                .Output("output: T [...s]"))
      .Lacks("T", ops::kHandleTypes)
      .RunOnHost(Keyed(SampleShuffle));
}

}  // namespace keen
