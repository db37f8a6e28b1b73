#include "lib/ops/registry.h"

#include <cassert>
#include <utility>

namespace keen {
namespace {

// Reads "name: T" or "name: N * T".
ArgDef ParseArgument(const OpDef& op, absl::string_view spec) {
  const size_t colon = spec.find(": ");
  assert(colon != absl::string_view::npos);
  ArgDef argument{.name = std::string(spec.substr(0, colon))};
  absl::string_view type = spec.substr(colon + 2);
  if (const size_t pattern = type.find(" ["); pattern != absl::string_view::npos) {
    argument.shape = std::string(type.substr(pattern + 1));
    type = type.substr(0, pattern);
  }
  if (const size_t star = type.find(" * "); star != absl::string_view::npos) {
    argument.count_attr = op.FindAttr(type.substr(0, star));
    assert(argument.count_attr != kNoAttr);
    type.remove_prefix(star + 3);
  }
  if (const int attr = op.FindAttr(type); attr != kNoAttr) {
    (op.attrs[attr].is_list ? argument.type_list_attr : argument.type_attr) = attr;
  } else {
    argument.dtype = ParseDType(type).value_or(DType::kInvalid);
    assert(IsValid(argument.dtype));
  }
  return argument;
}

}  // namespace

OpDefBuilder& OpDefBuilder::Type(absl::string_view name, DTypeSet allowed, DType default_dtype) {
  AttrDef attr{.name = std::string(name), .kind = AttrKind::kType, .allowed_dtypes = allowed};
  if (default_dtype != DType::kInvalid) attr.default_value = default_dtype;
  return Attr(std::move(attr));
}

OpDefBuilder& OpDefBuilder::Attr(absl::string_view name, AttrValue default_value) {
  const AttrType type = TypeOf(default_value).value_or(AttrType{});
  return Attr({std::string(name), type.kind, type.is_list, std::move(default_value)});
}

OpDefBuilder& OpDefBuilder::Attr(AttrDef attr) {
  op_.attrs.push_back(std::move(attr));
  return *this;
}

OpDefBuilder& OpDefBuilder::Count(absl::string_view name, int64_t minimum) {
  return Attr({.name = std::string(name), .kind = AttrKind::kInt, .minimum = minimum});
}

OpDefBuilder& OpDefBuilder::Choice(absl::string_view name, std::vector<std::string> choices) {
  Attr(name, choices.front());
  op_.attrs.back().allowed_strings = std::move(choices);
  return *this;
}

OpDefBuilder& OpDefBuilder::Lacks(absl::string_view type_attr, DTypeSet dtypes) {
  op_.attrs.at(op_.FindAttr(type_attr)).lacking_dtypes = dtypes;
  return *this;
}

OpDefBuilder& OpDefBuilder::Input(absl::string_view spec) {
  op_.inputs.push_back(ParseArgument(op_, spec));
  return *this;
}

OpDefBuilder& OpDefBuilder::ConstantInput(absl::string_view spec) {
  Input(spec);
  op_.inputs.back().is_constant = true;
  return *this;
}

OpDefBuilder& OpDefBuilder::Output(absl::string_view spec) {
  op_.outputs.push_back(ParseArgument(op_, spec));
  return *this;
}

OpDefBuilder& OpDefBuilder::Stateful() {
  op_.is_stateful = op_.has_effects = true;
  return *this;
}

OpDefBuilder& OpDefBuilder::WithoutEffects() {
  op_.has_effects = false;
  return *this;
}

OpDefBuilder& OpDefBuilder::MayBlock() {
  op_.may_block = true;
  return *this;
}

OpDefBuilder& OpDefBuilder::Shapes(std::function<void(ShapeContext&)> rule) {
  op_.infer_shapes = std::move(rule);
  return *this;
}

OpDefBuilder& OpDefBuilder::HostGradient(std::function<absl::Status(BackwardCall&)> gradient) {
  op_.host_gradient = std::move(gradient);
  return *this;
}

OpDefBuilder& OpDefBuilder::Gradient(std::function<void(GradientContext&)> rule) {
  op_.gradient = std::move(rule);
  return *this;
}

OpDefBuilder& OpDefBuilder::NoGradient() {
  op_.has_gradient = false;
  return *this;
}

void OpDefBuilder::Expand(std::function<void(OpContext&)> expand) {
  op_.expand = std::move(expand);
}

void OpDefBuilder::RunOnHost(std::function<absl::Status(HostCall&)> function) {
  op_.host_function = std::move(function);
}

void OpDefBuilder::Compose(std::function<absl::Status(CompositeCall&)> function) {
  op_.composite_function = std::move(function);
}

OpDefBuilder OpRegistry::Define(absl::string_view name) {
  assert(Find(name) == nullptr);
  OpDef& op = ops_.emplace_back();
  op.name = std::string(name);
  by_name_[op.name] = &op;
  return OpDefBuilder(op);
}

}  // namespace keen
