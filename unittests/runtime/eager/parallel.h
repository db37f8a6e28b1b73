// A parallel device for tests, made and used with TensorFlow's API alone.
#ifndef KEEN_UNITTESTS_RUNTIME_EAGER_PARALLEL_H_
#define KEEN_UNITTESTS_RUNTIME_EAGER_PARALLEL_H_

#include "tensorflow/c/eager/parallel_device/parallel_device.h"
#include "unittests/runtime/eager/support.h"

namespace keen::test {

struct Parallel {
  static std::string NameOf(int index) {
    return "/job:localhost/replica:0/task:0/device:CUSTOM:" + std::to_string(index);
  }

  explicit Parallel(TFE_Context* owner, const std::vector<std::string>& devices = {Cpu(0), Cpu(1)},
                    int index = 0, TF_Status* status = ExpectOk())
      : context(owner), name(NameOf(index)), size(static_cast<int>(devices.size())) {
    std::vector<const char*> names(size);
    std::ranges::transform(devices, names.begin(), &std::string::c_str);
    TFE_CustomDevice callbacks;
    void* info = nullptr;
    tensorflow::parallel_device::AllocateParallelDevice(name.c_str(), names.data(), size,
                                                        &callbacks, &info);
    TFE_RegisterCustomDevice(context, callbacks, name.c_str(), info, status);
  }

  Op Placed(const char* op, const Handles& inputs = {}) const {
    return Op(context, op, inputs).On(name);
  }
  Handle Run(const char* op, const Handles& inputs) const { return Placed(op, inputs).Run(); }
  Handle Repeat(const Handle& value) const { return Run("_EagerConst", {value}); }

  Op Packing(const Handles& parts) const { return Placed("TPUReplicatedInput").InputList(parts); }
  Handle Pack(const Handles& parts) const { return Packing(parts).Run(); }
  Op Unpacking(const Handle& value, int count) const {
    return Placed("TPUReplicatedOutput", {value}).Int("num_replicas", count);
  }
  Handles Unpack(const Handle& value) const { return Unpacking(value, size).RunAll(size); }

  // Every component's values, one after another.
  std::vector<float> Values(const Handle& value) const {
    std::vector<float> all;
    for (const Handle& part : Unpack(value)) std::ranges::copy(part.values(), back_inserter(all));
    return all;
  }

  TFE_Context* context;
  std::string name;
  int size;
};

}  // namespace keen::test

#endif  // KEEN_UNITTESTS_RUNTIME_EAGER_PARALLEL_H_
