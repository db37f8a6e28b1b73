// Saving and restoring tensors.
#include <unistd.h>

#include <filesystem>

#include "absl/strings/str_format.h"
#include "lib/formats/checkpoint/reader.h"
#include "lib/formats/checkpoint/writer.h"
#include "lib/host_ops/families.h"
#include "lib/host_ops/io/files.h"
#include "lib/host_ops/string_call.h"
#include "lib/ops/shapes/shape_context.h"
#include "lib/runtime/context/context.h"
#include "lib/support/mutex.h"
#include "lib/support/thread_pool.h"

namespace keen::host_ops {
namespace {

using checkpoint::Reader;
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

void RequireDType(const std::string& name, const TensorType& type, DType wanted) {
  Require(type.dtype == wanted, "tensor \"", name, "\" is ", type, "; expected ", wanted);
}

void Restore(HostCall& call) {
  const Request request(call);
  const Reader reader = Unwrap(Reader::Open(request.prefix));
  std::vector<std::optional<Slice>> parts;
  double elements = 0;
  for (int i = 0; i < request.count; ++i) {
    const TensorType type = Unwrap(reader.TypeOf(request.Name(i)));
    RequireDType(request.Name(i), type, call.signature.output_dtypes[i]);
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

// The ops of version 1 mind the number of strings in an input, and not its rank.
std::vector<std::string> Strings(const HostCall& call, int position, int64_t count) {
  const HostTensor input = Input(call, position);
  Require(input.type.element_count() == count, call.signature.op->inputs[position].name, " is ",
          input.type, "; expected ", count, " strings");
  std::vector<std::string> strings(count);
  for (int64_t i = 0; i < count; ++i) strings[i] = std::string(StringAt(input, i));
  return strings;
}

bool HasSlices(const HostCall& call) {
  return call.signature.op->inputs.size() > 2 &&
         call.signature.op->inputs[2].dtype == DType::kString;
}

void SaveVersion1(HostCall& call) {
  const int64_t count = std::ssize(call.signature.attr<std::vector<DType>>("T"));
  const std::string path = LocalPath(call, Strings(call, 0, 1)[0]);
  const std::vector<std::string> names = Strings(call, 1, count);
  const auto slices = HasSlices(call) ? Strings(call, 2, count) : std::vector<std::string>(count);
  std::vector<checkpoint::Saved> tensors(count);
  for (int64_t i = 0; i < count; ++i) {
    tensors[i] = {names[i], Unwrap(call.inputs[call.inputs.size() - count + i]->Evaluate()),
                  Unwrap(Slice::Parse(slices[i]))};
  }
  RequireOk(checkpoint::SaveVersion1(path, tensors));
}

// A graph of version 1 has a node for each variable, and each would read the list of them all.
class LatestVersion1 : public ContextState {
 public:
  std::shared_ptr<const Reader> Open(const std::string& pattern) {
    std::string fingerprint = checkpoint::Version1Shards::Fingerprint(pattern);
    const std::scoped_lock lock(mutex_);
    if (!reader_ || fingerprint != fingerprint_) {
      reader_ = std::make_shared<Reader>(Unwrap(Reader::OpenVersion1(pattern)));
      fingerprint_ = std::move(fingerprint);
    }
    return reader_;
  }

 private:
  Mutex mutex_;
  std::string fingerprint_;
  std::shared_ptr<const Reader> reader_;
};

void RestoreVersion1(HostCall& call) {
  const std::string pattern = LocalPath(call, Strings(call, 0, 1)[0]);
  const std::string name = Strings(call, 1, 1)[0];
  const auto reader = call.context().state<LatestVersion1>().Open(pattern);
  RequireDType(name, Unwrap(reader->TypeOf(name)), call.signature.output_dtypes[0]);
  call.Return(Unwrap(
      reader->Read(name, Unwrap(Slice::Parse(HasSlices(call) ? Strings(call, 2, 1)[0] : "")))));
}

void MergeShards(HostCall& call) {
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

void ShardedFilespec(HostCall& call) {
  ReturnString(call, absl::StrFormat("%s-%s-of-%05d", StringInput(call, 0), "?????",
                                     Unwrap(call.IntegerInput(1))));
}

// A tensor's shape is known only if a slice states it.
void RestoredShapes(ShapeContext& op) {
  const ValueInfo& slices = op.input(2);
  if (!slices.value || slices.value->type.element_count() != std::ssize(op.outputs())) return;
  for (int64_t i = 0; i < std::ssize(op.outputs()); ++i) {
    const std::optional<Slice> slice = Unwrap(Slice::Parse(StringAt(*slices.value, i)));
    op.Return(slice ? PartialShape{true, Unwrap(slice->ToBox()).shape} : PartialShape{});
  }
}

void DefineVersion1Ops(OpRegistry& registry) {
  for (const bool has_slices : {false, true}) {
    OpDefBuilder save = registry.Define(has_slices ? "SaveSlices" : "Save");
    save.Attr({.name = "T", .kind = AttrKind::kType, .is_list = true, .minimum = 1})
        .Input("filename: string")
        .Input("tensor_names: string");
    if (has_slices) save.Input("shapes_and_slices: string");
    save.Input("data: T").Stateful().NoGradient().RunOnHost(Checked(SaveVersion1));

    OpDefBuilder restore = registry.Define(has_slices ? "RestoreSlice" : "Restore");
    restore.Type("dt")
        .Attr("preferred_shard", int64_t{-1})
        .Input("file_pattern: string")
        .Input("tensor_name: string");
    if (has_slices) restore.Input("shape_and_slice: string").Shapes(RestoredShapes);
    restore.Output("tensor: dt [...]").Stateful().NoGradient().RunOnHost(Checked(RestoreVersion1));
  }
  registry.Define("ShardedFilespec")
      .Input("basename: string []")
      .Input("num_shards: i32")
      .Output("filename: string []")
      .NoGradient()
      .RunOnHost(Checked(ShardedFilespec));
}

}  // namespace
}  // namespace keen::host_ops

namespace keen {

void DefineCheckpointOps(OpRegistry& registry) {
  using namespace host_ops;
  DefineVersion1Ops(registry);
  const auto define = [&](absl::string_view name) {
    return registry.Define(name)
        .Attr({.name = "dtypes", .kind = AttrKind::kType, .is_list = true, .minimum = 1})
        .Input("prefix: string []")
        .Input("tensor_names: string")
        .Input("shape_and_slices: string")
        .Stateful()
        .NoGradient();
  };
  define("SaveV2").Input("tensors: dtypes").RunOnHost(Checked(Save));
  define("RestoreV2").Output("tensors: dtypes").Shapes(RestoredShapes).RunOnHost(Checked(Restore));
  registry.Define("MergeV2Checkpoints")
      .Attr("delete_old_dirs", true)
      .Attr("allow_missing_files", false)
      .Input("checkpoint_prefixes: string")
      .Input("destination_prefix: string")
      .Stateful()
      .NoGradient()
      .RunOnHost(Checked(MergeShards));
  registry.Define("ShardedFilename")
      .Input("basename: string []")
      .Input("shard: i32")
      .Input("num_shards: i32")
      .Output("filename: string []")
      .NoGradient()
      .RunOnHost(Checked(ShardedFilename));
}

}  // namespace keen
