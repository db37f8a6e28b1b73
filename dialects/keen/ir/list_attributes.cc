#include "dialects/keen/ir/list_attributes.h"

namespace keen::ir {
namespace {

// Sets `flag` from a list that is either `[off]` or `[on]`.
mlir::LogicalResult ToFlag(llvm::StringRef name, mlir::Attribute attribute, int64_t off, int64_t on,
                           mlir::UnitAttr& flag, EmitError emit_error) {
  const auto list = mlir::dyn_cast_if_present<mlir::DenseI64ArrayAttr>(attribute);
  if (!list) return emit_error() << name << " is missing";
  if (list.size() != 1 || (list[0] != off && list[0] != on)) {
    return emit_error() << name << " is [" << list.asArrayRef() << "]; expected [" << off
                        << "] or [" << on << "]";
  }
  if (list[0] == on) flag = mlir::UnitAttr::get(list.getContext());
  return mlir::success();
}

mlir::LogicalResult ToScanOrder(mlir::Attribute step, mlir::Attribute lag, mlir::UnitAttr& reverse,
                                mlir::UnitAttr& exclusive, EmitError emit_error) {
  return mlir::success(mlir::succeeded(ToFlag("step", step, 1, -1, reverse, emit_error)) &&
                       mlir::succeeded(ToFlag("lag", lag, 0, 1, exclusive, emit_error)));
}

}  // namespace

mlir::LogicalResult UpgradeLists(mlir::NamedAttrList& attributes,
                                 llvm::ArrayRef<llvm::StringRef> names, EmitError emit_error) {
  // The names are sorted, and the one that has replaced `axes` comes first.
  const llvm::StringRef name = names.front();
  const auto axes = mlir::dyn_cast_if_present<mlir::DenseI64ArrayAttr>(attributes.get("axes"));
  if (!axes || attributes.get(name)) return mlir::success();
  attributes.erase("axes");
  if (name != "axis") {
    attributes.set(name, axes);
    return mlir::success();
  }
  if (axes.size() != 1)
    return emit_error() << "axes are [" << axes.asArrayRef() << "]; expected one axis";
  attributes.set(name, mlir::Builder(axes.getContext()).getI64IntegerAttr(axes[0]));
  if (!llvm::is_contained(names, "reverse")) return mlir::success();

  mlir::UnitAttr reverse;
  mlir::UnitAttr exclusive;
  const mlir::Attribute step = attributes.erase("strides");
  if (mlir::failed(ToScanOrder(step, attributes.erase("offsets"), reverse, exclusive, emit_error)))
    return mlir::failure();
  if (reverse) attributes.set("reverse", reverse);
  if (exclusive) attributes.set("exclusive", exclusive);
  return mlir::success();
}

mlir::ParseResult ParseStepAndLag(mlir::OpAsmParser& parser, mlir::UnitAttr& reverse,
                                  mlir::UnitAttr& exclusive) {
  mlir::DenseI64ArrayAttr step;
  mlir::DenseI64ArrayAttr lag;
  if (parser.parseCustomAttributeWithFallback(step) || parser.parseKeyword("lag") ||
      parser.parseCustomAttributeWithFallback(lag))
    return mlir::failure();
  return ToScanOrder(step, lag, reverse, exclusive,
                     [&] { return parser.emitError(parser.getNameLoc()); });
}

}  // namespace keen::ir
