// Resources that last until the context's step ends, such as stacks and TensorArrays.
#ifndef KEEN_LIB_HOST_OPS_LISTS_STEP_OBJECTS_H_
#define KEEN_LIB_HOST_OPS_LISTS_STEP_OBJECTS_H_

#include <memory>
#include <string>

#include "lib/runtime/eager/call.h"
#include "lib/support/mutex.h"

namespace keen {

class StepObject : public HostObject {
 public:
  // `description` is such as `stack "a"`.
  explicit StepObject(std::string description) : description(std::move(description)) {}

  // These need the lock. From now on, `state` is an error.
  void End(absl::StatusCode code, absl::string_view reason);
  absl::Status Close();

  const std::string description;
  Mutex mutex;
  absl::Status state;

 protected:
  // Lets go of all that it holds.
  virtual void Clear() = 0;
};

// Hands the object to the step. Its handle is a resource, or for the older ops two strings.
absl::StatusOr<HostTensor> AddToStep(Context& context, std::shared_ptr<StepObject> object,
                                     DType handle_dtype);

// Null if the handle is of something else. NOT_FOUND for strings that name nothing.
absl::StatusOr<std::shared_ptr<StepObject>> FindInStep(Context& context, const Tensor& handle);

}  // namespace keen

#endif  // KEEN_LIB_HOST_OPS_LISTS_STEP_OBJECTS_H_
