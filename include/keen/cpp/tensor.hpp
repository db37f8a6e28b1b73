// Tensors. They never change, so copies share one handle.
#ifndef KEEN_CPP_TENSOR_HPP_
#define KEEN_CPP_TENSOR_HPP_

#include <algorithm>
#include <complex>
#include <cstdint>
#include <cstring>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "keen/cpp/context.hpp"
#include "tensorflow/c/eager/c_api_experimental.h"

namespace keen {
inline namespace v1 {

using Shape = std::vector<int64_t>;

template <typename T>
constexpr TF_DataType DTypeOf() {
  if constexpr (std::is_same_v<T, bool>) {
    return TF_BOOL;
  } else if constexpr (std::is_integral_v<T>) {
    constexpr bool kSigned = std::is_signed_v<T>;
    return sizeof(T) == 1   ? (kSigned ? TF_INT8 : TF_UINT8)
           : sizeof(T) == 2 ? (kSigned ? TF_INT16 : TF_UINT16)
           : sizeof(T) == 4 ? (kSigned ? TF_INT32 : TF_UINT32)
                            : (kSigned ? TF_INT64 : TF_UINT64);
  } else if constexpr (std::is_same_v<T, float> || std::is_same_v<T, double>) {
    return sizeof(T) == 4 ? TF_FLOAT : TF_DOUBLE;
  } else {
    static_assert(std::is_same_v<T, std::complex<float>> || std::is_same_v<T, std::complex<double>>,
                  "no dtype has this C++ type");
    return sizeof(T) == 8 ? TF_COMPLEX64 : TF_COMPLEX128;
  }
}

class Tensor {
 public:
  // Null: what a tape gives for a source that has no gradient.
  Tensor() = default;
  // A scalar of the value's own type.
  template <typename T, typename = std::enable_if_t<std::is_arithmetic_v<T>>>
  explicit Tensor(T value) : Tensor(Shape(), &value, &value + 1) {}
  // Copies the elements, which are in row-major order.
  template <typename T>
  Tensor(const Shape& shape, const std::vector<T>& values)
      : Tensor(shape, values.begin(), values.end()) {}
  template <typename Iterator>
  Tensor(const Shape& shape, Iterator first, Iterator last) {
    using T = typename std::iterator_traits<Iterator>::value_type;
    const Host host(Checked(TFE_AllocateHostTensor, CurrentContext(), DTypeOf<T>(), shape.data(),
                            static_cast<int>(shape.size())),
                    TF_DeleteTensor);
    const int64_t count = TF_TensorElementCount(host.get());
    if (std::distance(first, last) != count) {
      throw Error(TF_INVALID_ARGUMENT, "Tensor: got " + std::to_string(std::distance(first, last)) +
                                           " values for a shape of " + std::to_string(count));
    }
    std::copy(first, last, static_cast<T*>(TF_TensorData(host.get())));
    handle_ = Checked(TFE_NewTensorHandle, host.get());
  }

  // The first takes the caller's reference over, and the second adds one. Both take null.
  static Tensor Adopt(TFE_TensorHandle* handle) {
    Tensor tensor;
    tensor.handle_ = handle;
    return tensor;
  }
  static Tensor Share(TFE_TensorHandle* handle) {
    return Adopt(handle != nullptr ? TFE_TensorHandleCopySharingTensor(handle, nullptr) : nullptr);
  }

  Tensor(const Tensor& other) : Tensor(Share(other.handle_)) {}
  Tensor(Tensor&& other) noexcept : handle_(other.release()) {}
  Tensor& operator=(Tensor other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Tensor() { TFE_DeleteTensorHandle(handle_); }

  TFE_TensorHandle* handle() const { return handle_; }
  TFE_TensorHandle* release() { return std::exchange(handle_, nullptr); }
  bool is_null() const { return handle_ == nullptr; }

  // These compute nothing.
  TF_DataType dtype() const { return TFE_TensorHandleDataType(handle_); }
  int rank() const { return Checked(TFE_TensorHandleNumDims, handle_); }
  // A negative axis counts from the end.
  int64_t size(int axis) const {
    return Checked(TFE_TensorHandleDim, handle_, axis < 0 ? axis + rank() : axis);
  }
  Shape shape() const {
    Shape sizes(std::max(rank(), 0));
    for (size_t axis = 0; axis < sizes.size(); ++axis) sizes[axis] = size(static_cast<int>(axis));
    return sizes;
  }
  std::string device() const { return Checked(TFE_TensorHandleDeviceName, handle_); }
  Tensor CopyTo(const std::string& device) const {
    return Adopt(Checked(TFE_TensorHandleCopyToDevice, handle_, CurrentContext(), device.c_str()));
  }

  // These run the pending ops. `T` must be the tensor's own type.
  template <typename T = float>
  std::vector<T> values() const {
    if (!is_null() && dtype() != DTypeOf<T>()) {
      throw Error(TF_INVALID_ARGUMENT, "Tensor: has dtype " + std::to_string(dtype()) +
                                           ", and was read as " + std::to_string(DTypeOf<T>()));
    }
    const Host host(Checked(TFE_TensorHandleResolve, handle_), TF_DeleteTensor);
    const T* data = static_cast<const T*>(TF_TensorData(host.get()));
    return std::vector<T>(data, data + TF_TensorElementCount(host.get()));
  }
  template <typename T = float>
  T item() const {
    const int64_t count = Checked(TFE_TensorHandleNumElements, handle_);
    if (count == 1) return values<T>()[0];
    throw Error(TF_INVALID_ARGUMENT,
                "Tensor: has " + std::to_string(count) + " elements; expected 1");
  }

 private:
  using Host = std::unique_ptr<TF_Tensor, void (*)(TF_Tensor*)>;

  TFE_TensorHandle* handle_ = nullptr;
};

using Tensors = std::vector<Tensor>;
using NamedTensors = std::map<std::string, Tensor>;

// The handles, as the C API borrows them.
inline std::vector<TFE_TensorHandle*> HandlesOf(const Tensors& tensors) {
  std::vector<TFE_TensorHandle*> handles;
  handles.reserve(tensors.size());
  for (const Tensor& tensor : tensors) handles.push_back(tensor.handle());
  return handles;
}

inline Tensors AdoptAll(const std::vector<TFE_TensorHandle*>& handles) {
  Tensors tensors;
  tensors.reserve(handles.size());
  for (TFE_TensorHandle* handle : handles) tensors.push_back(Tensor::Adopt(handle));
  return tensors;
}

}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_TENSOR_HPP_
