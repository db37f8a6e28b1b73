// A file that is read must be written and read again to the same values.
#include "lib/formats/tensor_files/npy.h"

#include "test/fuzz/fuzzer.h"

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace keen;
  using namespace keen::tensor_files;
  const auto write = [](const HostTensor& tensor) {
    const absl::StatusOr<EncodedNpy> encoded = EncodeNpy(tensor);
    fuzz::Expect(encoded.ok(), "what was read can be written");
    return absl::StrCat(encoded->header, encoded->data());
  };
  const absl::StatusOr<HostTensor> tensor = ParseNpy({reinterpret_cast<const char*>(data), size});
  if (!tensor.ok()) return 0;
  const std::string written = write(*tensor);
  const absl::StatusOr<HostTensor> again = ParseNpy(written);
  fuzz::Expect(again.ok() && write(*again) == written, "what was written reads back");
  return 0;
}
