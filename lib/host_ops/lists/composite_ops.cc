// A composite tensor, such as a ragged one, as one variant.
#include "lib/formats/protos/composite.pb.h"
#include "lib/formats/serialization/wire.h"
#include "lib/host_ops/function_ops.h"
#include "lib/host_ops/lists/tensor_list.h"

namespace keen {
namespace {

// Holds its components as an optional does, so a tape sees through it.
struct CompositeValue : TensorList {
  explicit CompositeValue(int type_class)
      : TensorList(DType::kInvalid, {}), type_class(type_class) {}

  int type_class;
};

// As in TensorFlow, the rest of the type is not compared.
absl::StatusOr<int> TypeClassOf(const CompositeCall& call) {
  KEEN_ASSIGN_OR_RETURN(const auto metadata, Parse<proto::CompositeTensorVariantMetadata>(
                                                 call.signature.attr<std::string>("metadata")));
  return metadata.type_spec_proto().type_spec_class();
}

absl::Status FromComponents(CompositeCall& call) {
  KEEN_ASSIGN_OR_RETURN(const int type_class, TypeClassOf(call));
  const auto value = std::make_shared<CompositeValue>(type_class);
  KEEN_RETURN_IF_ERROR(value->Resize(std::ssize(call.inputs)));
  for (int64_t i = 0; i < value->size(); ++i)
    KEEN_RETURN_IF_ERROR(value->Set(call.site, i, call.inputs[i]));
  call.outputs.push_back(HandleFromHost({{DType::kVariant, {}}, Buffer::Hold(value)}));
  return absl::OkStatus();
}

absl::Status ToComponents(CompositeCall& call) {
  KEEN_ASSIGN_OR_RETURN(const int type_class, TypeClassOf(call));
  const auto* value = dynamic_cast<const CompositeValue*>(TensorList::In(*call.inputs[0]));
  if (value == nullptr) return InvalidArgument("encoded is not a composite tensor");
  if (value->type_class != type_class) {
    return InvalidArgument("encoded has a type of class ", value->type_class, "; expected ",
                           type_class);
  }
  for (int64_t i = 0; i < value->size(); ++i) {
    KEEN_ASSIGN_OR_RETURN(call.outputs.emplace_back(), value->Get(call.site, i));
  }
  if (DTypesOf(call.outputs) == call.signature.output_dtypes) return absl::OkStatus();
  return InvalidArgument("the ", value->size(), " components are not of Tcomponents");
}

}  // namespace

void DefineCompositeTensorOps(OpRegistry& registry) {
  const auto define = [&](absl::string_view name) {
    return registry.Define(name)
        .Attr({.name = "metadata", .kind = AttrKind::kString})
        .Attr({.name = "Tcomponents", .kind = AttrKind::kType, .is_list = true, .minimum = 0});
  };
  define("CompositeTensorVariantFromComponents")
      .Input("components: Tcomponents")
      .Output("encoded: variant []")
      .Compose(FromComponents);
  define("CompositeTensorVariantToComponents")
      .Input("encoded: variant")
      .Output("components: Tcomponents [...]")
      .Compose(ToComponents);
}

}  // namespace keen
