// Prints the rows of docs/ops.md.
#include <algorithm>
#include <iostream>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "lib/catalog/builtin_ops.h"

namespace keen {
namespace {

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

}  // namespace
}  // namespace keen

int main() {
  std::vector<std::string> rows;
  for (const keen::OpDef& op : keen::BuiltinOps().ops()) {
    if (op.name.starts_with('_')) continue;
    const char* kind = op.expand ? "compiled" : op.host_function ? "host op" : "composite";
    rows.push_back(absl::StrCat("| ", op.name, " | ", keen::MainDTypes(op), " | ",
                                keen::Gradient(op), " | ", kind, " |"));
  }
  std::ranges::sort(rows);
  std::cout << absl::StrJoin(rows, "\n") << "\n";
}
