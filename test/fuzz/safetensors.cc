// A safetensors file, or an index of shards.
#include <cstring>

#include "lib/formats/tensor_files/foreign_file.h"
#include "test/fuzz/round_trip.h"
#include "test/fuzz/scratch.h"

namespace keen::fuzz {
namespace {

// With the length of the header made right, or few mutations of its JSON would get past that.
std::string Mended(std::string file) {
  const size_t last = file.rfind('}');
  if (last == std::string::npos || last < sizeof(uint64_t)) return file;
  const uint64_t length = last + 1 - sizeof length;
  std::memcpy(file.data(), &length, sizeof length);
  return file;
}

constexpr std::string_view kShardHeader = R"({"a":{"dtype":"U8","shape":[],"data_offsets":[0,1]}})";

}  // namespace
}  // namespace keen::fuzz

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace keen::fuzz;
  static const std::string kShard =
      WriteScratch("shard", Mended(std::string(8, ' ').append(kShardHeader) + "\1"));
  const std::string file(reinterpret_cast<const char*>(data), size);
  if (keen::tensor_files::IsZip(file)) return 0;
  const std::string copy = ScratchPath("copy.safetensors");
  CheckRoundTrip(WriteScratch("input.safetensors", file), copy);
  CheckRoundTrip(WriteScratch("input.safetensors", Mended(file)), copy);
  CheckRoundTrip(WriteScratch("input.json", file), copy);
  return 0;
}
