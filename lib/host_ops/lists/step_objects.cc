#include "lib/host_ops/lists/step_objects.h"

#include "absl/container/flat_hash_map.h"
#include "lib/runtime/context/context.h"
#include "lib/support/string_elements.h"

namespace keen {
namespace {

// Owns the objects, so that freeing one that holds another's handle never recurses.
class StepObjects : public ContextState {
 public:
  ~StepObjects() override { EndAll(); }

  void Add(std::shared_ptr<StepObject> object) {
    const std::scoped_lock lock(mutex_);
    if (objects_.size() > 2 * size_after_pruning_) {
      std::erase_if(objects_, [](const auto& held) { return held.use_count() == 1; });
      size_after_pruning_ = objects_.size();
    }
    objects_.push_back(std::move(object));
  }

  // Keeps the object even if nothing refers to it.
  std::string Name(std::shared_ptr<StepObject> object) {
    const std::scoped_lock lock(mutex_);
    std::string name = absl::StrCat(++name_count_);
    by_name_[name] = std::move(object);
    return name;
  }

  std::shared_ptr<StepObject> Find(absl::string_view name) {
    const std::scoped_lock lock(mutex_);
    const auto found = by_name_.find(name);
    return found != by_name_.end() ? found->second : nullptr;
  }

  void OnEndStep() override { EndAll(); }

 private:
  void EndAll() {
    std::vector<std::shared_ptr<StepObject>> objects;
    {
      const std::scoped_lock lock(mutex_);
      objects.swap(objects_);
      by_name_.clear();
      size_after_pruning_ = 0;
    }
    for (const std::shared_ptr<StepObject>& object : objects) {
      const std::scoped_lock lock(object->mutex);
      object->End(absl::StatusCode::kNotFound, "ended with its step");
    }
  }

  Mutex mutex_;
  std::vector<std::shared_ptr<StepObject>> objects_;
  size_t size_after_pruning_ = 0;
  absl::flat_hash_map<std::string, std::shared_ptr<StepObject>> by_name_;
  int64_t name_count_ = 0;
};

}  // namespace

void StepObject::End(absl::StatusCode code, absl::string_view reason) {
  state = Error(code, description, " ", reason);
  Clear();
}

absl::Status StepObject::Close() {
  if (absl::IsNotFound(state)) return state;
  End(absl::StatusCode::kInvalidArgument, "was closed");
  return absl::OkStatus();
}

absl::StatusOr<HostTensor> AddToStep(Context& context, std::shared_ptr<StepObject> object,
                                     DType handle_dtype) {
  auto& objects = context.state<StepObjects>();
  objects.Add(object);
  if (handle_dtype == DType::kResource)
    return HostTensor{{DType::kResource, {}}, Buffer::Hold(std::move(object))};
  KEEN_ASSIGN_OR_RETURN(HostTensor handle, HostTensor::Allocate({DType::kString, {2}}));
  SetString(handle, 0, "_step");
  SetString(handle, 1, objects.Name(std::move(object)));
  return handle;
}

absl::StatusOr<std::shared_ptr<StepObject>> FindInStep(Context& context, const Tensor& handle) {
  if (handle.type.dtype == DType::kResource)
    return std::dynamic_pointer_cast<StepObject>(handle.cell->buffer->object());
  if (handle.type.element_count() != 2) return nullptr;
  KEEN_ASSIGN_OR_RETURN(const HostTensor strings, handle.Evaluate());
  if (auto object = context.state<StepObjects>().Find(StringAt(strings, 1))) return object;
  return Error(absl::StatusCode::kNotFound, "the handle names nothing in this step");
}

}  // namespace keen
