// Owning wrappers of the C API for tests. A call that returns no Status must succeed.
#ifndef KEEN_UNITTESTS_C_API_SUPPORT_CLIENT_H_
#define KEEN_UNITTESTS_C_API_SUPPORT_CLIENT_H_

#include <cstdint>
#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "tensorflow/c/c_api.h"
#include "tensorflow/c/eager/c_api.h"
#include "tensorflow/c/eager/c_api_experimental.h"

namespace keen::test {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

using Dims = std::vector<int64_t>;

// Copies share the object.
template <typename T, void (*Delete)(T*)>
class Owned {
 public:
  Owned() = default;
  explicit Owned(T* object) : object_(object, Delete) {}

  operator T*() const { return object_.get(); }
  void reset() { object_.reset(); }

 private:
  std::shared_ptr<T> object_;
};

struct Status : Owned<TF_Status, TF_DeleteStatus> {
  Status() : Owned(TF_NewStatus()) {}

  TF_Code code() const { return TF_GetCode(*this); }
  std::string message() const { return TF_Message(*this); }
  friend void PrintTo(const Status& status, std::ostream* out) {
    *out << "code " << status.code() << ": " << status.message();
  }
};

MATCHER_P(HasCode, code, "") { return arg.code() == code; }
MATCHER_P(Says, text, "") { return arg.message().find(text) != std::string::npos; }
inline auto IsOk() { return HasCode(TF_OK); }
inline auto IsInvalid() { return HasCode(TF_INVALID_ARGUMENT); }

// A status argument that fails the test unless the call leaves it OK.
struct ExpectOk : Status {
  ~ExpectOk() { EXPECT_THAT(static_cast<Status&>(*this), IsOk()); }
};

struct Buffer : Owned<TF_Buffer, TF_DeleteBuffer> {
  Buffer() : Owned(TF_NewBuffer()) {}
  explicit Buffer(TF_Buffer* buffer) : Owned(buffer) {}
  explicit Buffer(const std::string& bytes)
      : Owned(TF_NewBufferFromString(bytes.data(), bytes.size())) {}

  std::string bytes() const {
    const TF_Buffer buffer = TF_GetBuffer(*this);
    return {static_cast<const char*>(buffer.data), buffer.length};
  }
};

template <typename T>
inline constexpr TF_DataType kDType = TF_VARIANT;
template <>
inline constexpr TF_DataType kDType<float> = TF_FLOAT;
template <>
inline constexpr TF_DataType kDType<double> = TF_DOUBLE;
template <>
inline constexpr TF_DataType kDType<int32_t> = TF_INT32;
template <>
inline constexpr TF_DataType kDType<int64_t> = TF_INT64;
template <>
inline constexpr TF_DataType kDType<uint8_t> = TF_BOOL;

struct Tensor : Owned<TF_Tensor, TF_DeleteTensor> {
  using Owned::Owned;

  template <typename T>
  static Tensor Of(const std::vector<T>& values, const Dims& dims) {
    Tensor tensor(
        TF_AllocateTensor(kDType<T>, dims.data(), dims.size(), values.size() * sizeof(T)));
    std::ranges::copy(values, tensor.data<T>());
    return tensor;
  }

  template <typename T = float>
  T* data() const {
    return static_cast<T*>(TF_TensorData(*this));
  }
  template <typename T = float>
  std::vector<T> values() const {
    EXPECT_EQ(TF_TensorType(*this), kDType<T>);
    return {data<T>(), data<T>() + TF_TensorElementCount(*this)};
  }
};

struct Handle : Owned<TFE_TensorHandle, TFE_DeleteTensorHandle> {
  using Owned::Owned;
  explicit Handle(const Tensor& tensor) : Owned(TFE_NewTensorHandle(tensor, ExpectOk())) {}

  TF_DataType dtype() const { return TFE_TensorHandleDataType(*this); }
  Dims dims() const;
  std::string device() const;
  Tensor Resolve() const { return Tensor(TFE_TensorHandleResolve(*this, ExpectOk())); }
  template <typename T = float>
  std::vector<T> values() const {
    return Resolve().values<T>();
  }
};
using Handles = std::vector<Handle>;

template <typename T = float>
Handle Array(const std::vector<T>& values, const Dims& dims) {
  return Handle(Tensor::Of(values, dims));
}
template <typename T = float>
Handle Vector(const std::vector<T>& values) {
  return Array(values, {std::ssize(values)});
}
template <typename T>
Handle Scalar(T value) {
  return Array<T>({value}, {});
}
template <typename T>
Handle Repeat(T value, int64_t count) {
  return Vector(std::vector<T>(count, value));
}

class Op : public Owned<TFE_Op, TFE_DeleteOp> {
 public:
  Op(TFE_Context* context, const char* name, const Handles& inputs = {});

  Op& Input(const Handle& input);
  Op& InputList(const Handles& inputs);
  Op& On(const std::string& device);
  Op& Type(const char* name, TF_DataType value);
  Op& Int(const char* name, int64_t value);
  Op& Float(const char* name, float value);
  Op& Bool(const char* name, bool value);
  Op& String(const char* name, const std::string& value);
  Op& Types(const char* name, const std::vector<TF_DataType>& values);
  Op& Function(const char* name, const std::string& function);
  Op& CancelledBy(TFE_CancellationManager* manager);

  // `capacity` is for the outputs.
  Status Try(int capacity = 1);
  Handles RunAll(int capacity);
  Handle Run() { return RunAll(1).at(0); }

 private:
  Handles Execute(int capacity, TF_Status* status);
};

// Of an executor.
enum Mode : bool { kSync = false, kAsync = true };

struct Context : Owned<TFE_Context, TFE_DeleteContext> {
  explicit Context(int cpus = 1, Mode mode = kSync);
  // `config` is a serialised ConfigProto. Null on failure.
  Context(const std::string& config, TF_Status* status, Mode mode = kSync);

  Handle Run(const char* op, const Handles& inputs) const { return Op(*this, op, inputs).Run(); }
  Status Try(const char* op, const Handles& inputs) const { return Op(*this, op, inputs).Try(); }
};

// A float variable.
class Variable {
 public:
  static constexpr char kAnonymous[] = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";

  explicit Variable(TFE_Context* context, const std::string& name = kAnonymous,
                    const std::string& device = "");

  const Handle& handle() const { return handle_; }
  Op Reading() const { return Op(context_, "ReadVariableOp", {handle_}).Type("dtype", TF_FLOAT); }
  Handle Read() const { return Reading().Run(); }
  void Assign(const Handle& value) const { Update("AssignVariableOp", value); }
  void Add(const Handle& value) const { Update("AssignAddVariableOp", value); }
  void Update(const char* op, const Handle& value) const {
    Op(context_, op, {handle_, value}).RunAll(0);
  }
  // Where its value is stored. Only a value that nothing else holds is resolved without a copy.
  const void* Address() const {
    const Handle value = Read();
    Assign(Scalar(0.0F));
    const void* address = value.Resolve().data();
    Assign(value);
    return address;
  }

 private:
  TFE_Context* context_;
  Handle handle_;
};

// The full name of a local CPU.
std::string Cpu(int index);

// A serialised ConfigProto with that device_count["CPU"].
std::string ConfigWithCpus(int count);

}  // namespace keen::test

#endif  // KEEN_UNITTESTS_C_API_SUPPORT_CLIENT_H_
