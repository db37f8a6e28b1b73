#include "lib/graph/debug_string.h"

#include <functional>
#include <map>

#include "absl/strings/escaping.h"
#include "absl/strings/str_join.h"
#include "lib/formats/serialization/tensor_proto.h"
#include "lib/ops/shapes/value_info.h"

namespace keen::graph {
namespace {

template <typename Range, typename Describer>
std::string JoinWith(const Range& range, Describer describe) {
  return absl::StrJoin(range, ", ",
                       [&](std::string* text, const auto& item) { text->append(describe(item)); });
}

template <typename Map, typename Describer>
std::string JoinByKey(const Map& map, Describer describe) {
  std::map<std::string, std::string> sorted;
  for (const auto& [key, value] : map) sorted[key] = describe(value);
  return absl::StrJoin(sorted, ", ", absl::PairFormatter("="));
}

std::string Quote(const std::string& text) { return absl::StrCat("\"", absl::CEscape(text), "\""); }

std::string DescribeType(int dtype) { return Name(DType{dtype}); }

std::string DescribeShape(const proto::TensorShapeProto& shape) {
  return ToString(FromProto(shape).value_or(PartialShape{}));
}

std::string DescribeTensor(const proto::TensorProto& tensor) {
  return DescribeType(tensor.dtype()) + DescribeShape(tensor.tensor_shape());
}

std::string DescribeAttr(const proto::AttrValue& value) {
  switch (value.value_case()) {
    case proto::AttrValue::kS:
      return Quote(value.s());
    case proto::AttrValue::kI:
      return absl::StrCat(value.i());
    case proto::AttrValue::kF:
      return absl::StrCat(value.f());
    case proto::AttrValue::kB:
      return value.b() ? "true" : "false";
    case proto::AttrValue::kType:
      return DescribeType(value.type());
    case proto::AttrValue::kShape:
      return DescribeShape(value.shape());
    case proto::AttrValue::kTensor:
      return DescribeTensor(value.tensor());
    case proto::AttrValue::kFunc:
      return value.func().name();
    case proto::AttrValue::kPlaceholder:
      return "$" + value.placeholder();
    default:
      const proto::AttrValue::ListValue& list = value.list();
      return absl::StrCat("[", JoinWith(list.s(), Quote), absl::StrJoin(list.i(), ", "),
                          absl::StrJoin(list.f(), ", "), absl::StrJoin(list.b(), ", "),
                          JoinWith(list.type(), DescribeType),
                          JoinWith(list.shape(), DescribeShape),
                          JoinWith(list.tensor(), DescribeTensor),
                          JoinWith(list.func(), [](const auto& func) { return func.name(); }), "]");
  }
}

std::string DescribeNode(const proto::NodeDef& node) {
  return absl::StrCat(node.name(), " = ", node.op(), "[", JoinByKey(node.attr(), DescribeAttr),
                      "](", absl::StrJoin(node.input(), ", "), ")",
                      node.device().empty() ? "" : " on ", node.device(), "\n");
}

std::string DescribeArgument(const proto::OpDef::ArgDef& argument) {
  return absl::StrCat(argument.name(), ": ", argument.number_attr(),
                      argument.number_attr().empty() ? "" : " * ", argument.type_attr(),
                      argument.type_list_attr(),
                      argument.type() == 0 ? "" : DescribeType(argument.type()));
}

}  // namespace

std::string DebugString(const proto::GraphDef& def) {
  std::string text;
  for (const proto::FunctionDef& function : def.library().function()) text += DebugString(function);
  for (const proto::NodeDef& node : def.node()) text += DescribeNode(node);
  return text;
}

std::string DebugString(const proto::FunctionDef& def) {
  const proto::OpDef& signature = def.signature();
  std::string text =
      absl::StrCat(signature.name(), "(", JoinWith(signature.input_arg(), DescribeArgument),
                   ") -> (", JoinWith(signature.output_arg(), DescribeArgument), ") {\n");
  for (const proto::NodeDef& node : def.node_def())
    absl::StrAppend(&text, "  ", DescribeNode(node));
  absl::StrAppend(&text, "  return ", JoinByKey(def.ret(), std::identity()), "\n}\n");
  return text;
}

}  // namespace keen::graph
