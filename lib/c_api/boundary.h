// What every entry point shares: the objects behind the C types, and turning failure into a status.
#ifndef KEEN_LIB_C_API_BOUNDARY_H_
#define KEEN_LIB_C_API_BOUNDARY_H_

#include <exception>
#include <map>
#include <new>
#include <string>
#include <type_traits>

#include "lib/runtime/eager/operation.h"
#include "lib/support/host_tensor.h"
#include "lib/support/status.h"
#include "tensorflow/c/c_api.h"
#include "tensorflow/c/eager/c_api.h"
#include "tensorflow/c/eager/c_api_experimental.h"

struct TSL_Status {
  TF_Code code = TF_OK;
  std::string message;
  std::map<std::string, std::string> payloads;
};

// While it exists, its buffer counts as one that the client can write to.
struct TF_Tensor : keen::InSmallBlock {
  struct AlreadyCounted {};

  explicit TF_Tensor(keen::HostTensor tensor) : value(std::move(tensor)) {
    value.buffer->AddClientWriter();
  }
  TF_Tensor(keen::HostTensor tensor, AlreadyCounted) : value(std::move(tensor)) {}
  TF_Tensor(const TF_Tensor&) = delete;
  TF_Tensor& operator=(const TF_Tensor&) = delete;
  ~TF_Tensor() { value.buffer->RemoveClientWriter(); }

  keen::HostTensor value;
};

namespace keen::c_api {

inline Context* Unwrap(TFE_Context* context) { return reinterpret_cast<Context*>(context); }
inline Handle* Unwrap(TFE_TensorHandle* handle) { return reinterpret_cast<Handle*>(handle); }
inline Operation* Unwrap(TFE_Op* op) { return reinterpret_cast<Operation*>(op); }
inline const Operation* Unwrap(const TFE_Op* op) { return reinterpret_cast<const Operation*>(op); }
inline TFE_Context* Wrap(Context* context) { return reinterpret_cast<TFE_Context*>(context); }
inline TFE_TensorHandle* Wrap(Handle* handle) {
  return reinterpret_cast<TFE_TensorHandle*>(handle);
}
inline TFE_Op* Wrap(Operation* op) { return reinterpret_cast<TFE_Op*>(op); }

inline const TFE_Op* Wrap(const Operation* op) { return reinterpret_cast<const TFE_Op*>(op); }
// An op's attributes are the op itself.
inline const Operation* Unwrap(const TFE_OpAttrs* attrs) {
  return reinterpret_cast<const Operation*>(attrs);
}

// The handles as a client borrows them.
inline std::vector<TFE_TensorHandle*> Lend(HandleSpan handles) {
  std::vector<TFE_TensorHandle*> lent;
  for (const Ref<Handle>& handle : handles) lent.push_back(Wrap(handle.get()));
  return lent;
}

// References to a client's list of handles, of which none may be null. `name` is the list's.
absl::StatusOr<Handles> ShareHandles(absl::string_view name, TFE_TensorHandle* const* handles,
                                     int count);

// Handle::Await, for a client who is about to read.
absl::StatusOr<const Tensor*> AwaitForReading(const Handle& handle);

// Clients may pass any int as an enum, which C++ does not let one read as that enum.
template <typename Enum>
int RawValue(const Enum& value) {
  static_assert(sizeof(Enum) == sizeof(int));
  int raw = 0;
  std::memcpy(&raw, &value, sizeof raw);
  return raw;
}
inline DType ToDType(const TF_DataType& dtype) { return DType{RawValue(dtype)}; }

// `status` may be null.
void SetStatus(TF_Status* status, TF_Code code, absl::string_view message) noexcept;

inline absl::Status ToStatus(const TF_Status& status) {
  return {static_cast<absl::StatusCode>(status.code), status.message};
}

inline void Report(TF_Status* status, const absl::Status& outcome) {
  if (outcome.ok() && (status == nullptr || status->code == TF_OK)) return;
  const bool is_out_of_memory = absl::IsResourceExhausted(outcome) && outcome.message().empty();
  SetStatus(status, static_cast<TF_Code>(outcome.code()),
            is_out_of_memory ? "out of memory" : outcome.message());
}

// Runs `body`, which returns an absl::Status, and reports its outcome. No exception gets out.
template <typename Body>
void Guard(TF_Status* status, Body body) {
  Report(status, CatchExceptions(body));
}

// The same for a `body` that returns an absl::StatusOr<Result>. Gives `fallback` on failure.
template <typename Result, typename Body>
Result Guard(TF_Status* status, Result fallback, Body body) {
  Guard(status, [&]() -> absl::Status {
    KEEN_ASSIGN_OR_RETURN(fallback, body());
    return absl::OkStatus();
  });
  return fallback;
}

// A checked type from the arguments that describe a tensor.
absl::StatusOr<TensorType> ReadTensorType(const TF_DataType& dtype, const int64_t* dims,
                                          int num_dims);

// INVALID_ARGUMENT unless `length` bytes at `data` can hold a tensor of `type`.
absl::Status CheckMemoryFits(const TensorType& type, const void* data, size_t length);

// Replaces the contents of `buffer` by a copy of `bytes`.
void FillBuffer(TF_Buffer& buffer, absl::string_view bytes);

}  // namespace keen::c_api

// Returns INVALID_ARGUMENT from a Guard's body if the named parameter is null.
#define KEEN_REQUIRE_NON_NULL(parameter)   \
  if ((parameter) == nullptr) [[unlikely]] \
  return absl::InvalidArgumentError(#parameter " is null")

#endif  // KEEN_LIB_C_API_BOUNDARY_H_
