#include "lib/exec/packed_operand.h"

#include <algorithm>

#include "lib/support/rearranged_copies.h"
#include "lib/support/thread_pool.h"
#include "lib/support/transpose.h"

namespace keen {
namespace {

// Contents that change in every step are never packed.
constexpr int kRequestsBeforePacking = 3;
constexpr int64_t kElementsPerThread = 32768;

// Copies a panel from the matrix, or back.
template <typename Word, bool kPacks>
void CopyPanel(const PackedOperand& layout, int64_t panel, const void* from, void* to) {
  const int64_t first = panel * layout.panel_width;
  const int64_t count = std::min(layout.panel_width, layout.columns - first);
  const int64_t width = first + count == layout.columns ? layout.last_panel_width : count;
  const int64_t in_matrix = first * layout.column_stride;
  const int64_t in_panels = first * layout.depth;
  const Word* const source = static_cast<const Word*>(from) + (kPacks ? in_matrix : in_panels);
  Word* const target = static_cast<Word*>(to) + (kPacks ? in_panels : in_matrix);
  if (kPacks && count < width) std::fill_n(target, layout.depth * width, 0);
  if (layout.depth_stride == 1) {
    return kPacks
               ? TransposeMatrix(count, layout.depth, source, layout.column_stride, target, width)
               : TransposeMatrix(layout.depth, count, source, width, target, layout.column_stride);
  }
  const int64_t run = layout.column_stride == 1 ? count : 1;
  for (int64_t step = 0; step < layout.depth; ++step) {
    for (int64_t column = 0; column < count; column += run) {
      const int64_t apart = step * layout.depth_stride + column * layout.column_stride;
      const int64_t packed = step * width + column;
      std::copy_n(source + (kPacks ? apart : packed), run, target + (kPacks ? packed : apart));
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
