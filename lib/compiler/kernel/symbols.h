// Which numbers of a list vary from one time to the next, and which of those are always equal.
#ifndef KEEN_LIB_COMPILER_KERNEL_SYMBOLS_H_
#define KEEN_LIB_COMPILER_KERNEL_SYMBOLS_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "lib/support/tensor_type.h"

namespace keen::compiler {

// Each position is either fixed at the one value that it has had, or has a symbol. Two positions
// have the same symbol if they have had the same values.
class Symbols {
 public:
  static constexpr int kFixed = -1;

  // Every position is fixed.
  explicit Symbols(std::vector<int64_t> values)
      : values_(std::move(values)), symbols_(values_.size(), kFixed) {}

  // The same, having also seen `values`, of which there are as many.
  Symbols With(DimSpan values) const;

  // Symbols are numbered in the order of their first positions.
  int count() const { return static_cast<int>(first_positions_.size()); }
  int at(size_t position) const { return symbols_[position]; }
  size_t first_position(int symbol) const { return first_positions_[symbol]; }
  // The first list that it has seen.
  DimSpan values() const { return values_; }

  // The first position of `values` that has not its fixed value, or not that of its symbol. They
  // may be only the start of a list.
  std::optional<size_t> FindMismatch(DimSpan values) const;
  // What each symbol stands for in `values`.
  std::vector<int64_t> Bind(DimSpan values) const;

 private:
  std::vector<int64_t> values_;
  std::vector<int> symbols_;
  std::vector<size_t> first_positions_;
};

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_KERNEL_SYMBOLS_H_
