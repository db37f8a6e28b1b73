// TensorFlow 1's summary ops, which give a serialized Summary for the client to write.
#include "absl/container/flat_hash_set.h"
#include "lib/formats/serialization/tensor_proto.h"
#include "lib/formats/serialization/wire.h"
#include "lib/host_ops/families.h"
#include "lib/host_ops/io/summary_values.h"
#include "lib/host_ops/string_call.h"

namespace keen::host_ops {
namespace {

proto::Summary OfScalars(const HostCall& call) {
  const HostTensor tags = Input(call, 0);
  const HostTensor values = Input(call, 1);
  Require(tags.type.shape == values.type.shape, "tags has shape ", tags.type.shape,
          ", but values has ", values.type.shape);
  proto::Summary summary;
  for (int64_t i = 0; i < tags.type.element_count(); ++i)
    AddValue(summary, StringAt(tags, i)).set_simple_value(values.At<float>(i));
  return summary;
}

proto::Summary OfHistogram(const HostCall& call) {
  return HistogramSummary(StringInput(call, 0), Input(call, 1));
}

proto::Summary OfImages(const HostCall& call) {
  return ImageSummary(StringInput(call, 0), Input(call, 1),
                      call.signature.attr<HostTensor>("bad_color"),
                      call.signature.attr<int64_t>("max_images"));
}

proto::Summary OfAudio(const HostCall& call) {
  const float rate = call.inputs.size() > 2 ? Input(call, 2, 0, 0).At<float>(0)
                                            : call.signature.attr<float>("sample_rate");
  return AudioSummary(StringInput(call, 0), Input(call, 1), rate,
                      call.signature.attr<int64_t>("max_outputs"));
}

// An op does not know the name of its node, so it gives its own.
proto::Summary OfUntaggedTensor(const HostCall& call) {
  proto::Summary summary;
  proto::Summary::Value& value = *summary.add_value();
  value.set_node_name(call.signature.op->name);
  *value.mutable_tensor() = Unwrap(ToProto(Input(call, 0)));
  return summary;
}

proto::Summary OfTensor(const HostCall& call) {
  proto::Summary summary;
  proto::Summary::Value& value = AddValue(summary, StringInput(call, 0));
  *value.mutable_tensor() = Unwrap(ToProto(Input(call, 1)));
  value.set_metadata(StringInput(call, 2));
  return summary;
}

proto::Summary Merged(const HostCall& call) {
  proto::Summary summary;
  for (const Tensor* input : call.inputs) {
    const HostTensor parts = Unwrap(input->Evaluate());
    for (int64_t i = 0; i < parts.type.element_count(); ++i)
      summary.MergeFrom(Unwrap(Parse<proto::Summary>(StringAt(parts, i))));
  }
  absl::flat_hash_set<absl::string_view> tags;
  for (const proto::Summary::Value& value : summary.value()) {
    Require(value.tag().empty() || tags.insert(value.tag()).second, "two values have the tag \"",
            value.tag(), "\"");
  }
  return summary;
}

}  // namespace
}  // namespace keen::host_ops

namespace keen {

void DefineSerializedSummaryOps(OpRegistry& registry) {
  using namespace host_ops;
  const auto define = [&](absl::string_view name, proto::Summary (*summarize)(const HostCall&)) {
    OpDefBuilder op = registry.Define(name);
    op.Output("summary: string []").NoGradient().RunOnHost(Checked([summarize](HostCall& call) {
      ReturnString(call, Unwrap(Serialize(summarize(call))));
    }));
    return op;
  };
  const auto limit = [](const char* name) {
    return AttrDef{.name = name, .default_value = int64_t{3}, .minimum = 1};
  };
  define("ScalarSummary", OfScalars).Type("T", kRealTypes).Input("tags: string").Input("values: T");
  define("HistogramSummary", OfHistogram)
      .Type("T", kRealTypes, DType::kF32)
      .Input("tag: string")
      .Input("values: T");
  define("ImageSummary", OfImages)
      .Attr(limit("max_images"))
      .Type("T", {DType::kU8, DType::kF16, DType::kF32, DType::kF64}, DType::kF32)
      .Attr("bad_color", IntegerVector(DType::kU8, {255, 0, 0, 255}))
      .Input("tag: string")
      .Input("tensor: T");
  define("AudioSummary", OfAudio)
      .Attr({.name = "sample_rate", .kind = AttrKind::kFloat})
      .Attr(limit("max_outputs"))
      .Input("tag: string")
      .Input("tensor: f32");
  define("AudioSummaryV2", OfAudio)
      .Attr(limit("max_outputs"))
      .Input("tag: string")
      .Input("tensor: f32")
      .Input("sample_rate: f32");
  define("TensorSummary", OfUntaggedTensor)
      .Type("T")
      .Attr("description", std::string())
      .Attr("labels", EmptyList(AttrKind::kString))
      .Attr("display_name", std::string())
      .Input("tensor: T");
  define("TensorSummaryV2", OfTensor)
      .Type("T")
      .Input("tag: string")
      .Input("tensor: T")
      .Input("serialized_summary_metadata: string");
  define("MergeSummary", Merged).Count("N", 1).Input("inputs: N * string");
}

}  // namespace keen
