// A custom device that forwards to the CPU, and notes what it was asked.
#ifndef KEEN_UNITTESTS_RUNTIME_EAGER_SPY_H_
#define KEEN_UNITTESTS_RUNTIME_EAGER_SPY_H_

#include "unittests/c_api/support/client.h"

namespace keen::test {

struct Spy {
  struct Box {
    Spy& owner;
    Handle inner;
  };

  static std::string NameOf(int index) {
    return "/job:localhost/replica:0/task:0/device:SPY:" + std::to_string(index);
  }
  static Spy& Of(void* info) { return *static_cast<Spy*>(info); }
  static const Handle& Inner(void* box) { return static_cast<Box*>(box)->inner; }

  static TFE_CustomDeviceTensorHandle Methods() {
    return {
        .num_dims = [](void* box,
                       TF_Status* status) { return TFE_TensorHandleNumDims(Inner(box), status); },
        .dim = [](void* box, int axis,
                  TF_Status* status) { return TFE_TensorHandleDim(Inner(box), axis, status); },
        .deallocator =
            [](void* box) {
              --static_cast<Box*>(box)->owner.live_values;
              delete static_cast<Box*>(box);
            },
        .summarize = [](void*, TF_Status*) { return TF_NewBufferFromString("<boxed>", 7); },
    };
  }

  Box* NewBox(const Handle& inner) {
    ++live_values;
    return new Box{*this, inner};
  }
  TFE_TensorHandle* Wrap(TFE_Context* context, const Handle& inner) {
    return TFE_NewCustomDeviceTensorHandle(context, name.c_str(), inner.dtype(), NewBox(inner),
                                           Methods(), ExpectOk());
  }
  Handle Unwrap(TFE_TensorHandle* borrowed) const {
    const Handle handle(TFE_TensorHandleCopySharingTensor(borrowed, ExpectOk()));
    return handle.device() == name ? Inner(TFE_TensorHandleDevicePointer(handle, ExpectOk()))
                                   : handle;
  }

  static void Execute(const TFE_Op* op, int* count, TFE_TensorHandle** outputs, TF_Status* status,
                      void* info) {
    Spy& spy = Of(info);
    TFE_Context* context = TFE_OpGetContext(op, status);
    spy.log.emplace_back(TFE_OpGetName(op, status));
    spy.requested = TFE_OpGetDevice(op, status);
    Op clone(context, spy.log.back().c_str());
    TFE_OpAddAttrs(clone, TFE_OpGetAttrs(op));
    for (int i = 0; i < TFE_OpGetFlatInputCount(op, status); ++i)
      clone.Input(spy.Unwrap(TFE_OpGetFlatInput(op, i, status)));
    TFE_Execute(clone.On(Cpu(0)), outputs, count, status);
    for (int i = 0; i < *count && TF_GetCode(status) == TF_OK; ++i)
      outputs[i] = spy.Wrap(context, Handle(outputs[i]));
  }

  Status Register(TFE_Context* context) {
    Status status;
    TFE_RegisterCustomDevice(context, callbacks, name.c_str(), this, status);
    return status;
  }

  std::string name = NameOf(0);
  TFE_CustomDevice callbacks{
      .copy_tensor_to_device =
          [](TFE_Context* context, TFE_TensorHandle* handle, TF_Status*, void* info) {
            Of(info).log.emplace_back("on");
            return Of(info).Wrap(context, Of(info).Unwrap(handle));
          },
      .copy_tensor_from_device =
          [](TFE_Context* context, TFE_TensorHandle* handle, const char* target, TF_Status* status,
             void* info) {
            Of(info).log.emplace_back("off");
            return TFE_TensorHandleCopyToDevice(Of(info).Unwrap(handle), context, target, status);
          },
      .execute = Execute,
      .delete_device = [](void* info) { ++Of(info).deletions; },
  };
  std::vector<std::string> log;
  std::string requested;
  int live_values = 0;
  int deletions = 0;
};

}  // namespace keen::test

#endif  // KEEN_UNITTESTS_RUNTIME_EAGER_SPY_H_
