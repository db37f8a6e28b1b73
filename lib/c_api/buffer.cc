#include <cstring>
#include <memory>

#include "lib/c_api/boundary.h"

namespace keen::c_api {

void FillBuffer(TF_Buffer& buffer, absl::string_view bytes) {
  char* copy = new char[bytes.size()];
  bytes.copy(copy, bytes.size());
  if (buffer.data_deallocator != nullptr)
    buffer.data_deallocator(const_cast<void*>(buffer.data), buffer.length);
  buffer = {copy, bytes.size(), [](void* data, size_t) { delete[] static_cast<char*>(data); }};
}

}  // namespace keen::c_api

TF_Buffer* TF_NewBuffer() { return new (std::nothrow) TF_Buffer{}; }

TF_Buffer* TF_NewBufferFromString(const void* data, size_t length) {
  return keen::c_api::Guard<TF_Buffer*>(nullptr, nullptr, [&]() -> absl::StatusOr<TF_Buffer*> {
    if (length != 0) KEEN_REQUIRE_NON_NULL(data);
    auto buffer = std::make_unique<TF_Buffer>();
    keen::c_api::FillBuffer(*buffer, {static_cast<const char*>(data), length});
    return buffer.release();
  });
}

void TF_DeleteBuffer(TF_Buffer* buffer) {
  if (buffer != nullptr && buffer->data_deallocator != nullptr) {
    buffer->data_deallocator(const_cast<void*>(buffer->data), buffer->length);
  }
  delete buffer;
}

TF_Buffer TF_GetBuffer(TF_Buffer* buffer) { return buffer != nullptr ? *buffer : TF_Buffer{}; }
