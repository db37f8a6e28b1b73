// Training on several GPUs: each takes a part of every batch and keeps all the weights. Keen finds
// from this that it has to sum their gradients.
#ifndef KEEN_EXAMPLES_FASHION_MNIST_DATA_PARALLEL_H_
#define KEEN_EXAMPLES_FASHION_MNIST_DATA_PARALLEL_H_

#include <optional>
#include <string>

#include "fail.h"
#include "keen/nn.hpp"
#include "steps.h"

namespace fashion_mnist {

class DataParallel {
 public:
  // With a `count` of 0, this changes nothing.
  DataParallel(int count, const nn::Module& model) {
    if (count == 0) return;
    if (const int found = CountGpus(); count > found)
      Fail("--gpus is ", count, ", but there are ", found, " GPUs");
    mesh_ = keen::Mesh({{"data", count}});
    model.Shard(*mesh_, {{"*", {}}});
  }

  // The labels follow the pixels. They stay on the host, where their range is checked.
  Batch Split(const Batch& batch) const {
    return mesh_ ? Batch{mesh_->Shard(batch.pixels, {"data"}), batch.labels} : batch;
  }

 private:
  static int CountGpus() {
    TF_DeviceList* devices = keen::Checked(TFE_ContextListDevices, keen::CurrentContext());
    int count = 0;
    for (int i = 0; i < TF_DeviceListCount(devices); ++i) {
      if (std::string(keen::Checked(TF_DeviceListType, devices, i)) == "GPU") ++count;
    }
    TF_DeleteDeviceList(devices);
    return count;
  }

  std::optional<keen::Mesh> mesh_;
};

}  // namespace fashion_mnist

#endif  // KEEN_EXAMPLES_FASHION_MNIST_DATA_PARALLEL_H_
