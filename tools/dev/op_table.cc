// Prints the definitions of the public ops as JSON, for docs/ops.md and keen/ops.hpp.
#include <algorithm>
#include <array>
#include <charconv>
#include <exception>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "lib/catalog/builtin_ops.h"
#include "lib/ops/named_attrs.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/raw_ostream.h"

namespace keen {
namespace {

namespace json = llvm::json;

// The names are explained on the page. Those that come first are taken first.
std::string Describe(DTypeSet dtypes) {
  if (dtypes == DTypeSet::All()) return "any";
  std::vector<std::string> parts;
  for (const auto& [name, set] : {std::pair{"floats", kFloatTypes},
                                  {"complex", kComplexTypes},
                                  {"integers", kIntegerTypes},
                                  {"signed", kSignedTypes},
                                  {"unsigned", kUnsignedTypes}}) {
    if (set - dtypes != DTypeSet()) continue;
    parts.emplace_back(name);
    dtypes = dtypes - set;
  }
  if (dtypes != DTypeSet()) parts.push_back(dtypes.ToString());
  return absl::StrJoin(parts, ", ");
}

DTypeSet DTypesOf(const OpDef& op, const ArgDef& argument) {
  const int attr = argument.type_attr != kNoAttr ? argument.type_attr : argument.type_list_attr;
  if (attr == kNoAttr) return argument.dtype;
  return op.attrs[attr].allowed_dtypes - op.attrs[attr].lacking_dtypes;
}

// Those of the op's main type attribute, or else of its first argument.
std::string MainDTypes(const OpDef& op) {
  auto attr = std::ranges::find(op.attrs, "T", &AttrDef::name);
  if (attr == op.attrs.end()) attr = std::ranges::find(op.attrs, "dtype", &AttrDef::name);
  const bool takes_bools = !op.inputs.empty() && op.inputs[0].dtype == DType::kBool;
  if (attr == op.attrs.end() && !takes_bools)
    attr = std::ranges::find(op.attrs, AttrKind::kType, &AttrDef::kind);
  if (attr == op.attrs.end()) {
    const std::vector<ArgDef>& arguments = op.inputs.empty() ? op.outputs : op.inputs;
    return arguments.empty() ? "" : Describe(DTypesOf(op, arguments[0]));
  }
  const DTypeSet dtypes = attr->allowed_dtypes - attr->lacking_dtypes;
  const DTypeSet handles = {DType::kResource, DType::kVariant};
  return dtypes == DTypeSet::All() - handles ? "values" : Describe(dtypes);
}

const char* Gradient(const OpDef& op) {
  const auto has = [&](const std::vector<ArgDef>& arguments, DTypeSet wanted) {
    return std::ranges::any_of(arguments, [&](const ArgDef& argument) {
      return !argument.is_constant && wanted - DTypesOf(op, argument) != wanted;
    });
  };
  if (op.name == "PreventGradient") return "error";
  const DTypeSet carriers = kFloatTypes | kComplexTypes | DType::kVariant;
  if (!op.has_gradient || !has(op.inputs, carriers | DType::kResource) ||
      !has(op.outputs, carriers))
    return "none";
  return op.host_gradient || op.expand || !op.host_function ? "yes" : "error";
}

// A float is its shortest text. Unknown ranks, tensors and functions are null.
struct ToJson {
  json::Value operator()(const auto&) const { return nullptr; }
  json::Value operator()(const std::string& text) const { return text; }
  json::Value operator()(int64_t number) const { return number; }
  json::Value operator()(float number) const {
    std::array<char, 32> text{};
    return std::string(text.begin(), std::to_chars(text.begin(), text.end(), number).ptr);
  }
  json::Value operator()(bool value) const { return value; }
  json::Value operator()(DType dtype) const { return Name(dtype); }
  json::Value operator()(const Dims& numbers) const { return json::Array(numbers); }
  json::Value operator()(const PartialShape& shape) const {
    return shape.has_rank ? (*this)(shape.sizes) : nullptr;
  }
  template <typename T>
  json::Value operator()(const std::vector<T>& values) const {
    json::Array list;
    for (const T& value : values) list.push_back((*this)(value));
    return list;
  }
};

json::Array DescribeAttrs(const OpDef& op) {
  json::Array list;
  for (const AttrDef& attr : op.attrs) {
    list.push_back(json::Object{{"name", attr.name},
                                {"kind", ToString(AttrType{attr.kind, attr.is_list})},
                                {"is_required", !IsSet(attr.default_value)},
                                {"default", std::visit(ToJson(), attr.default_value)},
                                {"choices", attr.allowed_strings}});
  }
  return list;
}

json::Array DescribeArguments(const OpDef& op, const std::vector<ArgDef>& arguments) {
  const auto name_of = [&](int attr) { return attr == kNoAttr ? "" : op.attrs[attr].name; };
  json::Array list;
  for (const ArgDef& argument : arguments) {
    list.push_back(json::Object{{"name", argument.name},
                                {"dtype", IsValid(argument.dtype) ? Name(argument.dtype) : ""},
                                {"type_attr", name_of(argument.type_attr)},
                                {"count_attr", name_of(argument.count_attr)},
                                {"type_list_attr", name_of(argument.type_list_attr)}});
  }
  return list;
}

json::Object DescribeOp(const OpDef& op) {
  const char* kind = op.expand ? "compiled" : op.host_function ? "host op" : "composite";
  return json::Object{{"name", op.name},
                      {"inputs", DescribeArguments(op, op.inputs)},
                      {"outputs", DescribeArguments(op, op.outputs)},
                      {"attrs", DescribeAttrs(op)},
                      {"dtypes", MainDTypes(op)},
                      {"gradient", Gradient(op)},
                      {"runs_as", kind}};
}

}  // namespace
}  // namespace keen

int main() try {
  llvm::json::Array ops;
  for (const keen::OpDef& op : keen::BuiltinOps().ops()) {
    if (!op.name.starts_with('_')) ops.push_back(keen::DescribeOp(op));
  }
  llvm::outs() << llvm::json::Value(std::move(ops)) << "\n";
} catch (const std::exception& error) {
  llvm::errs() << error.what() << "\n";
  return 1;
}
