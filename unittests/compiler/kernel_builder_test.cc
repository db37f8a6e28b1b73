#include "lib/compiler/kernel/kernel_builder.h"

#include <gtest/gtest.h>

#include "lib/compiler/kernel/ranges.h"

namespace keen::compiler {
namespace {

// A kernel that copies to each point the element at `index`.
Kernel CopyFrom(KernelBuilder builder, Index index) {
  const NodeId load = builder.Add({.kind = Node::kLoad,
                                   .dtype = DType::kF32,
                                   .argument = builder.ArgumentFor(false, 0),
                                   .index = std::move(index)});
  builder.AddStore({load, builder.ArgumentFor(true, 0), builder.Flatten(builder.PointIn({0}))});
  return std::move(builder).Finish();
}

TEST(KernelBuilderTest, AsksToSplitALoopThatAReshapeDivides) {
  KernelBuilder builder({{{24}}});
  builder.Reshaped(builder.PointIn({0}), {4, 6});
  EXPECT_EQ(builder.finer_axes().value_or(std::vector<Axis>(1))[0].extents, (Dims{4, 6}));
}

TEST(KernelBuilderTest, CoordinatesAreLinearOnceTheLoopsFit) {
  KernelBuilder builder({{{4, 6}}});
  const Position position = builder.Reshaped(builder.PointIn({0}), {4, 1, 6});
  EXPECT_FALSE(builder.finer_axes());
  EXPECT_EQ(position.coordinates[0].ToString(), "0 + 1*i0");
  EXPECT_EQ(position.coordinates[1].ToString(), "0");
  EXPECT_EQ(position.coordinates[2].ToString(), "0 + 1*i1");
}

TEST(KernelBuilderTest, DividesAtRunTimeIfNoSplitHelps) {
  KernelBuilder builder({{{2, 3}}});
  const Position position = builder.Reshaped(builder.PointIn({0}), {3, 2});
  EXPECT_FALSE(builder.finer_axes());
  EXPECT_EQ(position.coordinates[0].terms.size(), 1);
}

TEST(RangesTest, FollowQuotientsAndRemainders) {
  KernelBuilder builder({{{35}, false, false}});
  const Position position = builder.Reshaped(builder.PointIn({0}), {5, 7});
  Index index = position.coordinates[1];
  index.AddScaled(position.coordinates[0], 100);
  const Kernel kernel = CopyFrom(std::move(builder), index);
  const auto bounds = [&](Interval steps) {
    const Interval found = Ranges(kernel, {steps}).Of(kernel.nodes.back().index);
    return std::pair<int, int>(found.least, found.greatest);
  };
  EXPECT_EQ(bounds({8, 10}), std::pair(101, 103));
  EXPECT_EQ(bounds({8, 15}), std::pair(100, 206));
}

TEST(KernelBuilderTest, MergesLoopsThatNoIndexTellsApart) {
  EXPECT_EQ(CopyFrom(KernelBuilder({{{4, 6}}}), {0, {6, 1}}).loops.size(), 1);
  EXPECT_EQ(CopyFrom(KernelBuilder({{{4, 6}}}), {0, {1, 4}}).loops.size(), 2);
}

TEST(KernelBuilderTest, OffsetsLeaveTheKernel) {
  const Kernel shifted = CopyFrom(KernelBuilder({{{8}}}), {5, {1}});
  EXPECT_EQ(shifted.ToString(), CopyFrom(KernelBuilder({{{8}}}), {0, {1}}).ToString());
  EXPECT_EQ(shifted.arguments[0].byte_offset, 20);
}

}  // namespace
}  // namespace keen::compiler
