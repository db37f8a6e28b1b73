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

absl::Status CheckBlock(const Mesh& mesh, const ShardedType& type, const TensorType& block) {
  const TensorType expected = mesh.LocalType(type.whole, type.sharding);
  if (expected == block) return absl::OkStatus();
  return InvalidArgument("a block of ", ToString(type.whole), " is ", ToString(expected), ", not ",
                         ToString(block));
}

mlir::LogicalResult VerifySharding(mlir::Operation* at, FuncOp function, mlir::Type type,
                                   mlir::NamedAttribute attribute) {
  if (attribute.getName() == kWholeShapeAttr &&
      !mlir::isa<mlir::DenseI64ArrayAttr>(attribute.getValue()))
    return at->emitOpError("needs keen.whole_shape to be an array<i64>");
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

MeshAttr ToAttr(const Mesh& mesh, mlir::MLIRContext* context) {
  return MeshAttr::get(context, ToList(mesh.names, context),
                       {mesh.sizes.data(), mesh.sizes.size()});
}

std::optional<Sharding> ShardingIn(const Mesh& mesh, mlir::DictionaryAttr attributes) {
  const auto attribute = attributes ? attributes.getAs<ShardingAttr>(kShardingAttr) : nullptr;
  if (!attribute) return std::nullopt;
  Sharding sharding = mesh.Replicated();
  for (const auto [axis, list] :
       llvm::enumerate(attribute.getAxes().getAsRange<mlir::ArrayAttr>())) {
    for (const llvm::StringRef name : list.getAsValueRange<mlir::StringAttr>())
      sharding[llvm::find(mesh.names, name) - mesh.names.begin()] = axis;
  }
  return sharding;
}

absl::StatusOr<ShardedType> ShardedTypeOf(const Mesh& mesh, const TensorType& block,
                                          mlir::DictionaryAttr attributes) {
  ShardedType type{block, ShardingIn(mesh, attributes).value_or(mesh.Replicated())};
  Dims& shape = type.whole.shape;
  if (const auto given =
          attributes ? attributes.getAs<mlir::DenseI64ArrayAttr>(kWholeShapeAttr) : nullptr) {
    shape.assign(given.asArrayRef().begin(), given.asArrayRef().end());
  } else {
    for (int axis = 0; axis < block.rank(); ++axis) {
      if (__builtin_mul_overflow(shape[axis], mesh.BlockCount(type.sharding, axis), &shape[axis]))
        return InvalidArgument("the blocks of ", ToString(block), " make too large a tensor");
    }
  }
  KEEN_RETURN_IF_ERROR(CheckType(type.whole));
  KEEN_RETURN_IF_ERROR(CheckBlock(mesh, type, block));
  return type;
}

mlir::DictionaryAttr ShardingWriter::With(mlir::DictionaryAttr attributes, const Sharding& sharding,
                                          int rank) {
  auto entry = llvm::find_if(entries_, [&](const Entry& known) {
    return known.rank == rank && known.sharding == sharding;
  });
  if (entry == entries_.end()) {
    llvm::SmallVector<mlir::Attribute> axes;
    for (int axis = 0; axis < rank; ++axis)
      axes.push_back(ToList(mesh_.NamesSplitting(sharding, axis), context_));
    const mlir::NamedAttribute named(
        kShardingAttr, ShardingAttr::get(context_, mlir::ArrayAttr::get(context_, axes)));
    entry = entries_.insert(entry, {sharding, rank, mlir::DictionaryAttr::get(context_, named)});
  }
  if (!attributes || attributes.empty() || attributes == entry->alone) return entry->alone;
  mlir::NamedAttrList merged(attributes);
  merged.set(kShardingAttr, entry->alone.begin()->getValue());
  return merged.getDictionary(context_);
}

mlir::Value ShardAs(mlir::OpBuilder& builder, mlir::Location location, mlir::Value value,
                    const Mesh& mesh, mlir::DictionaryAttr attributes) {
  const std::optional<Sharding> sharding = ShardingIn(mesh, attributes);
  return sharding ? Create(builder, location, {Opcode::kShard, TypeOf(value), *sharding}, value)
                  : value;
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
  return CheckBlock(*mesh, {whole, axes}, block);
}

}  // namespace keen::ir
