// A typed, row-major view of a buffer that holds finished values.
#ifndef KEEN_LIB_SUPPORT_HOST_TENSOR_H_
#define KEEN_LIB_SUPPORT_HOST_TENSOR_H_

#include <cstdint>
#include <cstring>
#include <string>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "lib/support/buffer.h"
#include "lib/support/scalar.h"
#include "lib/support/status.h"
#include "lib/support/tensor_type.h"

namespace keen {

struct HostTensor {
  // Uninitialised, but for strings, which are empty. Checks the type.
  static absl::StatusOr<HostTensor> Allocate(TensorType type);

  // Converts `values`, one per element, to the dtype, which is one of kMachineTypes.
  template <typename T>
  static absl::StatusOr<HostTensor> FromValues(TensorType type, absl::Span<const T> values) {
    KEEN_ASSIGN_OR_RETURN(HostTensor tensor, Allocate(std::move(type)));
    VisitMachineType(tensor.type.dtype, [&]<typename Stored>(Stored) {
      for (size_t i = 0; i < values.size(); ++i)
        tensor.data<Stored>()[i] = ConvertScalar<Stored>(values[i]);
    });
    return tensor;
  }

  // A copy in memory of its own, strings included.
  absl::StatusOr<HostTensor> Clone() const;

  template <typename T = char>
  T* data() const {
    return static_cast<T*>(buffer->data());
  }

  // Element `index` in row-major order, converted to `T`. The dtype is one of kMachineTypes.
  template <typename T>
  T At(int64_t index) const {
    return LoadScalar<T>(type.dtype, data() + index * ByteWidth(type.dtype));
  }

  TensorType type;
  Ref<Buffer> buffer;  // at least type.byte_size() long
};

}  // namespace keen

#endif  // KEEN_LIB_SUPPORT_HOST_TENSOR_H_
