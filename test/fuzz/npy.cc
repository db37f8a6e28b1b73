// A file that is read must be written and read again to the same values.
#include "tools/keen-run/npy.h"

#include "test/fuzz/fuzzer.h"

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace keen;
  const absl::StatusOr<HostTensor> tensor =
      tools::ParseNpy({reinterpret_cast<const char*>(data), size});
  if (!tensor.ok()) return 0;
  const std::string written = tools::EncodeNpy(*tensor);
  const absl::StatusOr<HostTensor> again = tools::ParseNpy(written, tensor->type);
  fuzz::Expect(again.ok() && tools::EncodeNpy(*again) == written, "what was written reads back");
  return 0;
}
