// Turning strings into the numbers and buckets that a model takes.
#include <farmhash.h>

#include <algorithm>

#include "absl/strings/escaping.h"
#include "lib/host_ops/families.h"
#include "lib/host_ops/string_call.h"
#include "lib/host_ops/strings/murmur.h"
#include "lib/host_ops/strings/numbers.h"
#include "lib/host_ops/strings/sip_hash.h"
#include "lib/support/crc32c.h"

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

uint64_t FarmHash(absl::string_view bytes) {
  return util::Fingerprint64(bytes.data(), bytes.size());
}

// A row of several strings has the fingerprint of their fingerprints.
void Fingerprint(HostCall& call) {
  const HostTensor data = Input(call, 0, 1);
  const std::string method = StringInput(call, 1);
  Require(method == "farmhash64", "method is \"", method, "\"; expected farmhash64");
  Require(ByteWidth(data.type.dtype) != 0, "data is ", data.type, "; expected numbers or strings");
  const int64_t rows = data.type.shape[0];
  const HostTensor prints = Allocate(DType::kU8, {rows, sizeof(uint64_t)});
  const int64_t width = ElementCount(DimSpan(data.type.shape).subspan(1));
  const auto of_row = [&](int64_t row) {
    if (data.type.dtype != DType::kString) {
      const size_t size = width * ByteWidth(data.type.dtype);
      return FarmHash({data.data() + row * size, size});
    }
    if (width == 1) return FarmHash(StringAt(data, row));
    std::string parts;
    for (int64_t i = 0; i < width; ++i)
      absl::StrAppend(&parts, BytesOf(FarmHash(StringAt(data, row * width + i))));
    return FarmHash(parts);
  };
  for (int64_t row = 0; row < rows; ++row) prints.data<uint64_t>()[row] = of_row(row);
  call.Return(prints);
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
    if (!ParseNumber(text, numbers, i))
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
        .Input("input: string [...s]")
        .Output("output: i64 [...s]")
        .NoGradient();
  };
  hash("StringToHashBucketFast").RunOnHost(Checked([](HostCall& call) {
    ReturnBuckets(call, FarmHash);
  }));
  registry.Define("StringToHashBucket")
      .Attr({.name = "num_buckets", .minimum = 1})
      .Input("string_tensor: string [...s]")
      .Output("output: i64 [...s]")
      .NoGradient()
      .RunOnHost(Checked([](HostCall& call) { ReturnBuckets(call, MurmurHash); }));
  registry.Define("Fingerprint")
      .Type("T")
      .Input("data: T [n, ...]")
      .Input("method: string")
      .Output("fingerprint: u8 [n, 8]")
      .NoGradient()
      .RunOnHost(Checked(Fingerprint));
  hash("StringToHashBucketStrong")
      .Attr({.name = "key", .is_list = true})
      .RunOnHost(Checked(StrongHash));
  constexpr DTypeSet kWideTypes = kIndexTypes | DType::kF32 | DType::kF64;
  registry.Define("StringToNumber")
      .Type("out_type", kWideTypes | DType::kU32 | DType::kU64, DType::kF32)
      .Input("string_tensor: string [...s]")
      .Output("output: out_type [...s]")
      .NoGradient()
      .RunOnHost(Checked(ToNumber));
}

}  // namespace keen
