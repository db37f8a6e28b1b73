// A .npz file.
#include "lib/formats/tensor_files/foreign_file.h"
#include "test/fuzz/round_trip.h"
#include "test/fuzz/scratch.h"

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace keen::fuzz;
  const std::string file(reinterpret_cast<const char*>(data), size);
  if (keen::tensor_files::IsZip(file))
    CheckRoundTrip(WriteScratch("input.npz", file), ScratchPath("copy.npz"));
  return 0;
}
