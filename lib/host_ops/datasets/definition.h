// The notation in which tf.data's ops are defined, and what their functions see of a call.
#ifndef KEEN_LIB_HOST_OPS_DATASETS_DEFINITION_H_
#define KEEN_LIB_HOST_OPS_DATASETS_DEFINITION_H_

#include <string>
#include <vector>

#include "lib/host_ops/datasets/dataset.h"
#include "lib/ops/registry.h"

namespace keen::host_ops::datasets {

// Inputs go by name, since the versions of an op differ in which they have. No value that this
// gives can be changed by the client afterwards.
class DatasetCall {
 public:
  explicit DatasetCall(CompositeCall& call) : call_(call) {}

  const CallSite& site() const { return call_.site; }
  template <typename T>
  const T& attr(absl::string_view name) const {
    return call_.signature.attr<T>(name);
  }
  bool has_attr(absl::string_view name) const {
    return call_.signature.op->FindAttr(name) != kNoAttr;
  }
  // These are empty, or false, if the op has no input of that name.
  bool has_input(absl::string_view name) const { return !HandlesOf(name).empty(); }
  Element Values(absl::string_view name) const;
  bool Flag(absl::string_view name) const { return has_input(name) && Int(name) != 0; }
  std::string Text(absl::string_view name) const;

  HostTensor Scalar(absl::string_view name) const;
  int64_t Int(absl::string_view name, int64_t minimum = INT64_MIN) const;
  // A count that is positive, or nothing for the -1 that leaves it to the library.
  std::optional<int64_t> Tunable(absl::string_view name) const;
  DatasetRef Input(absl::string_view name = "input_dataset") const;
  BoundFunction Function(absl::string_view attr_name = "f",
                         absl::string_view captures = "other_arguments") const;

  void Return(HostTensor value) const { call_.outputs.push_back(HandleFromHost(std::move(value))); }
  // Checks it against output_types and output_shapes.
  void ReturnElement(Element element) const;

 private:
  HandleSpan HandlesOf(absl::string_view name) const;
  Handles Kept(absl::string_view name) const;

  CompositeCall& call_;
};

inline constexpr const char* kInputDataset = "input_dataset: variant";
inline constexpr const char* kCaptures = "other_arguments: Targuments";

// Attributes are added in the order of the calls.
class Definition {
 public:
  Definition(OpRegistry& registry, absl::string_view name, std::vector<const char*> inputs)
      : op_(registry.Define(name).NoGradient()), inputs_(std::move(inputs)) {}

  Definition& Attr(absl::string_view name, AttrValue default_value);
  Definition& Attr(AttrDef attr);
  Definition& Types(const char* name, int64_t minimum = 1);
  Definition& Function(const char* name = "f");
  Definition& Captures() { return Types("Targuments", 0); }
  // output_types, or a list of another name, and output_shapes.
  Definition& Elements(const char* types_name = "output_types");
  Definition& Metadata() { return Attr("metadata", std::string()); }
  Definition& Stateful();
  Definition& MayBlock();

  // One of these ends a definition. With Gives, the outputs are an element's components.
  void Makes(Dataset (*make)(const DatasetCall&));
  void Gives(Element (*give)(const DatasetCall&));
  void Runs(std::initializer_list<const char*> outputs,
            std::function<void(const DatasetCall&)> run);

 private:
  OpDefBuilder op_;
  std::vector<const char*> inputs_;
};

// What some ops give beside a handle. It holds nothing, since a resource lives as its handles do.
inline HostTensor Deleter() {
  return {{DType::kVariant, {}}, Buffer::Hold(std::make_shared<HostObject>())};
}

// The datasets that other ops fuse with their own.
Dataset Mapped(const DatasetCall& call);
Dataset Repeated(const DatasetRef& input, int64_t count);

void DefineBatchingOps(OpRegistry& registry);
void DefineFileDatasetOps(OpRegistry& registry);
void DefineIteratorOps(OpRegistry& registry);
void DefineMappingOps(OpRegistry& registry);
void DefineSequenceOps(OpRegistry& registry);
void DefineShuffleOps(OpRegistry& registry);
void DefineWindowOps(OpRegistry& registry);

}  // namespace keen::host_ops::datasets

#endif  // KEEN_LIB_HOST_OPS_DATASETS_DEFINITION_H_
