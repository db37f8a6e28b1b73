#include "eager.h"

#include <cstring>

#include "fail.h"

namespace fashion_mnist {
namespace {

// TensorFlow's name for a variable that is shared with no other and dies with its handle.
constexpr std::string_view kAnonymousName = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";

// Passed as the status of one call, and checked when that statement ends.
class Checked {
 public:
  Checked() = default;
  Checked(const Checked&) = delete;
  Checked& operator=(const Checked&) = delete;
  ~Checked() {
    if (TF_GetCode(status_) != TF_OK) Fail(TF_Message(status_));
    TF_DeleteStatus(status_);
  }

  operator TF_Status*() const { return status_; }

 private:
  TF_Status* status_ = TF_NewStatus();
};

TFE_Context* Context() {
  static TFE_Context* const context = [] {
    TFE_ContextOptions* options = TFE_NewContextOptions();
    TFE_Context* created = TFE_NewContext(options, Checked());
    TFE_DeleteContextOptions(options);
    return created;
  }();
  return context;
}

}  // namespace

Tensor FromHost(TF_DataType dtype, const Shape& shape, const void* data) {
  size_t bytes = TF_DataTypeSize(dtype);
  for (int64_t dim : shape) bytes *= dim;
  TF_Tensor* tensor = TF_AllocateTensor(dtype, shape.data(), shape.size(), bytes);
  std::memcpy(TF_TensorData(tensor), data, bytes);
  Tensor handle(TFE_NewTensorHandle(tensor, Checked()), TFE_DeleteTensorHandle);
  // While the program could still write to the tensor, ops that read it could not be deferred.
  TF_DeleteTensor(tensor);
  return handle;
}

Tensor Scalar(float value) { return FromHost(TF_FLOAT, {}, &value); }

Tensor IntScalar(int32_t value) { return FromHost(TF_INT32, {}, &value); }

float ToHost(const Tensor& scalar) {
  TF_Tensor* tensor = TFE_TensorHandleResolve(scalar.get(), Checked());
  float value = *static_cast<const float*>(TF_TensorData(tensor));
  TF_DeleteTensor(tensor);
  return value;
}

Op::Op(const char* name, std::initializer_list<Tensor> inputs)
    : op_(TFE_NewOp(Context(), name, Checked()), TFE_DeleteOp) {
  for (const Tensor& input : inputs) TFE_OpAddInput(op_.get(), input.get(), Checked());
}

Op& Op::Bool(const char* name, bool value) {
  TFE_OpSetAttrBool(op_.get(), name, value);
  return *this;
}

Op& Op::Type(const char* name, TF_DataType value) {
  TFE_OpSetAttrType(op_.get(), name, value);
  return *this;
}

Op& Op::String(const char* name, std::string_view value) {
  TFE_OpSetAttrString(op_.get(), name, value.data(), value.size());
  return *this;
}

Op& Op::Dims(const char* name, const Shape& value) {
  TFE_OpSetAttrShape(op_.get(), name, value.data(), value.size(), Checked());
  return *this;
}

void Op::Execute(Tensor* results, int count) {
  std::vector<TFE_TensorHandle*> handles(count);
  TFE_Execute(op_.get(), handles.data(), &count, Checked());
  for (int i = 0; i < count; ++i) results[i] = Tensor(handles[i], TFE_DeleteTensorHandle);
}

Variable::Variable(const Shape& shape, const std::vector<float>& values)
    : resource_(Op("VarHandleOp", {})
                    .Type("dtype", TF_FLOAT)
                    .Dims("shape", shape)
                    .String("shared_name", kAnonymousName)
                    .Result()) {
  Assign(FromHost(TF_FLOAT, shape, values.data()));
}

Tensor Variable::Read() const {
  return Op("ReadVariableOp", {resource_}).Type("dtype", TF_FLOAT).Result();
}

void Variable::Assign(const Tensor& value) { Op("AssignVariableOp", {resource_, value}).Run(); }

void Variable::Subtract(const Tensor& value) {
  Op("AssignSubVariableOp", {resource_, value}).Run();
}

}  // namespace fashion_mnist
