// The right operand of a matmul as panels of columns, each with its rows adjacent.
#ifndef KEEN_LIB_EXEC_PACKED_OPERAND_H_
#define KEEN_LIB_EXEC_PACKED_OPERAND_H_

#include <cstdint>

#include "lib/support/buffer.h"

namespace keen {

// Counts are in elements.
struct PackedOperand {
  // The panels of the matrix in `source`, once it has stayed unchanged for a few matmuls; else
  // null, and the kernel packs what it needs as it goes. `byte_offset` is that of the argument.
  Ref<Buffer> Find(Buffer& source, int64_t byte_offset, int max_threads) const;
  // Lets `panels` hold the contents in place of `source`, if the matrix is all of that.
  void Replace(Buffer& source, int64_t byte_offset, const Ref<Buffer>& panels) const;

  int argument;      // of the kernel
  bool is_only_use;  // With the panels, the kernel reads nothing of that argument.
  int64_t element_bytes;
  int64_t offset;
  int64_t depth;
  int64_t depth_stride;
  int64_t columns;
  int64_t column_stride;
  int64_t panel_width;
  int64_t last_panel_width;  // Zeros fill what its columns leave.
};

}  // namespace keen

#endif  // KEEN_LIB_EXEC_PACKED_OPERAND_H_
