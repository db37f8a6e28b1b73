// Turning strings into the numbers and buckets that a model takes.
#include <farmhash.h>

#include <algorithm>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "lib/host_ops/families.h"
#include "lib/host_ops/string_call.h"
#include "lib/host_ops/strings/sip_hash.h"

namespace keen::host_ops {
namespace {

void ReturnBuckets(HostCall& call, absl::FunctionRef<uint64_t(absl::string_view)> hash) {
  const HostTensor input = Input(call, 0);
  const HostTensor buckets = Allocate(DType::kI64, input.type.shape);
  const auto count = static_cast<uint64_t>(call.signature.attr<int64_t>("num_buckets"));
  for (int64_t i = 0; i < input.type.element_count(); ++i)
    buckets.data<uint64_t>()[i] = hash(StringAt(input, i)) % count;
  call.Return(buckets);
}

void FastHash(HostCall& call) {
  ReturnBuckets(
      call, [](absl::string_view text) { return util::Fingerprint64(text.data(), text.size()); });
}

void StrongHash(HostCall& call) {
  const auto& words = call.signature.attr<Dims>("key");
  Require(words.size() == 2, "key is ", words, "; expected two numbers");
  ReturnBuckets(call, [&](absl::string_view text) { return SipHash(words, text); });
}

void ToNumber(HostCall& call) {
  const HostTensor input = Input(call, 0);
  const DType dtype = call.signature.output_dtypes[0];
  const HostTensor numbers = Allocate(dtype, input.type.shape);
  for (int64_t i = 0; i < input.type.element_count(); ++i) {
    const absl::string_view text = StringAt(input, i);
    const bool is_valid =
        dtype == DType::kF32   ? absl::SimpleAtof(text, numbers.data<float>() + i)
        : dtype == DType::kF64 ? absl::SimpleAtod(text, numbers.data<double>() + i)
        : dtype == DType::kI32 ? absl::SimpleAtoi(text, numbers.data<int32_t>() + i)
        : dtype == DType::kI64 ? absl::SimpleAtoi(text, numbers.data<int64_t>() + i)
        : dtype == DType::kU32 ? absl::SimpleAtoi(text, numbers.data<uint32_t>() + i)
                               : absl::SimpleAtoi(text, numbers.data<uint64_t>() + i);
    if (!is_valid)
      ops::Fail(absl::StatusCode::kInvalidArgument, "\"", absl::CHexEscape(text.substr(0, 64)),
                "\" is no ", dtype);
  }
  call.Return(numbers);
}

}  // namespace
}  // namespace keen::host_ops

namespace keen {

void DefineFeatureOps(OpRegistry& registry) {
  using namespace host_ops;
  const auto hash = [&](absl::string_view name) {
    return registry.Define(name)
        .Attr({.name = "num_buckets", .minimum = 1})
        .Input("input: string")
        .Output("output: i64")
        .NoGradient();
  };
  hash("StringToHashBucketFast").RunOnHost(Checked(FastHash));
  hash("StringToHashBucketStrong")
      .Attr({.name = "key", .is_list = true})
      .RunOnHost(Checked(StrongHash));
  constexpr DTypeSet kWideTypes = kIndexTypes | DType::kF32 | DType::kF64;
  registry.Define("StringToNumber")
      .Type("out_type", kWideTypes | DType::kU32 | DType::kU64, DType::kF32)
      .Input("string_tensor: string")
      .Output("output: out_type")
      .NoGradient()
      .RunOnHost(Checked(ToNumber));
}

}  // namespace keen
