#include "lib/formats/checkpoint/slice.h"

#include <algorithm>
#include <bit>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "lib/support/elements.h"

namespace keen::checkpoint {
namespace {

// Keys are written so that their bytes sort as their parts do. This is a count below 256.
void AppendCount(std::string& key, size_t count) {
  key += static_cast<char>(count != 0 ? 1 : 0);
  if (count != 0) key += static_cast<char>(count);
}

// Big-endian in n bytes, of which the first n bits are flipped.
void AppendSigned(std::string& key, int64_t number) {
  const int bytes = std::bit_width(static_cast<uint64_t>(number < 0 ? ~number : number)) / 7 + 1;
  const __int128 flipped = number ^ (((__int128{1} << bytes) - 1) << (7 * bytes));
  for (int byte = bytes; byte-- > 0;) key += static_cast<char>(flipped >> (8 * byte));
}

bool ParseExtent(absl::string_view text, proto::TensorSlice::Extent& extent) {
  if (text == "-") return true;
  const std::pair<absl::string_view, absl::string_view> parts =
      absl::StrSplit(text, absl::MaxSplits(',', 1));
  int64_t start = 0;
  int64_t length = 0;
  if (!absl::SimpleAtoi(parts.first, &start) || !absl::SimpleAtoi(parts.second, &length))
    return false;
  extent.set_start(start);
  extent.set_length(length);
  return true;
}

}  // namespace

Box Box::Meet(const Box& other) const {
  Box common = *this;
  for (size_t axis = 0; axis < start.size(); ++axis) {
    common.start[axis] = std::max(start[axis], other.start[axis]);
    const int64_t end = std::min(start[axis] + shape[axis], other.start[axis] + other.shape[axis]);
    common.shape[axis] = std::max<int64_t>(end - common.start[axis], 0);
  }
  return common;
}

absl::StatusOr<std::optional<Slice>> Slice::Parse(absl::string_view text) {
  if (text.empty()) return std::nullopt;
  const std::vector<absl::string_view> words = absl::StrSplit(text, ' ');
  Slice slice;
  bool is_valid = true;
  for (size_t i = 0; i + 1 < words.size(); ++i)
    is_valid &= absl::SimpleAtoi(words[i], &slice.whole.emplace_back());
  for (absl::string_view extent : absl::StrSplit(words.back(), ':'))
    is_valid &= ParseExtent(extent, *slice.extents.add_extent());
  if (is_valid && CheckShape(slice.whole).ok() && slice.ToBox().ok()) return slice;
  return InvalidArgument("shape_and_slices has \"", text,
                         "\"; expected a shape and a part of it, such as \"4 5 0,2:-\"");
}

absl::StatusOr<Box> Slice::ToBox() const {
  if (extents.extent_size() != whole.size())
    return InvalidArgument("a slice of rank ", extents.extent_size(), " is no part of ",
                           ToString(whole));
  Box box;
  for (const proto::TensorSlice::Extent& extent : extents.extent()) {
    const int64_t size = whole[box.start.size()];
    const int64_t start = box.start.emplace_back(extent.start());
    const int64_t length = box.shape.emplace_back(extent.has_length() ? extent.length() : size);
    if (start < 0 || length < 0 || length > size - start)
      return InvalidArgument("a slice lies outside ", ToString(whole));
  }
  return box;
}

std::string Slice::Key(absl::string_view tensor_name) const {
  std::string key;
  AppendCount(key, 0);
  for (const char byte : tensor_name) {
    key += byte;
    if (byte == '\0' || byte == '\xff') key += static_cast<char>(~byte);
  }
  key.append({'\0', '\1'});
  AppendCount(key, whole.size());
  for (const proto::TensorSlice::Extent& extent : extents.extent()) {
    AppendSigned(key, extent.start());
    AppendSigned(key, extent.has_length() ? extent.length() : -1);
  }
  return key;
}

void CopyBox(const Box& part, const HostTensor& from, const Box& from_box, const HostTensor& to,
             const Box& to_box) {
  const int64_t count = ElementCount(part.shape);
  const int64_t row_length = part.shape.empty() ? 1 : part.shape.back();
  const Dims from_strides = RowMajorStrides(from_box.shape);
  const Dims to_strides = RowMajorStrides(to_box.shape);
  for (int64_t first = 0; first < count; first += row_length) {
    int64_t source = 0;
    int64_t target = 0;
    int64_t rest = first;
    for (size_t axis = part.shape.size(); axis-- > 0; rest /= part.shape[axis]) {
      const int64_t coordinate = part.start[axis] + rest % part.shape[axis];
      source += (coordinate - from_box.start[axis]) * from_strides[axis];
      target += (coordinate - to_box.start[axis]) * to_strides[axis];
    }
    CopyElements(from, source, row_length, to, target);
  }
}

}  // namespace keen::checkpoint
