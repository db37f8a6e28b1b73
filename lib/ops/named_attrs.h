// An op's attributes by name, as function attributes and graphs have them, and by position.
#ifndef KEEN_LIB_OPS_NAMED_ATTRS_H_
#define KEEN_LIB_OPS_NAMED_ATTRS_H_

#include "lib/ops/op_def.h"

namespace keen {

inline bool IsSet(const AttrValue& value) { return !std::holds_alternative<std::monostate>(value); }

// The op's name, and the attributes that are set.
inline NamedAttrs NameAttrs(const OpDef& op, const AttrValues& attrs) {
  NamedAttrs named{op.name, {}};
  for (size_t i = 0; i < attrs.size(); ++i) {
    if (IsSet(attrs[i])) named.attrs.emplace_back(op.attrs[i].name, attrs[i]);
  }
  return named;
}

// Leaves out those that the op lacks.
inline AttrValues PositionAttrs(const OpDef& op, const NamedAttrs& named) {
  AttrValues attrs(op.attrs.size());
  for (const auto& [name, value] : named.attrs) {
    if (const int attr = op.FindAttr(name); attr != kNoAttr) attrs[attr] = value;
  }
  return attrs;
}

}  // namespace keen

#endif  // KEEN_LIB_OPS_NAMED_ATTRS_H_
