#include "dialects/keen/ir/sharding.h"

#include "dialects/keen/ir/primitive.h"
#include "lib/support/status.h"
#include "llvm/ADT/TypeSwitch.h"
#include "mlir/IR/DialectImplementation.h"

#define GET_ATTRDEF_CLASSES
#include "dialects/keen/ir/attributes.cc.inc"

namespace keen::ir {
namespace {

using mlir::func::FuncOp;

bool IsListOfNames(mlir::Attribute attribute) {
  const auto list = mlir::dyn_cast<mlir::ArrayAttr>(attribute);
  return list && llvm::all_of(list, llvm::IsaPred<mlir::StringAttr>);
}

std::vector<std::string> NamesIn(mlir::ArrayAttr list) {
  const auto names = list.getAsValueRange<mlir::StringAttr>();
  std::vector<std::string> copies;
  for (const llvm::StringRef name : names) copies.push_back(name.str());
  return copies;
}

mlir::ArrayAttr ToList(const std::vector<std::string>& names, mlir::MLIRContext* context) {
  return mlir::Builder(context).getStrArrayAttr(
      llvm::SmallVector<llvm::StringRef>(names.begin(), names.end()));
}

absl::StatusOr<Sharding> Parse(const Mesh& mesh, ShardingAttr attribute) {
  std::vector<std::vector<std::string>> axes;
  for (const auto list : attribute.getAxes().getAsRange<mlir::ArrayAttr>())
    axes.push_back(NamesIn(list));
  return mesh.Parse(axes);
}

mlir::LogicalResult VerifySharding(mlir::Operation* at, FuncOp function, mlir::Type type,
                                   mlir::NamedAttribute attribute) {
  if (attribute.getName() != kShardingAttr) return mlir::success();
  const auto sharding = mlir::dyn_cast<ShardingAttr>(attribute.getValue());
  const std::optional<Mesh> mesh = MeshOf(function);
  if (!sharding || !mesh)
    return at->emitOpError("needs a #keen.sharding, in a function with a #keen.mesh");
  const auto tensor = mlir::dyn_cast_if_present<mlir::RankedTensorType>(type);
  if (!tensor || tensor.getRank() != sharding.getAxes().size())
    return at->emitOpError("has a sharding of ")
           << sharding.getAxes().size() << " axes, for a value of another rank";
  const absl::Status status = Parse(*mesh, sharding).status();
  return status.ok() ? mlir::success()
                     : at->emitOpError("has a bad sharding: ") << std::string(status.message());
}

}  // namespace

mlir::LogicalResult MeshAttr::verify(llvm::function_ref<mlir::InFlightDiagnostic()> emitError,
                                     mlir::ArrayAttr names, llvm::ArrayRef<int64_t> sizes) {
  if (!IsListOfNames(names)) return emitError() << "expected a list of names";
  const absl::Status status = Mesh{NamesIn(names), Dims(sizes.begin(), sizes.end())}.Check();
  return status.ok() ? mlir::success() : emitError() << std::string(status.message());
}

mlir::LogicalResult ShardingAttr::verify(llvm::function_ref<mlir::InFlightDiagnostic()> emitError,
                                         mlir::ArrayAttr axes) {
  return llvm::all_of(axes, IsListOfNames)
             ? mlir::success()
             : emitError() << "expected a list of names for each axis";
}

void KeenDialect::RegisterAttributes() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "dialects/keen/ir/attributes.cc.inc"
      >();
}

mlir::LogicalResult KeenDialect::verifyOperationAttribute(mlir::Operation* op,
                                                          mlir::NamedAttribute attribute) {
  if (attribute.getName() == kMeshAttr && !MeshOf(mlir::dyn_cast<FuncOp>(op)))
    return op->emitOpError("needs to be a function, and keen.mesh a #keen.mesh");
  return VerifySharding(op, op->getParentOfType<FuncOp>(),
                        op->getNumResults() == 1 ? op->getResult(0).getType() : nullptr, attribute);
}

mlir::LogicalResult KeenDialect::verifyRegionArgAttribute(mlir::Operation* op, unsigned /*region*/,
                                                          unsigned index,
                                                          mlir::NamedAttribute attribute) {
  auto function = mlir::dyn_cast<FuncOp>(op);
  return VerifySharding(op, function, function ? function.getArgumentTypes()[index] : nullptr,
                        attribute);
}

mlir::LogicalResult KeenDialect::verifyRegionResultAttribute(mlir::Operation* op,
                                                             unsigned /*region*/, unsigned index,
                                                             mlir::NamedAttribute attribute) {
  auto function = mlir::dyn_cast<FuncOp>(op);
  return VerifySharding(op, function, function ? function.getResultTypes()[index] : nullptr,
                        attribute);
}

std::optional<Mesh> MeshOf(FuncOp function) {
  const auto mesh = function ? function->getAttrOfType<MeshAttr>(kMeshAttr) : nullptr;
  if (!mesh) return std::nullopt;
  return Mesh{NamesIn(mesh.getNames()), Dims(mesh.getSizes().begin(), mesh.getSizes().end())};
}

std::vector<std::optional<Sharding>> ReadShardings(FuncOp function, const Mesh& mesh) {
  std::vector<std::optional<Sharding>> shardings;
  const auto add = [&](ShardingAttr attribute) {
    shardings.push_back(attribute ? std::optional(*Parse(mesh, attribute)) : std::nullopt);
  };
  for (unsigned i = 0; i < function.getNumArguments(); ++i)
    add(function.getArgAttrOfType<ShardingAttr>(i, kShardingAttr));
  for (mlir::Operation& op : function.front().without_terminator())
    add(op.getAttrOfType<ShardingAttr>(kShardingAttr));
  return shardings;
}

ShardingAttr ToAttr(const Mesh& mesh, const Sharding& sharding, int rank,
                    mlir::MLIRContext* context) {
  llvm::SmallVector<mlir::Attribute> axes;
  for (int axis = 0; axis < rank; ++axis)
    axes.push_back(ToList(mesh.NamesSplitting(sharding, axis), context));
  return ShardingAttr::get(context, mlir::ArrayAttr::get(context, axes));
}

void WriteShardings(FuncOp function, const Mesh& mesh, const std::vector<Sharding>& shardings) {
  mlir::MLIRContext* context = function.getContext();
  function->setAttr(kMeshAttr, MeshAttr::get(context, ToList(mesh.names, context),
                                             {mesh.sizes.data(), mesh.sizes.size()}));
  auto next = shardings.begin();
  for (const mlir::BlockArgument argument : function.getArguments())
    function.setArgAttr(argument.getArgNumber(), kShardingAttr,
                        ToAttr(mesh, *next++, TypeOf(argument).rank(), context));
  for (mlir::Operation& op : function.front().without_terminator())
    op.setAttr(kShardingAttr, ToAttr(mesh, *next++, TypeOf(op.getResult(0)).rank(), context));
}

absl::Status VerifyOnMesh(PrimitiveOp op) {
  const std::optional<Mesh> mesh = MeshOf(op->getParentOfType<FuncOp>());
  if (!mesh) return InvalidArgument("must be in a function with a keen.mesh");
  const Primitive primitive = Describe(op);
  const Dims& axes = primitive.axes;
  if (IsAllReduce(primitive.opcode) ? axes.back() >= mesh->rank() : axes.size() != mesh->rank())
    return InvalidArgument("axes are ", ToString(axes), ", but the mesh has ", mesh->rank(),
                           " axes");
  if (IsAllReduce(primitive.opcode) || primitive.opcode == Opcode::kShard) return absl::OkStatus();
  TensorType whole = TypeOf(op->getOperand(0));
  TensorType block = primitive.type;
  if (primitive.opcode == Opcode::kAllGather) std::swap(whole, block);
  if (mesh->LocalType(whole, axes) == block) return absl::OkStatus();
  return InvalidArgument("a block of ", ToString(whole), " is ",
                         ToString(mesh->LocalType(whole, axes)), ", not ", ToString(block));
}

}  // namespace keen::ir
