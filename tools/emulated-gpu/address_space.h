// Device memory, as running work sees it.
#ifndef KEEN_TOOLS_EMULATED_GPU_ADDRESS_SPACE_H_
#define KEEN_TOOLS_EMULATED_GPU_ADDRESS_SPACE_H_

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace keen::emu {

// What nothing has written yet: a NaN in every float type, and far out of range as an index.
inline constexpr uint64_t kGarbage = 0xFFFB'FFFB'FFFB'FFFB;

inline void FillWithGarbage(std::byte* data, size_t size) {
  size_t done = 0;
  for (; done + sizeof kGarbage <= size; done += sizeof kGarbage) {
    std::memcpy(data + done, &kGarbage, sizeof kGarbage);
  }
  if (done < size) std::memcpy(data + done, &kGarbage, size - done);
}

struct Region {
  bool Contains(uint64_t address, uint64_t bytes) const {
    return address - base < size && bytes <= size - (address - base);
  }
  std::byte* At(uint64_t address) const { return data + (address - base); }

  uint64_t base = 0;
  uint64_t size = 0;
  std::byte* data = nullptr;
};

class AddressSpace {
 public:
  // The allocation that holds these bytes. Fails unless the device may touch them now.
  virtual Region Find(uint64_t address, uint64_t bytes) const = 0;

 protected:
  ~AddressSpace() = default;
};

}  // namespace keen::emu

#endif  // KEEN_TOOLS_EMULATED_GPU_ADDRESS_SPACE_H_
