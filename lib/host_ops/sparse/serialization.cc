// A sparse tensor as three strings or variants: its indices, values and shape. A string is a
// TensorProto.
#include <string>
#include <vector>

#include "lib/formats/serialization/tensor_proto.h"
#include "lib/formats/serialization/varint.h"
#include "lib/formats/serialization/wire.h"
#include "lib/host_ops/lists/variant_array.h"
#include "lib/host_ops/sparse/families.h"
#include "lib/host_ops/sparse/sparse_tensor.h"
#include "lib/support/elements.h"

namespace keen::host_ops {
namespace {

constexpr int64_t kParts = 3;

// As in TensorFlow's ops, strings too are in `tensor_content`, after all their lengths.
std::string Serialized(const HostTensor& tensor) {
  proto::TensorProto message = Unwrap(ToProto(tensor));
  if (!message.string_val().empty()) {
    std::string& content = *message.mutable_tensor_content();
    for (const std::string& text : message.string_val()) AppendVarint(content, text.size());
    for (const std::string& text : message.string_val()) content += text;
    message.clear_string_val();
  }
  return Unwrap(Serialize(message));
}

// `part` gives each element from its row-major index, in memory that nothing else has.
void ReturnEncoded(HostCall& call, const Dims& shape, absl::FunctionRef<HostTensor(int64_t)> part) {
  const int64_t count = ops::ProductOfSizes(shape);
  if (call.signature.output_dtypes[0] == DType::kVariant) {
    RequireOk(CheckVariantCount(count));
    Variants parts(count);
    for (int64_t i = 0; i < count; ++i) parts[i] = std::make_shared<HeldTensor>(part(i));
    call.Return(VariantArray(shape, std::move(parts)));
    return;
  }
  const HostTensor strings = Allocate(DType::kString, shape);
  for (int64_t i = 0; i < count; ++i) SetString(strings, i, Serialized(part(i)));
  call.Return(strings);
}

void SerializeOne(HostCall& call) {
  const SparseTensor input(call, 0);
  ReturnEncoded(call, {kParts}, [&](int64_t i) {
    return Unwrap((i == 1 ? input.Values() : Unwrap(call.inputs[i]->Evaluate())).Clone());
  });
}

// Each index along the first axis gives a tensor.
void SerializeMany(HostCall& call) {
  const SparseTensor input(call, 0);
  input.RequireRank(2);
  input.RequireInBounds();
  input.RequireOrdered();
  const HostTensor values = input.Values();
  Dims members;  // of the current row
  int64_t next = 0;
  ReturnEncoded(call, {input.shape()[0], kParts}, [&](int64_t i) {
    if (i % kParts == 1) return TakeElements(values, members);
    if (i % kParts == 2) return IntegerVector(DType::kI64, DimSpan(input.shape()).subspan(1));
    members.clear();
    while (next < input.count() && input.indices()[next][0] == i / kParts)
      members.push_back(next++);
    const Coordinates indices(std::ssize(members), input.rank() - 1);
    for (int64_t k = 0; k < indices.count(); ++k)
      indices.Set(k, input.indices()[members[k]].subspan(1));
    return indices.matrix();
  });
}

std::vector<SparseTensor> Decoded(const HostCall& call) {
  const HostTensor input = Input(call, 0, 1);
  Require(input.type.shape.back() == kParts && input.type.element_count() > 0,
          "serialized_sparse is ", input.type, "; expected at least one row of ", kParts);
  const bool is_text = input.type.dtype == DType::kString;
  const Variants variants = is_text ? Variants() : Unwrap(VariantsIn(*call.inputs[0]));
  size_t room = kMaxDecodedBytes;
  const auto part = [&](int64_t i) {
    if (!is_text) {
      Require(variants[i] != nullptr, "variant ", i, " holds nothing; expected a tensor");
      return Tensor::FromHost(variants[i]->values, call.device);
    }
    const auto message = Unwrap(Parse<proto::TensorProto>(StringAt(input, i)));
    const size_t bytes = Unwrap(DecodedSize(message));
    if (bytes > room) {
      ops::Fail(absl::StatusCode::kResourceExhausted, "the tensors take more than ",
                kMaxDecodedBytes, " bytes");
    }
    room -= bytes;
    return Tensor::FromHost(Unwrap(FromProto(message)), call.device);
  };
  std::vector<SparseTensor> tensors;
  for (int64_t i = 0; i < input.type.element_count(); i += kParts) {
    const Tensor values = part(i + 1);
    Require(values.type.dtype == call.signature.output_dtypes[1], "the values of tensor ",
            i / kParts, " are ", values.type, "; expected ", call.signature.output_dtypes[1]);
    tensors.emplace_back(part(i), values, part(i + 2));
  }
  return tensors;
}

// The outer axes of the input become the first axes of the result.
void Deserialize(HostCall& call) {
  const std::vector<SparseTensor> tensors = Decoded(call);
  const DimSpan outer = DimSpan(call.inputs[0]->type.shape).first(call.inputs[0]->type.rank() - 1);
  Dims inner = tensors[0].shape();
  int64_t count = 0;
  for (const SparseTensor& tensor : tensors) {
    Require(tensor.rank() == std::ssize(inner), "the tensors have shapes ", tensors[0].shape(),
            " and ", tensor.shape(), "; expected the same rank");
    std::ranges::transform(inner, tensor.shape(), inner.begin(), std::ranges::max);
    count += tensor.count();
  }
  const Dims shape = ops::Join({outer, inner});
  const Coordinates indices(count, std::ssize(shape));
  const HostTensor values = Allocate(call.signature.output_dtypes[1], {count});
  for (int64_t number = 0, done = 0; const SparseTensor& tensor : tensors) {
    CopyElements(tensor.Values(), 0, tensor.count(), values, done);
    for (int64_t i = 0; i < tensor.count(); ++i, ++done) {
      Unflatten(number, outer, indices.row(done));
      std::ranges::copy(tensor.indices()[i], indices.row(done) + outer.size());
    }
    ++number;
  }
  ReturnSparse(call, indices, values, shape);
}

}  // namespace

void DefineSparseSerializationOps(OpRegistry& registry) {
  constexpr DTypeSet kEncodings = {DType::kString, DType::kVariant};
  const auto writer = [&](absl::string_view name) {
    return registry.Define(name)
        .Type("T")
        .Type("out_type", kEncodings, DType::kString)
        .Input("sparse_indices: i64 [n, r]")
        .Input("sparse_values: T [n]")
        .Input("sparse_shape: i64 [r]")
        .NoGradient();
  };
  writer("SerializeSparse")
      .Output("serialized_sparse: out_type [3]")
      .RunOnHost(Checked(SerializeOne));
  writer("SerializeManySparse")
      .Output("serialized_sparse: out_type [sparse_shape[0], 3]")
      .RunOnHost(Checked(SerializeMany));
  const auto reader = [&](absl::string_view name) {
    return registry.Define(name)
        .Type("dtype")
        .Output("sparse_indices: i64 [?, ?]")
        .Output("sparse_values: dtype [?]")
        .Output("sparse_shape: i64 [?]")
        .NoGradient();
  };
  reader("DeserializeSparse")
      .Type("Tserialized", kEncodings, DType::kString)
      .Input("serialized_sparse: Tserialized [..., 3]")
      .RunOnHost(Checked(Deserialize));
  reader("DeserializeManySparse")
      .Input("serialized_sparse: string [..., 3]")
      .RunOnHost(Checked(Deserialize));
}

}  // namespace keen::host_ops
