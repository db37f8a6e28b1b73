// The resources through which a program takes a dataset's elements.
#include <atomic>
#include <map>
#include <mutex>
#include <thread>

#include "absl/cleanup/cleanup.h"
#include "absl/hash/hash.h"
#include "absl/strings/str_join.h"
#include "lib/host_ops/datasets/definition.h"
#include "lib/runtime/context/context.h"
#include "lib/support/string_elements.h"

namespace keen::host_ops::datasets {
namespace {

constexpr std::chrono::milliseconds kTimeBetweenChecks(5);

uint64_t NewNumber() {
  static std::atomic<uint64_t> count = 0;
  return ++count;
}

void RequireDTypes(absl::string_view name, const std::vector<DType>& given,
                   const std::vector<DType>& expected) {
  const auto append = [](std::string* text, DType dtype) { text->append(Name(dtype)); };
  Require(given == expected, name, " has elements of (", absl::StrJoin(given, ", ", append),
          "); expected (", absl::StrJoin(expected, ", ", append), ")");
}

// Any thread may use it, and one at a time does.
class IteratorResource : public HostObject {
 public:
  explicit IteratorResource(const DatasetCall& call)
      : dtypes_(call.attr<std::vector<DType>>("output_types")) {}

  const std::vector<DType>& dtypes() const { return dtypes_; }
  const std::string& string_handle() const { return string_handle_; }

  // With null, it is as if it had never been started.
  void Start(const CallSite& site, const DatasetRef& dataset) {
    Locked(site, [&] { StartLocked(dataset); });
  }
  void StartOnce(const CallSite& site, absl::FunctionRef<DatasetRef()> make) {
    Locked(site, [&] {
      if (!iterator_) StartLocked(make());
    });
  }

  MaybeElement Next(CallSite site) {
    MaybeElement element;
    Locked(site, [&] {
      if (!iterator_) {
        ops::Fail(absl::StatusCode::kFailedPrecondition,
                  "the iterator has no dataset; run its initializer first");
      }
      site.node = identity_;
      element = iterator_->Next(site);
    });
    return element;
  }

 private:
  void StartLocked(const DatasetRef& dataset) {
    if (!dataset) return iterator_.reset();
    RequireDTypes("the dataset", dataset->dtypes, dtypes_);
    iterator_.emplace(dataset);
    identity_ = absl::HashOf(NewNumber());
  }

  // Another thread may hold the lock for any time, so waiting for it can be cancelled.
  void Locked(const CallSite& site, absl::FunctionRef<void()> use) {
    if (user_ == std::this_thread::get_id())
      ops::Fail(absl::StatusCode::kFailedPrecondition, "the iterator is used by its own dataset");
    std::unique_lock lock(mutex_, std::try_to_lock);
    while (!lock && !lock.try_lock_for(kTimeBetweenChecks)) RequireOk(CheckCancellation(site));
    user_ = std::this_thread::get_id();
    const absl::Cleanup leave = [&] { user_ = std::thread::id(); };
    use();
  }

  const std::vector<DType> dtypes_;
  const std::string string_handle_ = absl::StrCat("iterator ", NewNumber());
  std::timed_mutex mutex_;
  std::atomic<std::thread::id> user_;
  std::optional<Iterator> iterator_;
  // CallSite::node for the dataset's functions, whose random ops so start anew with each dataset.
  uint64_t identity_ = 0;
};
using ResourceRef = std::shared_ptr<IteratorResource>;

struct NamedIterators : ContextState {
  void OnClosed() override {
    const std::scoped_lock lock(mutex);
    by_name.clear();
  }

  Mutex mutex;
  // By container and name, or else by node.
  std::map<std::tuple<std::string, std::string, uint64_t>, ResourceRef> by_name;
  std::map<std::string, std::weak_ptr<IteratorResource>> by_string_handle;
};

ResourceRef ResourceIn(const DatasetCall& call, absl::string_view name) {
  auto resource = std::dynamic_pointer_cast<IteratorResource>(call.Scalar(name).buffer->object());
  Require(resource != nullptr, name, " is not the handle of an iterator");
  return resource;
}

void ReturnResource(const DatasetCall& call, const ResourceRef& resource) {
  call.Return({{DType::kResource, {}}, Buffer::Hold(resource)});
}

void MakeAnonymous(const DatasetCall& call) {
  ReturnResource(call, std::make_shared<IteratorResource>(call));
}

// An iterator without a name is its node's, in every run.
ResourceRef FindOrMake(const DatasetCall& call) {
  const auto& name = call.attr<std::string>("shared_name");
  if (name.empty() && call.site().node == 0) return std::make_shared<IteratorResource>(call);
  auto& named = call.site().context->state<NamedIterators>();
  const std::scoped_lock lock(named.mutex);
  ResourceRef& resource = named.by_name[{call.attr<std::string>("container"), name,
                                         name.empty() ? call.site().node : 0}];
  if (!resource) resource = std::make_shared<IteratorResource>(call);
  RequireDTypes("the iterator of that name", resource->dtypes(),
                call.attr<std::vector<DType>>("output_types"));
  return resource;
}

void MakeOneShot(const DatasetCall& call) {
  const ResourceRef resource = FindOrMake(call);
  resource->StartOnce(
      call.site(), [&] { return call.Function("dataset_factory").MakeDataset(call.site(), {}); });
  ReturnResource(call, resource);
}

Element GetNext(const DatasetCall& call) {
  MaybeElement element = ResourceIn(call, "iterator")->Next(call.site());
  if (!element) ops::Fail(absl::StatusCode::kOutOfRange, "End of sequence");
  return *std::move(element);
}

void GetNextAsOptional(const DatasetCall& call) {
  Handles components;
  if (const MaybeElement element = ResourceIn(call, "iterator")->Next(call.site())) {
    RequireElement(*element, call.attr<std::vector<DType>>("output_types"),
                   call.attr<std::vector<PartialShape>>("output_shapes"));
    for (const HostTensor& value : *element) components.push_back(HandleFromHost(value));
  }
  const char* maker = components.empty() ? "OptionalNone" : "OptionalFromValue";
  call.Return(Unwrap(Unwrap(Compute(call.site(), maker, components))->Evaluate()));
}

Element OnlyElement(const DatasetCall& call) {
  Iterator elements(call.Input("dataset"));
  MaybeElement element = elements.Next(call.site());
  if (!element) ops::Fail(absl::StatusCode::kInvalidArgument, "the dataset is empty");
  Require(!elements.Next(call.site()), "the dataset has more than one element");
  return *std::move(element);
}

void ToStringHandle(const DatasetCall& call) {
  const ResourceRef resource = ResourceIn(call, "resource_handle");
  const HostTensor text = Allocate(DType::kString, {});
  SetString(text, 0, resource->string_handle());
  call.Return(text);
  auto& named = call.site().context->state<NamedIterators>();
  const std::scoped_lock lock(named.mutex);
  if (!named.by_string_handle.emplace(resource->string_handle(), resource).second) return;
  std::erase_if(named.by_string_handle, [](const auto& entry) { return entry.second.expired(); });
}

void FromStringHandle(const DatasetCall& call) {
  const std::string text = call.Text("string_handle");
  auto& named = call.site().context->state<NamedIterators>();
  const std::scoped_lock lock(named.mutex);
  const auto found = named.by_string_handle.find(text);
  const ResourceRef resource =
      found != named.by_string_handle.end() ? found->second.lock() : nullptr;
  Require(resource != nullptr, "string_handle is not that of an iterator of this session");
  if (const auto& dtypes = call.attr<std::vector<DType>>("output_types"); !dtypes.empty())
    RequireDTypes("the iterator", resource->dtypes(), dtypes);
  ReturnResource(call, resource);
}

void DefineMakers(OpRegistry& registry) {
  constexpr const char* kHandle = "handle: resource []";
  for (const char* name : {"AnonymousIterator", "AnonymousIteratorV3"})
    Definition(registry, name, {}).Stateful().Elements().Runs({kHandle}, MakeAnonymous);
  Definition(registry, "AnonymousIteratorV2", {})
      .Stateful()
      .Elements()
      .Runs({kHandle, "deleter: variant []"}, [](const DatasetCall& call) {
        MakeAnonymous(call);
        call.Return(Deleter());
      });
  for (const char* name : {"Iterator", "IteratorV2"}) {
    Definition(registry, name, {})
        .Stateful()
        .Attr({.name = "shared_name", .kind = AttrKind::kString})
        .Attr({.name = "container", .kind = AttrKind::kString})
        .Elements()
        .Runs({kHandle}, [](const DatasetCall& call) { ReturnResource(call, FindOrMake(call)); });
  }
  Definition(registry, "OneShotIterator", {})
      .MayBlock()
      .Function("dataset_factory")
      .Elements()
      .Attr("container", std::string())
      .Attr("shared_name", std::string())
      .Runs({kHandle}, MakeOneShot);

  Definition(registry, "IteratorToStringHandle", {"resource_handle: resource"})
      .Stateful()
      .Runs({"string_handle: string []"}, ToStringHandle);
  for (const char* name : {"IteratorFromStringHandle", "IteratorFromStringHandleV2"}) {
    Definition(registry, name, {"string_handle: string"})
        .Stateful()
        .Attr({"output_types", AttrKind::kType, true, std::vector<DType>()})
        .Attr({"output_shapes", AttrKind::kShape, true, std::vector<PartialShape>()})
        .Runs({"resource_handle: resource []"}, FromStringHandle);
  }
}

}  // namespace

void DefineIteratorOps(OpRegistry& registry) {
  DefineMakers(registry);
  Definition(registry, "MakeIterator", {"dataset: variant", "iterator: resource"})
      .MayBlock()
      .Runs({}, [](const DatasetCall& call) {
        ResourceIn(call, "iterator")->Start(call.site(), call.Input("dataset"));
      });
  Definition(registry, "DeleteIterator", {"handle: resource", "deleter: variant"})
      .MayBlock()
      .Runs({}, [](const DatasetCall& call) {
        ResourceIn(call, "handle")->Start(call.site(), nullptr);
      });
  for (const char* name : {"IteratorGetNext", "IteratorGetNextSync"})
    Definition(registry, name, {"iterator: resource"}).Elements().Gives(GetNext);
  Definition(registry, "IteratorGetNextAsOptional", {"iterator: resource"})
      .MayBlock()
      .Elements()
      .Runs({"optional: variant []"}, GetNextAsOptional);
  Definition(registry, "DatasetToSingleElement", {"dataset: variant"})
      .Elements()
      .Metadata()
      .Gives(OnlyElement);
}

}  // namespace keen::host_ops::datasets
