// Reads IR that Keen 0.1.0 stored. There, every attribute was one of three lists, called `axes`,
// `offsets` and `strides`. The bytecode still encodes those lists, so it has only one version.
#ifndef KEEN_DIALECTS_KEEN_IR_LIST_ATTRIBUTES_H_
#define KEEN_DIALECTS_KEEN_IR_LIST_ATTRIBUTES_H_

#include <type_traits>

#include "mlir/Bytecode/BytecodeImplementation.h"
#include "mlir/IR/OpImplementation.h"

namespace keen::ir {

using EmitError = llvm::function_ref<mlir::InFlightDiagnostic()>;

// Replaces the lists by the attributes of an op whose own are called `names`.
mlir::LogicalResult UpgradeLists(mlir::NamedAttrList& attributes,
                                 llvm::ArrayRef<llvm::StringRef> names, EmitError emit_error);

// `step [S] lag [L]` after the `step`, in a scan's custom form.
mlir::ParseResult ParseStepAndLag(mlir::OpAsmParser& parser, mlir::UnitAttr& reverse,
                                  mlir::UnitAttr& exclusive);

// Is registered in place of `Base`, and lets its generic form have the lists.
template <typename Base>
struct ReadingLists : Base {
  using Base::Base;

  static mlir::TypeID resolveTypeID() { return mlir::TypeID::get<Base>(); }

  // The parser calls this for `<{...}>`.
  static mlir::LogicalResult setPropertiesFromAttr(Base::Properties& properties,
                                                   mlir::Attribute attribute,
                                                   EmitError emit_error) {
    if (const auto dictionary = mlir::dyn_cast<mlir::DictionaryAttr>(attribute)) {
      mlir::NamedAttrList attributes(dictionary);
      if (mlir::failed(UpgradeLists(attributes, Base::getAttributeNames(), emit_error)))
        return mlir::failure();
      attribute = attributes.getDictionary(attribute.getContext());
    }
    return Base::setPropertiesFromAttr(properties, attribute, emit_error);
  }

  // And this for `{...}`.
  static mlir::LogicalResult verifyInherentAttrs(mlir::OperationName name,
                                                 mlir::NamedAttrList& attributes,
                                                 EmitError emit_error) {
    if (mlir::failed(UpgradeLists(attributes, Base::getAttributeNames(), emit_error)))
      return mlir::failure();
    return Base::verifyInherentAttrs(name, attributes, emit_error);
  }
};

template <typename Op>
concept HasRenamedAxes = requires(Op op) { op.getAxis(); } || requires(Op op) {
  op.getPermutation();
} || requires(Op op) { op.getSplitAxes(); } || requires(Op op) { op.getMeshAxes(); };

template <typename Op>
concept IsScan = requires(Op op) { op.getReverse(); };

template <typename Op>
using Registered = std::conditional_t<HasRenamedAxes<Op>, ReadingLists<Op>, Op>;

// The bytecode of an op that has an `axis`.
template <typename Op>
mlir::LogicalResult ReadLists(mlir::DialectBytecodeReader& reader, mlir::OperationState& state) {
  mlir::NamedAttrList lists;
  for (const char* name : {"axes", "offsets", "strides"}) {
    mlir::DenseI64ArrayAttr list;
    if (mlir::failed(reader.readAttribute(list))) return mlir::failure();
    lists.append(name, list);
    if (!IsScan<Op>) break;
  }
  return ReadingLists<Op>::setPropertiesFromAttr(
      state.getOrAddProperties<typename Op::Properties>(), lists.getDictionary(reader.getContext()),
      [&] { return reader.emitError(); });
}

template <typename Op>
void WriteLists(Op op, mlir::DialectBytecodeWriter& writer) {
  const auto write = [&](int64_t only) {
    writer.writeAttribute(mlir::DenseI64ArrayAttr::get(op.getContext(), {only}));
  };
  write(op.getAxis());
  if constexpr (IsScan<Op>) {
    write(op.getExclusive() ? 1 : 0);
    write(op.getReverse() ? -1 : 1);
  }
}

}  // namespace keen::ir

#endif  // KEEN_DIALECTS_KEEN_IR_LIST_ATTRIBUTES_H_
