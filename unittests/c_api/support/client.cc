#include "unittests/c_api/support/client.h"

namespace keen::test {

Dims Handle::dims() const {
  Dims dims;
  for (int axis = 0; axis < TFE_TensorHandleNumDims(*this, ExpectOk()); ++axis)
    dims.push_back(TFE_TensorHandleDim(*this, axis, ExpectOk()));
  return dims;
}

std::string Handle::device() const {
  const char* name = TFE_TensorHandleDeviceName(*this, ExpectOk());
  return name != nullptr ? name : "";
}

Op::Op(TFE_Context* context, const char* name, const Handles& inputs)
    : Owned(TFE_NewOp(context, name, ExpectOk())) {
  for (const Handle& input : inputs) Input(input);
}

Op& Op::Input(const Handle& input) {
  TFE_OpAddInput(*this, input, ExpectOk());
  return *this;
}

Op& Op::InputList(const Handles& inputs) {
  std::vector<TFE_TensorHandle*> list(inputs.begin(), inputs.end());
  TFE_OpAddInputList(*this, list.data(), list.size(), ExpectOk());
  return *this;
}

Op& Op::On(const std::string& device) {
  TFE_OpSetDevice(*this, device.c_str(), ExpectOk());
  return *this;
}

Op& Op::Type(const char* name, TF_DataType value) {
  TFE_OpSetAttrType(*this, name, value);
  return *this;
}

Op& Op::Int(const char* name, int64_t value) {
  TFE_OpSetAttrInt(*this, name, value);
  return *this;
}

Op& Op::Float(const char* name, float value) {
  TFE_OpSetAttrFloat(*this, name, value);
  return *this;
}

Op& Op::Bool(const char* name, bool value) {
  TFE_OpSetAttrBool(*this, name, value ? 1 : 0);
  return *this;
}

Op& Op::String(const char* name, const std::string& value) {
  TFE_OpSetAttrString(*this, name, value.data(), value.size());
  return *this;
}

Op& Op::Types(const char* name, const std::vector<TF_DataType>& values) {
  TFE_OpSetAttrTypeList(*this, name, values.data(), values.size());
  return *this;
}

Op& Op::Function(const char* name, const std::string& function) {
  TFE_OpSetAttrFunctionName(*this, name, function.data(), function.size());
  return *this;
}

Op& Op::CancelledBy(TFE_CancellationManager* manager) {
  TFE_OpSetCancellationManager(*this, manager, ExpectOk());
  return *this;
}

Handles Op::Execute(int capacity, TF_Status* status) {
  std::vector<TFE_TensorHandle*> outputs(capacity);
  TFE_Execute(*this, outputs.data(), &capacity, status);
  return {outputs.begin(), outputs.begin() + capacity};
}

Status Op::Try(int capacity) {
  Status status;
  Execute(capacity, status);
  return status;
}

Handles Op::RunAll(int capacity) { return Execute(capacity, ExpectOk()); }

namespace {

TFE_Context* NewContext(const std::string& config, TF_Status* status, Mode mode) {
  const Owned<TFE_ContextOptions, TFE_DeleteContextOptions> options(TFE_NewContextOptions());
  TFE_ContextOptionsSetAsync(options, mode);
  TFE_ContextOptionsSetConfig(options, config.data(), config.size(), status);
  return TF_GetCode(status) == TF_OK ? TFE_NewContext(options, status) : nullptr;
}

}  // namespace

Context::Context(int cpus, Mode mode) : Context(ConfigWithCpus(cpus), ExpectOk(), mode) {}

Context::Context(const std::string& config, TF_Status* status, Mode mode)
    : Owned(NewContext(config, status, mode)) {}

Variable::Variable(TFE_Context* context, const std::string& name, const std::string& device)
    : context_(context) {
  Op op(context, "VarHandleOp");
  TFE_OpSetAttrShape(op, "shape", nullptr, -1, ExpectOk());
  handle_ = op.Type("dtype", TF_FLOAT).String("shared_name", name).On(device).Run();
}

std::string Cpu(int index) {
  return "/job:localhost/replica:0/task:0/device:CPU:" + std::to_string(index);
}

std::string ConfigWithCpus(int count) {
  std::string entry = "\n\3CPU\x10";
  for (; count >= 0x80; count >>= 7) entry += static_cast<char>(count | 0x80);
  entry += static_cast<char>(count);
  return std::string{'\n', static_cast<char>(entry.size())} + entry;
}

}  // namespace keen::test
