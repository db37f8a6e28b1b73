// Tensors. They never change, so copies share one handle.
#ifndef KEEN_CPP_TENSOR_HPP_
#define KEEN_CPP_TENSOR_HPP_

#include <algorithm>
#include <complex>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <map>
#include <memory>
#include <ostream>
#include <string>
#include <utility>
#include <vector>

#include "keen/cpp/context.hpp"
#include "keen/printing.h"
#include "tensorflow/c/eager/c_api_experimental.h"

namespace keen {
inline namespace v1 {

// The size of each axis. While a function is traced, a size that is not known is -1.
using Shape = std::vector<int64_t>;

// Such as "[2,3]".
inline std::string ToString(const Shape& shape) {
  std::string text = "[";
  for (const int64_t size : shape) text += (text.size() > 1 ? "," : "") + std::to_string(size);
  return text + "]";
}

// Such as "f32", "i64" or "bool".
inline std::string DTypeName(TF_DataType dtype) { return KEEN_DataTypeName(dtype); }
// Whether it is f16, bf16, f32 or f64.
inline bool IsFloat(TF_DataType dtype) {
  return dtype == TF_FLOAT || dtype == TF_DOUBLE || dtype == TF_HALF || dtype == TF_BFLOAT16;
}

// The dtype whose elements are of the C++ type `T`.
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

class Operand;
class Subscript;

// An array of any rank. Its elements never change, so a copy costs nothing.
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
  template <typename T>
  Tensor(const Shape& shape, std::initializer_list<T> values)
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
                                           " values for the shape " + ToString(shape) +
                                           "; expected " + std::to_string(count));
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
  Tensor& operator=(Tensor other) & noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  // `x[0] = y` would change only a temporary. Write `x = x.With(0, y)`.
  Tensor& operator=(Tensor other) && = delete;
  ~Tensor() { TFE_DeleteTensorHandle(handle_); }

  TFE_TensorHandle* handle() const { return handle_; }
  TFE_TensorHandle* release() { return std::exchange(handle_, nullptr); }
  bool is_null() const { return handle_ == nullptr; }
  // The handle. If it is null, this throws an error that starts with `caller`.
  TFE_TensorHandle* CheckedHandle(const char* caller) const {
    if (is_null()) ThrowNull(caller);
    return handle_;
  }

  // These compute nothing. While a function is traced, what is not known is -1.
  TF_DataType dtype() const { return TFE_TensorHandleDataType(CheckedHandle("Tensor")); }
  int rank() const { return Checked(TFE_TensorHandleNumDims, CheckedHandle("Tensor")); }
  // A negative axis counts from the end.
  int64_t size(int axis) const {
    const int index = axis < 0 && axis + rank() >= 0 ? axis + rank() : axis;
    return Checked(TFE_TensorHandleDim, CheckedHandle("Tensor"), index);
  }
  Shape shape() const {
    Shape sizes(std::max(rank(), 0));
    for (size_t axis = 0; axis < sizes.size(); ++axis) sizes[axis] = size(static_cast<int>(axis));
    return sizes;
  }
  // The number of elements.
  int64_t numel() const {
    const int axes = rank();
    for (int axis = 0; axis < axes; ++axis) {
      if (size(axis) < 0) return -1;
    }
    return axes < 0 ? -1 : Checked(TFE_TensorHandleNumElements, handle_);
  }
  std::string device() const {
    return Checked(TFE_TensorHandleDeviceName, CheckedHandle("Tensor"));
  }
  Tensor CopyTo(const std::string& device) const {
    return Adopt(Checked(TFE_TensorHandleCopyToDevice, CheckedHandle("CopyTo"), CurrentContext(),
                         device.c_str()));
  }

  // NumPy's indexing: `x[0]`, `x[x > 0]`, `x[{Range(1, 3), kNewAxis, kEllipsis, -1}]`.
  inline Tensor operator[](const Subscript& subscript) const;
  // A copy in which the elements that `subscript` selects are `value`, which is broadcast.
  [[nodiscard]] inline Tensor With(const Subscript& subscript, const Operand& value) const;

  // These run the pending ops. `T` must be the tensor's own type.
  template <typename T = float>
  std::vector<T> values() const {
    CheckReadAs(DTypeOf<T>());
    const Host host(Checked(TFE_TensorHandleResolve, handle_), TF_DeleteTensor);
    const T* data = static_cast<const T*>(TF_TensorData(host.get()));
    return std::vector<T>(data, data + TF_TensorElementCount(host.get()));
  }
  template <typename T = float>
  T item() const {
    const int64_t count = numel();
    if (count == 1 || count < 0) return values<T>()[0];  // which says that a traced one has none
    throw Error(TF_INVALID_ARGUMENT,
                "Tensor: has " + std::to_string(count) + " elements; expected 1");
  }

 private:
  using Host = std::unique_ptr<TF_Tensor, void (*)(TF_Tensor*)>;

  [[noreturn]] static void ThrowNull(const std::string& caller) {
    throw Error(TF_INVALID_ARGUMENT,
                caller +
                    ": got a null tensor; a tape gives null for a source that the target "
                    "does not depend on");
  }
  void CheckReadAs(TF_DataType wanted) const {
    if (dtype() == wanted) return;
    throw Error(TF_INVALID_ARGUMENT, "Tensor: has dtype " + DTypeName(dtype()) +
                                         ", and was read as " + DTypeName(wanted) +
                                         "; read it as its own type, or Cast it first");
  }

  TFE_TensorHandle* handle_ = nullptr;
};

// The elements as nested lists. Of more than 1,000, `summarise` keeps only the ends of each axis.
inline std::string ToString(const Tensor& tensor, bool summarise = true) {
  const std::unique_ptr<TF_Buffer, void (*)(TF_Buffer*)> text(TF_NewBuffer(), TF_DeleteBuffer);
  Checked(KEEN_TensorHandleToString, tensor.handle(), summarise, text.get());
  return {static_cast<const char*>(text->data), text->length};
}

// Writes ToString(tensor).
inline std::ostream& operator<<(std::ostream& stream, const Tensor& tensor) {
  return stream << ToString(tensor);
}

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
