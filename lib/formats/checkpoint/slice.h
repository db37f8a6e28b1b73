// Parts of a tensor, which a checkpoint may hold apart, as it does for a partitioned variable.
#ifndef KEEN_LIB_FORMATS_CHECKPOINT_SLICE_H_
#define KEEN_LIB_FORMATS_CHECKPOINT_SLICE_H_

#include <optional>
#include <string>

#include "lib/formats/protos/bundle.pb.h"
#include "lib/support/host_tensor.h"

namespace keen::checkpoint {

struct Box {
  // What the two have in common. It may be empty.
  Box Meet(const Box& other) const;

  Dims start;
  Dims shape;
};

struct Slice {
  // "4 5 0,2:-" is two rows, from row 0, of a [4,5] tensor. Nothing for an empty text.
  static absl::StatusOr<std::optional<Slice>> Parse(absl::string_view text);

  // INVALID_ARGUMENT unless it lies within the tensor.
  absl::StatusOr<Box> ToBox() const;
  // Of its entry in the index.
  std::string Key(absl::string_view tensor_name) const;

  Dims whole;
  proto::TensorSlice extents;
};

// Copies `part`, which lies in both boxes, between the tensors that hold those.
void CopyBox(const Box& part, const HostTensor& from, const Box& from_box, const HostTensor& to,
             const Box& to_box);

}  // namespace keen::checkpoint

#endif  // KEEN_LIB_FORMATS_CHECKPOINT_SLICE_H_
