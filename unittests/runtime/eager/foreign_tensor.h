// A tensor of another library that speaks DLPack.
#ifndef KEEN_UNITTESTS_RUNTIME_EAGER_FOREIGN_TENSOR_H_
#define KEEN_UNITTESTS_RUNTIME_EAGER_FOREIGN_TENSOR_H_

#include "tensorflow/c/eager/dlpack.h"
#include "unittests/c_api/support/loan.h"

namespace keen::test {

// DLManagedTensor, as another library declares it.
struct Managed {
  void* data;
  int32_t device_type = 1;
  int32_t device_id = 0;
  int32_t rank = 3;
  uint8_t code = 2;
  uint8_t bits = 32;
  uint16_t lanes = 1;
  int64_t* shape;
  int64_t* strides = nullptr;
  uint64_t byte_offset = 0;
  void* owner;
  void (*deleter)(Managed*) = [](Managed* self) { ++*static_cast<int*>(self->owner); };
};

// Twos of shape [2,1,3].
struct Foreign {
  Handle Import(TFE_Context* context, TF_Status* status) {
    return Handle(tensorflow::TFE_HandleFromDLPack(&managed, status, context));
  }

  Loan memory{6, 2};
  Dims shape = {2, 1, 3};
  Dims strides = {3, 99, 1};
  int deletions = 0;
  Managed managed{
      .data = memory.data(), .shape = shape.data(), .strides = strides.data(), .owner = &deletions};
};

}  // namespace keen::test

#endif  // KEEN_UNITTESTS_RUNTIME_EAGER_FOREIGN_TENSOR_H_
