// A value on a parallel device: one handle for each replica.
#ifndef KEEN_LIB_DISTRIBUTED_PARALLEL_DEVICE_PARALLEL_VALUE_H_
#define KEEN_LIB_DISTRIBUTED_PARALLEL_DEVICE_PARALLEL_VALUE_H_

#include "lib/runtime/context/custom_device.h"

namespace keen {

class ParallelValue : public CustomValue {
 public:
  // INTERNAL unless the components have one dtype. `devices` lives as long as `device` does.
  static absl::StatusOr<Ref<Handle>> Make(Context& context, std::shared_ptr<CustomDevice> device,
                                          absl::Span<const Device* const> devices,
                                          Handles components);

  ParallelValue(Context& context, std::shared_ptr<CustomDevice> device,
                absl::Span<const Device* const> devices, Handles components);

  HandleSpan components() const { return components_; }
  // The components under new identities, as a gradient tape needs the results of an op to be.
  absl::StatusOr<Handles> Unpack() const;

  // -1 where the components differ. UNIMPLEMENTED if their ranks do.
  absl::StatusOr<PartialShape> Shape() const override;
  void* data() const override { return const_cast<ParallelValue*>(this); }
  // {"CPU:0": 2, "CPU:1": [3 4]}
  std::string Summary() const override;

 private:
  const absl::Span<const Device* const> devices_;
  const Handles components_;
};

}  // namespace keen

#endif  // KEEN_LIB_DISTRIBUTED_PARALLEL_DEVICE_PARALLEL_VALUE_H_
