// Event files, which TensorBoard reads, and their clock. Each event is written at once, so no queue
// needs a flush.
#include <unistd.h>

#include <array>
#include <chrono>
#include <map>

#include "lib/formats/protos/graph.pb.h"
#include "lib/formats/serialization/tensor_proto.h"
#include "lib/formats/serialization/wire.h"
#include "lib/host_ops/families.h"
#include "lib/host_ops/io/files.h"
#include "lib/host_ops/io/summary_values.h"
#include "lib/host_ops/string_call.h"
#include "lib/runtime/context/context.h"
#include "lib/support/crc32c.h"
#include "lib/support/file.h"
#include "lib/support/mutex.h"

namespace keen::host_ops {
namespace {

// As the TFRecord format has it.
std::string WithChecksum(absl::string_view bytes) {
  return absl::StrCat(bytes, BytesOf(Masked(Crc32c(bytes))));
}

double Now() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

struct Writer : HostObject {
  void Append(proto::Event event) const {
    if (event.wall_time() == 0) event.set_wall_time(Now());
    Require(event.ByteSizeLong() <= INT32_MAX, "the event is over 2 GiB");
    const std::string bytes = event.SerializeAsString();
    RequireOk(file->Append(WithChecksum(BytesOf<uint64_t>(bytes.size())) + WithChecksum(bytes)));
  }

  Mutex mutex;
  std::unique_ptr<File> file;  // null unless it is open
};

struct NamedWriters : ContextState {
  Mutex mutex;
  std::map<std::pair<std::string, std::string>, std::shared_ptr<Writer>> writers;
};

void MakeWriter(HostCall& call) {
  auto writer = std::make_shared<Writer>();
  if (const auto& name = call.signature.attr<std::string>("shared_name"); !name.empty()) {
    auto& named = call.context().state<NamedWriters>();
    const std::scoped_lock lock(named.mutex);
    const auto& container = call.signature.attr<std::string>("container");
    writer = named.writers.try_emplace({container, name}, writer).first->second;
  }
  call.Return({{DType::kResource, {}}, Buffer::Hold(writer)});
}

Writer& WriterOf(const HostCall& call) {
  auto* writer = dynamic_cast<Writer*>(Input(call, 0).buffer->object().get());
  Require(writer != nullptr, "writer is not the handle of a summary writer");
  return *writer;
}

// A writer that is open already keeps its file.
void OpenFile(HostCall& call) {
  const std::string directory = LocalPath(call, StringInput(call, 1));
  for (int position : {2, 3}) Unwrap(call.IntegerInput(position));
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  const std::string path =
      LocalPath(call, absl::StrCat(directory, "/events.out.tfevents.", static_cast<int64_t>(Now()),
                                   ".", host.data(), ".", UniqueSuffix(), StringInput(call, 4)));
  Writer& writer = WriterOf(call);
  const std::scoped_lock lock(writer.mutex);
  if (writer.file != nullptr) return;
  MakeDirectories(directory);
  writer.file = std::make_unique<File>(Unwrap(File::Create(path)));
  proto::Event first;
  first.set_file_version("brain.Event:2");
  writer.Append(first);
}

void WithOpenWriter(const HostCall& call, absl::FunctionRef<void(Writer&)> use) {
  Writer& writer = WriterOf(call);
  const std::scoped_lock lock(writer.mutex);
  if (writer.file == nullptr) ops::Fail(absl::StatusCode::kNotFound, "the writer is not open");
  use(writer);
}

void WriteEvent(const HostCall& call, proto::Event event) {
  WithOpenWriter(call, [&](Writer& writer) { writer.Append(std::move(event)); });
}

// A host function that writes what `summarize` gives, at the step in input 1.
auto Writing(proto::Summary (*summarize)(const HostCall&)) {
  return Checked([summarize](HostCall& call) {
    proto::Event event;
    event.set_step(Unwrap(call.IntegerInput(1)));
    *event.mutable_summary() = summarize(call);
    WriteEvent(call, std::move(event));
  });
}

proto::Summary OfScalar(const HostCall& call) {
  proto::Summary summary;
  AddValue(summary, StringInput(call, 2)).set_simple_value(Input(call, 3, 0, 0).At<float>(0));
  return summary;
}

proto::Summary OfTensor(const HostCall& call) {
  proto::Summary summary;
  proto::Summary::Value& value = AddValue(summary, StringInput(call, 3));
  *value.mutable_tensor() = Unwrap(ToProto(Input(call, 2)));
  if (std::string metadata = StringInput(call, 4); !metadata.empty()) {
    value.set_metadata(std::move(metadata));
  }
  return summary;
}

proto::Summary OfHistogram(const HostCall& call) {
  return HistogramSummary(StringInput(call, 2), Input(call, 3));
}

proto::Summary OfImages(const HostCall& call) {
  return ImageSummary(StringInput(call, 2), Input(call, 3), Input(call, 4),
                      call.signature.attr<int64_t>("max_images"));
}

proto::Summary OfAudio(const HostCall& call) {
  return AudioSummary(StringInput(call, 2), Input(call, 3), Input(call, 4, 0, 0).At<float>(0),
                      call.signature.attr<int64_t>("max_outputs"));
}

proto::Summary OfSerialized(const HostCall& call) {
  const HostTensor parts = Input(call, 2);
  proto::Summary summary;
  for (int64_t i = 0; i < parts.type.element_count(); ++i)
    summary.MergeFrom(Unwrap(Parse<proto::Summary>(StringAt(parts, i))));
  return summary;
}

void WriteGraph(HostCall& call) {
  proto::Event event;
  event.set_step(Unwrap(call.IntegerInput(1)));
  event.set_graph_def(StringInput(call, 2));
  Unwrap(Parse<proto::GraphDef>(event.graph_def()));
  WriteEvent(call, std::move(event));
}

void ImportEvent(HostCall& call) {
  WriteEvent(call, Unwrap(Parse<proto::Event>(StringInput(call, 1))));
}

}  // namespace
}  // namespace keen::host_ops

namespace keen {

void DefineSummaryOps(OpRegistry& registry) {
  using namespace host_ops;
  registry.Define("Timestamp")
      .Output("ts: f64 []")
      .Stateful()
      .NoGradient()
      .RunOnHost(Checked([](HostCall& call) {
        call.Return(Unwrap(HostTensor::FromValues<double>({DType::kF64, {}}, {Now()})));
      }));
  registry.Define("SummaryWriter")
      .Attr("shared_name", std::string())
      .Attr("container", std::string())
      .Output("writer: resource []")
      .Stateful()
      .RunOnHost(Checked(MakeWriter));
  const auto define = [&](absl::string_view name) {
    return registry.Define(name).Input("writer: resource").Stateful().NoGradient();
  };
  define("CreateSummaryFileWriter")
      .Input("logdir: string")
      .Input("max_queue: i32")
      .Input("flush_millis: i32")
      .Input("filename_suffix: string")
      .RunOnHost(Checked(OpenFile));
  define("FlushSummaryWriter").RunOnHost(Checked([](HostCall& call) {
    WithOpenWriter(call, [](Writer&) {});
  }));
  define("CloseSummaryWriter").RunOnHost(Checked([](HostCall& call) {
    WithOpenWriter(call, [](Writer& writer) { writer.file = nullptr; });
  }));
  define("ImportEvent").Input("event: string").RunOnHost(Checked(ImportEvent));

  const auto write = [&](absl::string_view name) { return define(name).Input("step: i64"); };
  write("WriteScalarSummary")
      .Type("T", kRealTypes)
      .Input("tag: string")
      .Input("value: T")
      .RunOnHost(Writing(OfScalar));
  write("WriteHistogramSummary")
      .Type("T", kMachineTypes, DType::kF32)
      .Input("tag: string")
      .Input("values: T")
      .RunOnHost(Writing(OfHistogram));
  write("WriteSummary")
      .Type("T")
      .Input("tensor: T")
      .Input("tag: string")
      .Input("summary_metadata: string")
      .RunOnHost(Writing(OfTensor));
  write("WriteImageSummary")
      .Attr({.name = "max_images", .default_value = int64_t{3}, .minimum = 1})
      .Type("T", {DType::kU8, DType::kF16, DType::kF32, DType::kF64}, DType::kF32)
      .Input("tag: string")
      .Input("tensor: T")
      .Input("bad_color: u8")
      .RunOnHost(Writing(OfImages));
  write("WriteAudioSummary")
      .Attr({.name = "max_outputs", .default_value = int64_t{3}, .minimum = 1})
      .Input("tag: string")
      .Input("tensor: f32")
      .Input("sample_rate: f32")
      .RunOnHost(Writing(OfAudio));
  write("WriteRawProtoSummary").Input("tensor: string").RunOnHost(Writing(OfSerialized));
  write("WriteGraphSummary").Input("tensor: string").RunOnHost(Checked(WriteGraph));
}

}  // namespace keen
