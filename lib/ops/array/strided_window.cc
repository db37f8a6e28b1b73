#include "lib/ops/array/strided_window.h"

#include <algorithm>
#include <bit>
#include <optional>

namespace keen::ops {
namespace {

// One bit for each entry of the subscript.
class Mask {
 public:
  Mask(const OpContext& op, absl::string_view name) {
    const int64_t value = op.attr<int64_t>(name);
    Require(value == static_cast<int32_t>(value), name, " is ", value, "; expected 32 bits");
    bits_ = static_cast<uint32_t>(value);
  }

  bool operator[](int entry) const { return entry < 32 && (bits_ >> entry & 1) != 0; }
  int count() const { return std::popcount(bits_); }

 private:
  uint32_t bits_;
};

// Adds to a window what the subscript says of each axis in turn.
class WindowResolver {
 public:
  explicit WindowResolver(DimSpan shape) : shape_(shape) {}

  int remaining_axes() const { return static_cast<int>(shape_.size() - window_.sizes.size()); }

  void AddNewAxis() { window_.result_shape.push_back(1); }

  void TakeWhole(int axis_count) {
    for (int i = 0; i < axis_count; ++i) TakeRange(std::nullopt, std::nullopt, 1);
  }

  void TakeIndex(int64_t index) {
    const int64_t size = NextSize();
    Require(index >= -size && index < size, "index ", index, " is out of range for axis ",
            window_.sizes.size(), " of ", shape_);
    Take(index < 0 ? index + size : index, 1, 1);
  }

  void TakeRange(std::optional<int64_t> begin, std::optional<int64_t> end, int64_t stride) {
    const int64_t size = NextSize();
    const bool is_forward = stride > 0;
    const int64_t lowest = is_forward ? 0 : -1;
    const int64_t highest = lowest + size;
    const auto resolve = [&](std::optional<int64_t> position, int64_t if_omitted) {
      if (!position) return if_omitted;
      return std::clamp(*position < 0 ? *position + size : *position, lowest, highest);
    };
    const int64_t first = resolve(begin, is_forward ? lowest : highest);
    const int64_t distance = resolve(end, is_forward ? highest : lowest) - first;
    const bool is_empty = is_forward ? distance <= 0 : distance >= 0;
    const int64_t count = is_empty ? 0 : CeilDiv(distance, stride);
    Take(is_empty ? 0 : first, count, count > 1 ? stride : 1);
    window_.result_shape.push_back(count);
  }

  const StridedWindow& window() const { return window_; }

 private:
  int64_t NextSize() const {
    Require(remaining_axes() > 0, "too many indices for shape ", shape_);
    return shape_[window_.sizes.size()];
  }

  void Take(int64_t start, int64_t count, int64_t stride) {
    window_.starts.push_back(start);
    window_.sizes.push_back(count);
    window_.strides.push_back(stride);
  }

  DimSpan shape_;
  StridedWindow window_;
};

}  // namespace

void AddSliceMasks(OpDefBuilder& definition) {
  for (const char* name :
       {"begin_mask", "end_mask", "ellipsis_mask", "new_axis_mask", "shrink_axis_mask"}) {
    definition.Attr(name, int64_t{0});
  }
}

StridedWindow ResolveWindow(const OpContext& op, int begin_argument, DimSpan shape) {
  const Dims begin = op.constant(begin_argument).OfRank(1).Ints();
  const int entries = static_cast<int>(begin.size());
  const Dims end = op.constant(begin_argument + 1).OfShape({entries}).Ints();
  const Dims strides = op.constant(begin_argument + 2).OfShape({entries}).Ints();
  const Mask omits_begin(op, "begin_mask");
  const Mask omits_end(op, "end_mask");
  const Mask is_ellipsis(op, "ellipsis_mask");
  const Mask is_new_axis(op, "new_axis_mask");
  const Mask is_index(op, "shrink_axis_mask");
  Require(is_ellipsis.count() <= 1, "ellipsis_mask has more than one bit set");

  WindowResolver resolver(shape);
  for (int i = 0; i < entries; ++i) {
    if (is_ellipsis[i]) {
      int axes_after = 0;
      for (int later = i + 1; later < entries; ++later) axes_after += is_new_axis[later] ? 0 : 1;
      resolver.TakeWhole(resolver.remaining_axes() - axes_after);
    } else if (is_new_axis[i]) {
      resolver.AddNewAxis();
    } else if (is_index[i]) {
      Require(strides[i] > 0, "strides[", i, "] is ", strides[i],
              "; an index needs a positive one");
      resolver.TakeIndex(begin[i]);
    } else {
      Require(strides[i] != 0, "strides[", i, "] is 0");
      resolver.TakeRange(omits_begin[i] ? std::nullopt : std::optional(begin[i]),
                         omits_end[i] ? std::nullopt : std::optional(end[i]), strides[i]);
    }
  }
  resolver.TakeWhole(resolver.remaining_axes());
  return resolver.window();
}

}  // namespace keen::ops
