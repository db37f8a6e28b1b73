#include "lib/compiler/kernel/symbols.h"

#include <tuple>

#include "absl/container/flat_hash_map.h"

namespace keen::compiler {

Symbols Symbols::With(DimSpan values) const {
  Symbols refined(values_);
  absl::flat_hash_map<std::tuple<int, int64_t, int64_t>, int> known;
  for (size_t i = 0; i < values.size(); ++i) {
    if (symbols_[i] == kFixed && values[i] == values_[i]) continue;
    const auto [entry, is_new] =
        known.try_emplace({symbols_[i], values_[i], values[i]}, refined.count());
    if (is_new) refined.first_positions_.push_back(i);
    refined.symbols_[i] = entry->second;
  }
  return refined;
}

std::optional<size_t> Symbols::FindMismatch(DimSpan values) const {
  for (size_t i = 0; i < values.size(); ++i) {
    if (values[i] != (symbols_[i] == kFixed ? values_[i] : values[first_positions_[symbols_[i]]]))
      return i;
  }
  return std::nullopt;
}

std::vector<int64_t> Symbols::Bind(DimSpan values) const {
  std::vector<int64_t> bound;
  bound.reserve(first_positions_.size());
  for (const size_t position : first_positions_) bound.push_back(values[position]);
  return bound;
}

}  // namespace keen::compiler
