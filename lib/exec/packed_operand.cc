#include "lib/exec/packed_operand.h"

#include <algorithm>
#include <cstring>

#include "lib/support/rearranged_copies.h"

namespace keen {
namespace {

template <typename Word>
void Pack(const PackedOperand& layout, const void* matrix, void* panels) {
  auto* to = static_cast<Word*>(panels);
  for (int64_t first = 0; first < layout.columns; first += layout.panel_width) {
    const int64_t count = std::min(layout.panel_width, layout.columns - first);
    const int64_t width = first + count == layout.columns ? layout.last_panel_width : count;
    for (int64_t step = 0; step < layout.depth; ++step, to += width) {
      const Word* from = static_cast<const Word*>(matrix) + step * layout.depth_stride +
                         first * layout.column_stride;
      if (layout.column_stride == 1) {
        std::copy_n(from, count, to);
      } else {
        for (int64_t i = 0; i < count; ++i) to[i] = from[i * layout.column_stride];
      }
      std::fill(to + count, to + width, 0);
    }
  }
}

}  // namespace

Ref<Buffer> PackedOperand::Find(Buffer& source, int64_t byte_offset) const {
  const int64_t padded_columns = (columns - 1) / panel_width * panel_width + last_panel_width;
  // A broadcast matrix may be far larger than its buffer.
  if (source.client_can_write() || depth > RearrangedCopies::kMaxTotalBytes / padded_columns)
    return nullptr;
  const int64_t start = byte_offset + offset * element_bytes;
  const auto pack = element_bytes == 8   ? Pack<uint64_t>
                    : element_bytes == 4 ? Pack<uint32_t>
                    : element_bytes == 2 ? Pack<uint16_t>
                                         : Pack<uint8_t>;
  return source.copies().Find(
      {element_bytes, start, depth, depth_stride, columns, column_stride, panel_width,
       last_panel_width},
      depth * padded_columns * element_bytes,
      [&](void* panels) { pack(*this, static_cast<const char*>(source.data()) + start, panels); });
}

}  // namespace keen
