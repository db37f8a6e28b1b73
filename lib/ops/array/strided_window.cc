#include "lib/ops/array/strided_window.h"

#include <algorithm>
#include <bit>
#include <optional>

namespace keen::ops {
namespace {

// One bit for each entry of the subscript.
class Mask {
 public:
  Mask(const Signature& op, absl::string_view name) {
    const int64_t value = op.attr<int64_t>(name);
    Require(value == static_cast<int32_t>(value), name, " is ", value, "; expected 32 bits");
    bits_ = static_cast<uint32_t>(value);
  }

  bool operator[](int entry) const { return entry < 32 && (bits_ >> entry & 1) != 0; }
  int count() const { return std::popcount(bits_); }

 private:
  uint32_t bits_;
};

// Adds to a window what the subscript says of each axis in turn. If a size is -1, or a number of
// the subscript is unknown, only the window's result shape means anything.
class WindowResolver {
 public:
  explicit WindowResolver(DimSpan shape) : shape_(shape) {}

  int remaining_axes() const { return static_cast<int>(shape_.size() - window_.sizes.size()); }

  void AddNewAxis() { window_.result_shape.push_back(1); }

  void TakeWhole(int axis_count) {
    for (int i = 0; i < axis_count; ++i) TakeRange(std::nullopt, std::nullopt, 1);
  }

  void TakeIndex(Size index) {
    const int64_t size = NextSize();
    if (size < 0 || !index.is_known()) return Take(0, 1, 1);
    Require(*index >= -size && *index < size, "index ", *index, " is out of range for axis ",
            window_.sizes.size(), " of ", shape_);
    Take(*index < 0 ? *index + size : *index, 1, 1);
  }

  void TakeRange(std::optional<Size> begin, std::optional<Size> end, Size step) {
    const int64_t size = NextSize();
    if (size < 0 || !step.is_known() || !begin.value_or(0).is_known() ||
        !end.value_or(0).is_known()) {
      window_.result_shape.push_back(size == 0 ? 0 : -1);
      return Take(0, -1, 1);
    }
    const int64_t stride = *step;
    const bool is_forward = stride > 0;
    const int64_t lowest = is_forward ? 0 : -1;
    const int64_t highest = lowest + size;
    const auto resolve = [&](std::optional<Size> given, int64_t if_omitted) {
      if (!given) return if_omitted;
      const int64_t position = **given;
      return std::clamp(position < 0 ? position + size : position, lowest, highest);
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

using Numbers = absl::InlinedVector<Size, 6>;

StridedWindow Resolve(const Signature& op, DimSpan shape, const Numbers& begin, const Numbers& end,
                      const Numbers& strides) {
  const Mask omits_begin(op, "begin_mask");
  const Mask omits_end(op, "end_mask");
  const Mask is_ellipsis(op, "ellipsis_mask");
  const Mask is_new_axis(op, "new_axis_mask");
  const Mask is_index(op, "shrink_axis_mask");
  Require(is_ellipsis.count() <= 1, "ellipsis_mask has more than one bit set");

  const int entries = static_cast<int>(begin.size());
  WindowResolver resolver(shape);
  for (int i = 0; i < entries; ++i) {
    if (is_ellipsis[i]) {
      int axes_after = 0;
      for (int later = i + 1; later < entries; ++later) axes_after += is_new_axis[later] ? 0 : 1;
      resolver.TakeWhole(resolver.remaining_axes() - axes_after);
    } else if (is_new_axis[i]) {
      resolver.AddNewAxis();
    } else if (is_index[i]) {
      Require(strides[i].value_or(1) > 0, "strides[", i, "] is ", *strides[i],
              "; an index needs a positive one");
      resolver.TakeIndex(begin[i]);
    } else {
      Require(!strides[i].Is(0), "strides[", i, "] is 0");
      resolver.TakeRange(omits_begin[i] ? std::nullopt : std::optional(begin[i]),
                         omits_end[i] ? std::nullopt : std::optional(end[i]), strides[i]);
    }
  }
  resolver.TakeWhole(resolver.remaining_axes());
  return resolver.window();
}

}  // namespace

void AddSliceMasks(OpDefBuilder& definition) {
  for (const char* name :
       {"begin_mask", "end_mask", "ellipsis_mask", "new_axis_mask", "shrink_axis_mask"}) {
    definition.Attr(name, int64_t{0});
  }
}

StridedWindow ResolveWindow(const OpContext& op, int begin_argument, DimSpan shape) {
  const int64_t entries = std::ssize(op.constant(begin_argument).OfRank(1).Ints());
  const auto numbers = [&](int offset) {
    Numbers result;
    for (const int64_t number : op.constant(begin_argument + offset).OfShape({entries}).Ints())
      result.emplace_back(std::max(number, -INT64_MAX));
    return result;
  };
  return Resolve(op.signature(), shape, numbers(0), numbers(1), numbers(2));
}

void StridedSliceShape(ShapeContext& op) {
  const PartialShape subscript =
      Unwrap(Merge(op.shape(1), Unwrap(Merge(op.shape(2), op.shape(3)))));
  const PartialShape entries = OfRank(SizeAt(subscript, 0));
  if (!op.shape(0).has_rank || !entries.has_rank) return;
  const auto numbers = [&](int argument) {
    Numbers result(entries.sizes.size());
    for (int i = 0; i < result.size(); ++i) result[i] = op.input(argument).Element(i);
    return result;
  };
  op.Return({true, Resolve(op.signature(), op.shape(0).sizes, numbers(1), numbers(2), numbers(3))
                       .result_shape});
}

}  // namespace keen::ops
