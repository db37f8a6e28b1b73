#include "tensorflow/c/eager/dlpack.h"

#include <algorithm>
#include <array>

#include "lib/c_api/boundary.h"
#include "lib/runtime/device/residence.h"
#include "lib/runtime/eager/client_memory.h"

using namespace keen;
using namespace keen::c_api;

namespace {

// The layout of DLPack's unversioned DLManagedTensor.
struct ManagedTensor {
  void* data;
  int32_t device_type;
  int32_t device_id;
  int32_t rank;
  uint8_t code;
  uint8_t bits;
  uint16_t lanes;
  int64_t* shape;
  int64_t* strides;  // in elements; null if compact and row-major
  uint64_t byte_offset;
  void* owner;
  void (*deleter)(ManagedTensor*);
};

constexpr int32_t kCpu = 1;
constexpr int32_t kCuda = 2;

// By DLPack's type code. 3 is for opaque handles.
constexpr std::array<DTypeSet, 7> kTypesOfCode = {
    kSignedTypes,  kUnsignedTypes, kFloatTypes - DType::kBF16, {}, DType::kBF16,
    kComplexTypes, DType::kBool};

// The consumer may write to the memory, as the holder of any TF_Tensor may. This one may be on a
// GPU.
struct Export {
  std::unique_ptr<TF_Tensor> tensor;
  Dims strides;
  ManagedTensor managed;
};

absl::StatusOr<void*> ToDLPack(TFE_TensorHandle* handle) {
  KEEN_REQUIRE_NON_NULL(handle);
  const Handle& self = *Unwrap(handle);
  // Fails for a value that is not on a physical device.
  KEEN_ASSIGN_OR_RETURN(const Tensor* tensor, AwaitForReading(self));
  const auto* types = std::ranges::find_if(
      kTypesOfCode, [&](DTypeSet dtypes) { return dtypes.Contains(self.dtype()); });
  if (types == kTypesOfCode.end())
    return InvalidArgument("DLPack has no type for ", Name(self.dtype()));

  auto exported = std::make_unique<Export>();
  const Device& device = tensor->backing_device();
  Accelerator* const gpu = device.accelerator;
  HostTensor exposed{tensor->type};
  KEEN_ASSIGN_OR_RETURN(exposed.buffer, ExposeToClient(self, *tensor, gpu));
  exported->tensor = std::make_unique<TF_Tensor>(std::move(exposed), TF_Tensor::AlreadyCounted{});
  HostTensor& value = exported->tensor->value;
  exported->strides = RowMajorStrides(value.type.shape);
  exported->managed = {
      .data = PointerTo(*value.buffer),
      .device_type = gpu != nullptr ? kCuda : kCpu,
      .device_id = gpu != nullptr ? gpu->ordinal() : device.spec.index.value_or(0),
      .rank = value.type.rank(),
      .code = static_cast<uint8_t>(types - kTypesOfCode.begin()),
      .bits = static_cast<uint8_t>(8 * ByteWidth(self.dtype())),
      .lanes = 1,
      .shape = value.type.shape.data(),
      .strides = exported->strides.data(),
      .owner = exported.get(),
      .deleter = [](ManagedTensor* managed) { delete static_cast<Export*>(managed->owner); },
  };
  return &exported.release()->managed;
}

absl::StatusOr<TF_DataType> DTypeOf(const ManagedTensor& managed) {
  for (int raw = 0; raw < kDTypeCount && managed.code < kTypesOfCode.size(); ++raw) {
    if (kTypesOfCode[managed.code].Contains(DType{raw}) &&
        8 * ByteWidth(DType{raw}) == managed.bits && managed.lanes == 1)
      return static_cast<TF_DataType>(raw);
  }
  return InvalidArgument("there is no dtype for DLPack's code ", managed.code, " with ",
                         managed.bits, " bits and ", managed.lanes, " lanes");
}

absl::Status CheckCompact(const ManagedTensor& managed, const TensorType& type) {
  if (managed.byte_offset != 0)
    return InvalidArgument("byte_offset is ", managed.byte_offset, "; expected 0");
  if (managed.strides == nullptr || type.element_count() == 0) return absl::OkStatus();
  const Dims compact = RowMajorStrides(type.shape);
  for (int axis = 0; axis < type.rank(); ++axis) {
    if (type.shape[axis] == 1 || managed.strides[axis] == compact[axis]) continue;
    return InvalidArgument("the strides of ", ToString(type), " are ",
                           ToString(DimSpan(managed.strides, type.rank())), "; expected ",
                           ToString(compact));
  }
  return absl::OkStatus();
}

absl::StatusOr<const Device*> DeviceOf(const ManagedTensor& managed, const Placement& placement) {
  if (managed.device_type == kCpu) return placement.devices().front();
  if (managed.device_type != kCuda)
    return InvalidArgument("DLPack's device type is ", managed.device_type, "; expected ", kCpu,
                           ", the CPU, or ", kCuda, ", CUDA");
  KEEN_RETURN_IF_ERROR(placement.FindGpus());
  for (const Device* device : placement.devices()) {
    if (device->accelerator != nullptr && device->accelerator->ordinal() == managed.device_id)
      return device;
  }
  return InvalidArgument("DLPack's tensor is on CUDA device ", managed.device_id,
                         ", which is not among the context's ", placement.gpus().size(), " GPUs");
}

// After a failure the caller still owns the tensor.
absl::StatusOr<Ref<Buffer>> Borrow(ManagedTensor* managed, size_t bytes, Accelerator* gpu) {
  const auto release = [](void* /*data*/, size_t /*size*/, void* argument) {
    const std::unique_ptr<ManagedTensor*> owned(static_cast<ManagedTensor**>(argument));
    tensorflow::TFE_CallDLManagedTensorDeleter(*owned);
  };
  auto* owned = new ManagedTensor*(nullptr);
  KEEN_ASSIGN_OR_RETURN(
      Ref<Buffer> buffer,
      gpu != nullptr ? gpu->Borrow(managed->data, bytes, release, static_cast<void*>(owned))
                     : Buffer::Borrow(managed->data, bytes, release, static_cast<void*>(owned)));
  *owned = managed;
  return buffer;
}

absl::StatusOr<TFE_TensorHandle*> FromDLPack(ManagedTensor* managed, TFE_Context* context) {
  KEEN_REQUIRE_NON_NULL(managed);
  KEEN_REQUIRE_NON_NULL(context);
  KEEN_ASSIGN_OR_RETURN(const Device* device, DeviceOf(*managed, Unwrap(context)->placement()));
  KEEN_ASSIGN_OR_RETURN(const TF_DataType dtype, DTypeOf(*managed));
  KEEN_ASSIGN_OR_RETURN(TensorType type, ReadTensorType(dtype, managed->shape, managed->rank));
  KEEN_RETURN_IF_ERROR(CheckCompact(*managed, type));
  KEEN_RETURN_IF_ERROR(CheckMemoryFits(type, managed->data, type.byte_size()));
  KEEN_ASSIGN_OR_RETURN(Ref<Buffer> buffer, Borrow(managed, type.byte_size(), device->accelerator));
  return Wrap(HandleFromHost({std::move(type), std::move(buffer)}, *device).release());
}

}  // namespace

namespace tensorflow {

void* TFE_HandleToDLPack(TFE_TensorHandle* handle, TF_Status* status) {
  return Guard<void*>(status, nullptr, [&] { return ToDLPack(handle); });
}

TFE_TensorHandle* TFE_HandleFromDLPack(void* managed, TF_Status* status, TFE_Context* context) {
  return Guard<TFE_TensorHandle*>(
      status, nullptr, [&] { return FromDLPack(static_cast<ManagedTensor*>(managed), context); });
}

// The deleter takes the producer's own declaration of the struct.
#if defined(__clang__)
[[clang::no_sanitize("function")]]
#endif
void TFE_CallDLManagedTensorDeleter(void* managed) {
  auto* tensor = static_cast<ManagedTensor*>(managed);
  if (tensor != nullptr && tensor->deleter != nullptr) tensor->deleter(tensor);
}

}  // namespace tensorflow
