#include "unittests/ops/gradients/finite_differences.h"

namespace keen::ops {
namespace {

GradientCases Cases() {
  return {
      {"DeepCopy", {Floats({2})}},
      {"GuaranteeConst", {Floats({2})}},
      {"BroadcastTo", {Floats({3, 1}), Ints({2, 3, 2})}},
      {"ConcatV2", {Floats({2, 1}), Floats({2, 0}), Floats({2, 3}), Int(-1)}},
      {"ExpandDims", {Floats({3}), Int(0)}},
      {"Fill", {Ints({2, 3}), Floats({})}},
      {"GatherV2", {Floats({4, 2}), Ints({3, 0, 3}), Int(0)}},
      {"GatherV2", {Floats({2, 3, 2}), Ints({2, 2}, {1, 1, 0, 2}), Int(1)}},
      {"GatherV2", {Floats({2, 3}), Ints({2, 2}, {1, 1, 0, 2}), Int(1)}, {{"batch_dims", 1}}},
      {"Identity", {Floats({3})}},
      {"IdentityN", {Floats({3}), Int(4), Floats({})}},
      {"Pack", {Floats({2}), Floats({2}), Floats({2})}, {{"axis", 1}}},
      {"Pad", {Floats({2, 2}), Ints({2, 2}, {1, 0, 2, 1})}},
      {"Reshape", {Floats({2, 3}), Ints({-1, 2})}},
      {"Slice", {Floats({4, 3}), Ints({1, 2}), Ints({2, 1})}},
      {"Split", {Int(1), Floats({2, 6})}, {{"num_split", 3}}},
      {"Squeeze", {Floats({1, 3, 1})}},
      {"StridedSlice", {Floats({6, 5}), Ints({1, 4}), Ints({6, 0}), Ints({2, -3})}},
      {"StridedSlice", {Floats({4}), Ints({3}), Ints({0}), Ints({-1})}, {{"end_mask", 1}}},
      {"StridedSlice",
       {Floats({3, 2}), Ints({1}), Ints({2}), Ints({1})},
       {{"shrink_axis_mask", 1}}},
      {"Tile", {Floats({2, 1, 2}), Ints({2, 3, 1})}},
      {"Transpose", {Floats({2, 3, 2}), Ints({1, 2, 0})}},
      {"Unpack", {Floats({2, 3})}, {{"num", 3}, {"axis", 1}}},
  };
}

const GradientTable kTable(Cases);

}  // namespace
}  // namespace keen::ops
