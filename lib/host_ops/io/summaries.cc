// Event files, which TensorBoard reads. Each event is written at once, so no queue needs a flush.
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cfloat>
#include <chrono>
#include <cmath>
#include <map>

#include "lib/formats/protos/event.pb.h"
#include "lib/formats/serialization/tensor_proto.h"
#include "lib/host_ops/families.h"
#include "lib/host_ops/io/files.h"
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
    event.set_wall_time(Now());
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

// A host function that writes the value that `describe` fills in, at the step in input 1.
auto Writing(void (*describe)(const HostCall&, proto::Summary::Value&)) {
  return Checked([describe](HostCall& call) {
    proto::Event event;
    event.set_step(Unwrap(call.IntegerInput(1)));
    describe(call, *event.mutable_summary()->add_value());
    WithOpenWriter(call, [&](Writer& writer) { writer.Append(std::move(event)); });
  });
}

void DescribeScalar(const HostCall& call, proto::Summary::Value& value) {
  value.set_tag(StringInput(call, 2));
  value.set_simple_value(Input(call, 3, 0, 0).At<float>(0));
}

void DescribeTensor(const HostCall& call, proto::Summary::Value& value) {
  *value.mutable_tensor() = Unwrap(ToProto(Input(call, 2)));
  value.set_tag(StringInput(call, 3));
  if (std::string metadata = StringInput(call, 4); !metadata.empty()) {
    value.set_metadata(std::move(metadata));
  }
}

// TensorFlow's: they grow by a tenth from 1e-12 to 1e20, on each side of zero.
std::vector<double> BucketLimits() {
  std::vector<double> limits = {0, -DBL_MAX, DBL_MAX};
  double limit = 1e-12;
  while (limit < 1e20) {
    limits.insert(limits.end(), {limit, -limit});
    limit *= 1.1;
  }
  std::ranges::sort(limits);
  return limits;
}

void DescribeHistogram(const HostCall& call, proto::Summary::Value& value) {
  value.set_tag(StringInput(call, 2));
  const HostTensor numbers = Input(call, 3);
  const std::vector<double> limits = BucketLimits();
  std::vector<double> counts(limits.size());
  proto::HistogramProto& histogram = *value.mutable_histo();
  histogram.set_min(DBL_MAX);
  histogram.set_max(-DBL_MAX);
  for (int64_t i = 0, count = numbers.type.element_count(); i < count; ++i) {
    const auto x = numbers.At<double>(i);
    Require(std::isfinite(x), "element ", i, " of values is ", x, "; expected a finite number");
    ++counts[std::upper_bound(limits.begin(), limits.end() - 1, x) - limits.begin()];
    histogram.set_min(std::min(histogram.min(), x));
    histogram.set_max(std::max(histogram.max(), x));
    histogram.set_num(histogram.num() + 1);
    histogram.set_sum(histogram.sum() + x);
    histogram.set_sum_squares(histogram.sum_squares() + x * x);
  }
  for (size_t i = 0; i < counts.size(); ++i) {
    // A run of empty buckets is one.
    if (counts[i] == 0 && i + 1 < counts.size() && counts[i + 1] == 0) continue;
    histogram.add_bucket_limit(limits[i]);
    histogram.add_bucket(counts[i]);
  }
}

}  // namespace
}  // namespace keen::host_ops

namespace keen {

void DefineSummaryOps(OpRegistry& registry) {
  using namespace host_ops;
  registry.Define("SummaryWriter")
      .Attr("shared_name", std::string())
      .Attr("container", std::string())
      .Output("writer: resource")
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

  const auto write = [&](absl::string_view name) { return define(name).Input("step: i64"); };
  write("WriteScalarSummary")
      .Type("T", kRealTypes)
      .Input("tag: string")
      .Input("value: T")
      .RunOnHost(Writing(DescribeScalar));
  write("WriteHistogramSummary")
      .Type("T", kMachineTypes, DType::kF32)
      .Input("tag: string")
      .Input("values: T")
      .RunOnHost(Writing(DescribeHistogram));
  write("WriteSummary")
      .Type("T")
      .Input("tensor: T")
      .Input("tag: string")
      .Input("summary_metadata: string")
      .RunOnHost(Writing(DescribeTensor));
}

}  // namespace keen
