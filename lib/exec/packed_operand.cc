#include "lib/exec/packed_operand.h"

#include <algorithm>

#include "lib/support/rearranged_copies.h"
#include "lib/support/thread_pool.h"

namespace keen {
namespace {

// Contents that change in every step are never packed.
constexpr int kRequestsBeforePacking = 3;
constexpr int64_t kElementsPerThread = 32768;

// Copies a panel from the matrix, or back. Taking a few steps of the depth at a time keeps a
// transposed matrix's lines in the cache.
template <typename Word, bool kPacks>
void CopyPanel(const PackedOperand& layout, int64_t panel, const void* from, void* to) {
  constexpr int64_t kSteps = 16;
  const int64_t first = panel * layout.panel_width;
  const int64_t count = std::min(layout.panel_width, layout.columns - first);
  const int64_t width = first + count == layout.columns ? layout.last_panel_width : count;
  const auto copy = [&](int64_t step, int64_t column, int64_t length) {
    const int64_t in_matrix = step * layout.depth_stride + (first + column) * layout.column_stride;
    const int64_t in_panels = first * layout.depth + step * width + column;
    std::copy_n(static_cast<const Word*>(from) + (kPacks ? in_matrix : in_panels), length,
                static_cast<Word*>(to) + (kPacks ? in_panels : in_matrix));
  };
  if (kPacks && count < width)
    std::fill_n(static_cast<Word*>(to) + first * layout.depth, layout.depth * width, 0);
  if (layout.column_stride == 1) {
    for (int64_t step = 0; step < layout.depth; ++step) copy(step, 0, count);
    return;
  }
  for (int64_t top = 0; top < layout.depth; top += kSteps) {
    for (int64_t column = 0; column < count; ++column) {
      for (int64_t step = top; step < std::min(top + kSteps, layout.depth); ++step)
        copy(step, column, 1);
    }
  }
}

template <bool kPacks>
void CopyPanels(const PackedOperand& layout, const void* from, void* to, int max_threads) {
  const auto copy = layout.element_bytes == 8   ? CopyPanel<uint64_t, kPacks>
                    : layout.element_bytes == 4 ? CopyPanel<uint32_t, kPacks>
                    : layout.element_bytes == 2 ? CopyPanel<uint16_t, kPacks>
                                                : CopyPanel<uint8_t, kPacks>;
  const auto threads =
      std::clamp<int64_t>(layout.depth * layout.columns / kElementsPerThread, 1, max_threads);
  ParallelFor(CeilDiv(layout.columns, layout.panel_width), 1, static_cast<int>(threads),
              [&](int64_t begin, int64_t end, int /*thread*/) {
                for (int64_t panel = begin; panel < end; ++panel) copy(layout, panel, from, to);
              });
}

}  // namespace

Ref<Buffer> PackedOperand::Find(Buffer& source, int64_t byte_offset, int max_threads) const {
  // A broadcast matrix may be far larger than its buffer.
  if (source.client_can_write() || depth > source.size() / element_bytes / columns) return nullptr;
  const int64_t padded_columns = (columns - 1) / panel_width * panel_width + last_panel_width;
  const int64_t start = byte_offset + offset * element_bytes;
  return source.copies().Find({element_bytes, start, depth, depth_stride, columns, column_stride,
                               panel_width, last_panel_width},
                              depth * padded_columns * element_bytes, kRequestsBeforePacking,
                              [&](const void* matrix, void* panels) {
                                CopyPanels<true>(*this, static_cast<const char*>(matrix) + start,
                                                 panels, max_threads);
                              });
}

void PackedOperand::Replace(Buffer& source, int64_t byte_offset, const Ref<Buffer>& panels) const {
  const bool is_dense = (column_stride == 1 && depth_stride == columns) ||
                        (depth_stride == 1 && column_stride == depth);
  if (!source.is_releasable() || !is_dense || byte_offset + offset * element_bytes != 0 ||
      source.size() != depth * columns * element_bytes)
    return;
  source.copies().ReleaseOriginal(panels, [layout = *this](const void* copy, void* original) {
    CopyPanels<false>(layout, copy, original, /*max_threads=*/1);
  });
}

}  // namespace keen
