// Saving and restoring tensors.
#include <unistd.h>

#include <filesystem>

#include "absl/strings/str_format.h"
#include "lib/formats/checkpoint/reader.h"
#include "lib/formats/checkpoint/writer.h"
#include "lib/host_ops/families.h"
#include "lib/host_ops/io/files.h"
#include "lib/host_ops/string_call.h"
#include "lib/support/thread_pool.h"

namespace keen::host_ops {
namespace {

using checkpoint::Slice;

// What SaveV2 and RestoreV2 are both given.
struct Request {
  explicit Request(const HostCall& call)
      : prefix(LocalPath(call, StringInput(call, 0))),
        names(Input(call, 1, 0, 1)),
        slices(Input(call, 2, 0, 1)),
        count(static_cast<int>(call.signature.attr<std::vector<DType>>("dtypes").size())) {
    Require(names.type.element_count() == count && slices.type.element_count() == count,
            "tensor_names is ", names.type, " and shape_and_slices is ", slices.type, "; expected ",
            count, " strings in each");
  }

  std::string Name(int i) const { return std::string(StringAt(names, i)); }
  std::optional<Slice> Part(int i) const { return Unwrap(Slice::Parse(StringAt(slices, i))); }

  std::string prefix;
  HostTensor names;
  HostTensor slices;
  int count;
};

void Save(HostCall& call) {
  const Request request(call);
  RequireOk(checkpoint::Save(request.prefix, request.count, [&](int i) {
    return checkpoint::Saved{request.Name(i), Unwrap(call.inputs[3 + i]->Evaluate()),
                             request.Part(i)};
  }));
}

void Restore(HostCall& call) {
  const Request request(call);
  const checkpoint::Reader reader = Unwrap(checkpoint::Reader::Open(request.prefix));
  std::vector<std::optional<Slice>> parts;
  double elements = 0;
  for (int i = 0; i < request.count; ++i) {
    const TensorType type = Unwrap(reader.TypeOf(request.Name(i)));
    const DType wanted = call.signature.output_dtypes[i];
    Require(type.dtype == wanted, "tensor \"", request.Name(i), "\" is ", type, "; expected ",
            wanted);
    parts.push_back(request.Part(i));
    elements += type.element_count();
  }
  std::vector<absl::StatusOr<HostTensor>> tensors(request.count);
  ParallelFor(request.count, 1, ThreadsFor(call, elements, request.count),
              [&](int64_t begin, int64_t end, int /*thread*/) {
                for (int64_t i = begin; i < end; ++i)
                  tensors[i] = reader.Read(request.Name(static_cast<int>(i)), parts[i]);
              });
  for (absl::StatusOr<HostTensor>& tensor : tensors) call.Return(Unwrap(std::move(tensor)));
}

void Merge(HostCall& call) {
  const HostTensor prefixes = Input(call, 0, 1, 1);
  const std::string destination = LocalPath(call, StringInput(call, 1));
  std::vector<std::string> sources(prefixes.type.shape[0]);
  for (int64_t i = 0; i < std::ssize(sources); ++i)
    sources[i] = LocalPath(call, StringAt(prefixes, i));
  RequireOk(
      checkpoint::Merge(sources, destination, call.signature.attr<bool>("allow_missing_files")));
  if (!call.signature.attr<bool>("delete_old_dirs")) return;
  // Only those that are empty now.
  for (const std::string& source : sources)
    rmdir(std::filesystem::path(source).parent_path().c_str());
}

void ShardedFilename(HostCall& call) {
  ReturnString(call, absl::StrFormat("%s-%05d-of-%05d", StringInput(call, 0),
                                     Unwrap(call.IntegerInput(1)), Unwrap(call.IntegerInput(2))));
}

}  // namespace
}  // namespace keen::host_ops

namespace keen {

void DefineCheckpointOps(OpRegistry& registry) {
  using namespace host_ops;
  const auto define = [&](absl::string_view name) {
    return registry.Define(name)
        .Attr({.name = "dtypes", .kind = AttrKind::kType, .is_list = true, .minimum = 1})
        .Input("prefix: string")
        .Input("tensor_names: string")
        .Input("shape_and_slices: string")
        .Stateful()
        .NoGradient();
  };
  define("SaveV2").Input("tensors: dtypes").RunOnHost(Checked(Save));
  define("RestoreV2").Output("tensors: dtypes").RunOnHost(Checked(Restore));
  registry.Define("MergeV2Checkpoints")
      .Attr("delete_old_dirs", true)
      .Attr("allow_missing_files", false)
      .Input("checkpoint_prefixes: string")
      .Input("destination_prefix: string")
      .Stateful()
      .NoGradient()
      .RunOnHost(Checked(Merge));
  registry.Define("ShardedFilename")
      .Input("basename: string")
      .Input("shard: i32")
      .Input("num_shards: i32")
      .Output("filename: string")
      .NoGradient()
      .RunOnHost(Checked(ShardedFilename));
}

}  // namespace keen
