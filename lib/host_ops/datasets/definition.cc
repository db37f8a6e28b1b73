#include "lib/host_ops/datasets/definition.h"

#include "lib/host_ops/families.h"
#include "lib/ops/shapes/shape_context.h"
#include "lib/runtime/eager/call_observer.h"
#include "lib/support/string_elements.h"

namespace keen::host_ops::datasets {

HandleSpan DatasetCall::HandlesOf(absl::string_view name) const {
  const std::vector<ArgDef>& inputs = call_.signature.op->inputs;
  const size_t argument = std::ranges::find(inputs, name, &ArgDef::name) - inputs.begin();
  if (argument == inputs.size()) return {};
  const std::vector<int>& starts = call_.signature.input_starts;
  return call_.inputs.subspan(starts[argument], starts[argument + 1] - starts[argument]);
}

Handles DatasetCall::Kept(absl::string_view name) const {
  Handles kept;
  for (const Ref<Handle>& input : HandlesOf(name)) {
    const Tensor* tensor = input->direct();
    kept.push_back(tensor != nullptr ? MakeRef<Handle>(Unwrap(tensor->Snapshot())) : input);
  }
  return kept;
}

Element DatasetCall::Values(absl::string_view name) const {
  Element values;
  for (const Ref<Handle>& input : Kept(name)) values.push_back(Unwrap(input->Evaluate()));
  return values;
}

std::string DatasetCall::Text(absl::string_view name) const {
  return has_input(name) ? std::string(StringAt(Scalar(name), 0)) : "";
}

HostTensor DatasetCall::Scalar(absl::string_view name) const {
  HostTensor value = Values(name)[0];
  ops::RequireRank(name, value.type.shape, 0, 0);
  return value;
}

int64_t DatasetCall::Int(absl::string_view name, int64_t minimum) const {
  const auto value = Scalar(name).At<int64_t>(0);
  Require(value >= minimum, name, " is ", value, "; expected at least ", minimum);
  return value;
}

std::optional<int64_t> DatasetCall::Tunable(absl::string_view name) const {
  if (!has_input(name) || Int(name) == -1) return std::nullopt;
  return Int(name, 1);
}

DatasetRef DatasetCall::Input(absl::string_view name) const {
  return DatasetIn(Scalar(name), name);
}

BoundFunction DatasetCall::Function(absl::string_view attr_name, absl::string_view captures) const {
  return {site(), *attr<FunctionRef>(attr_name), Kept(captures)};
}

void DatasetCall::ReturnElement(Element element) const {
  RequireElement(element, attr<std::vector<DType>>("output_types"),
                 attr<std::vector<PartialShape>>("output_shapes"));
  for (HostTensor& component : element) Return(std::move(component));
}

Definition& Definition::Attr(absl::string_view name, AttrValue default_value) {
  op_.Attr(name, std::move(default_value));
  return *this;
}

Definition& Definition::Attr(AttrDef attr) {
  op_.Attr(std::move(attr));
  return *this;
}

Definition& Definition::Types(const char* name, int64_t minimum) {
  return Attr({.name = name, .kind = AttrKind::kType, .is_list = true, .minimum = minimum});
}

Definition& Definition::Function(const char* name) {
  return Attr({.name = name, .kind = AttrKind::kFunction});
}

Definition& Definition::Elements(const char* types_name) {
  return Types(types_name)
      .Attr({.name = "output_shapes", .kind = AttrKind::kShape, .is_list = true, .minimum = 1});
}

Definition& Definition::Stateful() {
  op_.Stateful().WithoutEffects();
  return *this;
}

Definition& Definition::MayBlock() {
  op_.Stateful().MayBlock();
  return *this;
}

void Definition::Makes(Dataset (*make)(const DatasetCall&)) {
  Runs({"handle: variant []"}, [make](const DatasetCall& call) {
    Dataset dataset = make(call);
    if (call.has_attr("output_shapes")) {
      dataset.dtypes = call.attr<std::vector<DType>>(
          call.has_attr("output_types") ? "output_types" : "Toutput_types");
      dataset.shapes = call.attr<std::vector<PartialShape>>("output_shapes");
    }
    call.Return(AsTensor(dataset));
  });
}

void Definition::Gives(Element (*give)(const DatasetCall&)) {
  op_.Shapes([](ShapeContext& op) {
    const auto& shapes = op.attr<std::vector<PartialShape>>("output_shapes");
    Require(shapes.size() == op.outputs().size(), "output_shapes has ", shapes.size(),
            " shapes; expected ", op.outputs().size());
    for (const PartialShape& shape : shapes) op.Return(shape);
  });
  MayBlock().Runs({"components: output_types"},
                  [give](const DatasetCall& call) { call.ReturnElement(give(call)); });
}

void Definition::Runs(std::initializer_list<const char*> outputs,
                      std::function<void(const DatasetCall&)> run) {
  for (const char* input : inputs_) op_.Input(input);
  for (const char* output : outputs) op_.Output(output);
  op_.Compose([run = std::move(run)](CompositeCall& call) {
    const ScopedUnobserved unobserved;  // No gradient passes through a pipeline.
    try {
      run(DatasetCall(call));
      return absl::OkStatus();
    } catch (const ops::Failure& failure) {
      return failure.status;
    }
  });
}

}  // namespace keen::host_ops::datasets

namespace keen {

void DefineDatasetOps(OpRegistry& registry) {
  using namespace host_ops::datasets;
  DefineBatchingOps(registry);
  DefineFileDatasetOps(registry);
  DefineIteratorOps(registry);
  DefineMappingOps(registry);
  DefineSequenceOps(registry);
  DefineShuffleOps(registry);
  DefineWindowOps(registry);
}

}  // namespace keen
