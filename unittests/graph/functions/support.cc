#include "unittests/graph/functions/support.h"

namespace keen::test {

Attr::Attr(const DTypes& dtypes) {
  value.mutable_list()->mutable_type()->Add(dtypes.begin(), dtypes.end());
}

Attr Attr::Function(const std::string& name, const Attrs& attrs) {
  Attr attr;
  attr.value.mutable_func()->set_name(name);
  for (const auto& [key, given] : attrs)
    (*attr.value.mutable_func()->mutable_attr())[key] = given.value;
  return attr;
}

Attr Attr::Placeholder(const std::string& name) {
  Attr attr;
  attr.value.set_placeholder(name);
  return attr;
}

Def& Def::In(const std::string& name, TF_DataType dtype) {
  auto& argument = *message_.mutable_signature()->add_input_arg();
  argument.set_name(name);
  argument.set_type(dtype);
  return *this;
}

Def& Def::Out(const std::string& source, TF_DataType dtype) {
  auto& result = *message_.mutable_signature()->add_output_arg();
  result.set_name("out" + std::to_string(message_.ret_size()));
  result.set_type(dtype);
  (*message_.mutable_ret())[result.name()] = source;
  return *this;
}

Def& Def::Node(const std::string& name, const std::string& op, const Names& inputs,
               const Attrs& attrs) {
  proto::NodeDef& node = *message_.add_node_def();
  node.set_name(name);
  node.set_op(op);
  for (const std::string& input : inputs) node.add_input(input);
  for (const auto& [key, given] : attrs) (*node.mutable_attr())[key] = given.value;
  return *this;
}

Def& Def::Const(const std::string& name, TF_DataType dtype, const std::vector<double>& values,
                const Dims& shape) {
  Attr value;
  proto::TensorProto& tensor = *value.value.mutable_tensor();
  tensor.set_dtype(dtype);
  for (int64_t size : shape) tensor.mutable_tensor_shape()->add_dim()->set_size(size);
  for (double element : values) {
    if (dtype == TF_FLOAT) tensor.add_float_val(static_cast<float>(element));
    if (dtype == TF_INT32) tensor.add_int_val(static_cast<int>(element));
    if (dtype == TF_BOOL) tensor.add_bool_val(element != 0);
  }
  return Node(name, "Const", {}, {{"dtype", dtype}, {"value", value}});
}

Def& Def::On(const std::string& device) {
  message_.mutable_node_def()->rbegin()->set_device(device);
  return *this;
}

Def& Def::Generic() {
  proto::OpDef& signature = *message_.mutable_signature();
  proto::OpDef::AttrDef& attr = *signature.add_attr();
  attr.set_name("T");
  attr.set_type("type");
  *attr.mutable_allowed_values() = Attr(DTypes{TF_FLOAT, TF_INT32}).value;
  for (auto* arguments : {signature.mutable_input_arg(), signature.mutable_output_arg()}) {
    for (proto::OpDef::ArgDef& argument : *arguments) {
      argument.clear_type();
      argument.set_type_attr("T");
    }
  }
  return *this;
}

Def Unary(const std::string& name, const std::string& op) {
  return Def(name).In("x").Node("n", op, {"x"}).Out("n:y:0");
}

Def Caller(const std::string& name, const std::string& callee) {
  return Def(name).In("x").Node("call", callee, {"x"}).Out("call:out0:0");
}

std::vector<Def> CountingLoop() {
  const auto over_state = [](const char* name) {
    return Def(name).In("i", TF_INT32).In("n", TF_INT32).In("x");
  };
  return {over_state("Below")
              .Node("less", "Less", {"i", "n"}, {{"T", TF_INT32}})
              .Out("less:z:0", TF_BOOL),
          over_state("Step")
              .Const("one", TF_INT32, {1})
              .Const("unit", TF_FLOAT, {1})
              .Node("next", "AddV2", {"i", "one:output:0"}, {{"T", TF_INT32}})
              .Node("more", "AddV2", {"x", "unit:output:0"})
              .Out("next:z:0", TF_INT32)
              .Out("n", TF_INT32)
              .Out("more:z:0")};
}

std::vector<Def> EndlessLoop() {
  return {Def("Always").In("x").Const("yes", TF_BOOL, {1}).Out("yes:output:0", TF_BOOL),
          Def("Same").In("x").Out("x")};
}

void AddFunction(TFE_Context* context, const Def& def) {
  const std::string bytes = def.bytes();
  TFE_ContextAddFunctionDef(context, bytes.data(), bytes.size(), ExpectOk());
}

Status FunctionTest::TryAdd(const std::string& bytes) const {
  Status status;
  TFE_ContextAddFunctionDef(context, bytes.data(), bytes.size(), status);
  return status;
}

void FunctionTest::Add(const std::vector<Def>& defs) const {
  for (const Def& def : defs) Add(def);
}

Status FunctionTest::Outcome(Op op) const {
  Status status = op.Try(/*capacity=*/8);
  if (status.code() == TF_OK) TFE_ContextAsyncWait(context, status);
  return status;
}

Op FunctionTest::While(const std::string& condition, const std::string& body, const Handles& state,
                       const char* op) const {
  Op loop(context, op);
  return loop.InputList(state).Function("cond", condition).Function("body", body);
}

}  // namespace keen::test
