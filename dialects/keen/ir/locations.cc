#include "dialects/keen/ir/locations.h"

#include "lib/support/profile.h"
#include "mlir/IR/BuiltinAttributes.h"

namespace keen::ir {
namespace {

const char* NameIn(mlir::NameLoc location) {
  return Intern({location.getName().data(), location.getName().size()});
}

}  // namespace

mlir::Location LocationOf(Origin origin, mlir::Location otherwise) {
  if (origin.op == nullptr) return otherwise;
  mlir::MLIRContext* context = otherwise.getContext();
  const mlir::Location op = mlir::NameLoc::get(mlir::StringAttr::get(context, origin.op));
  if (origin.node == nullptr) return op;
  return mlir::NameLoc::get(mlir::StringAttr::get(context, origin.node), op);
}

Origin OriginOf(mlir::Location location) {
  const auto outer = location->findInstanceOf<mlir::NameLoc>();
  if (!outer) return {};
  const auto inner = mlir::dyn_cast<mlir::NameLoc>(outer.getChildLoc());
  return inner ? Origin{NameIn(inner), NameIn(outer)} : Origin{NameIn(outer)};
}

}  // namespace keen::ir
