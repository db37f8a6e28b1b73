#include "dialects/keen/transforms/index_analysis.h"

#include "absl/strings/str_join.h"
#include "dialects/keen/ir/program_conversion.h"
#include "dialects/keen/transforms/strided_view.h"
#include "gmock/gmock.h"

namespace keen::ir {
namespace {

using enum Opcode;

TEST(RowLayout, MergesNeighboursAndDropsUnitAxes) {
  const RowLayout layout = RowLayout::Of({2, 3, 1, 4, 5}, {3, 4});
  EXPECT_EQ(layout, RowLayout::Of({6, 20}, {1}));
  EXPECT_EQ(layout.row_count(), 6);
  EXPECT_EQ(layout.row_length(), 20);
}

TEST(RowLayout, RowsAreNotColumns) {
  EXPECT_NE(RowLayout::Of({4, 4}, {0}), RowLayout::Of({4, 4}, {1}));
}

TEST(RowLayout, ABroadcastMatchesTheReductionThatItUndoes) {
  EXPECT_EQ(RowLayout::OfBroadcast({3, 1}, {2, 3, 4}), RowLayout::Of({2, 3, 4}, {0, 2}));
}

// The offset and strides of a chain of primitives on an f32[4,6].
std::string Resolve(const std::vector<Primitive>& chain) {
  Program program{.inputs = {{DType::kF32, {4, 6}}}, .results = {0}};
  for (const Primitive& step : chain)
    program.results[0] = program.Append({step, {program.results[0]}});
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  auto module = ToModule(program, context);
  mlir::Block& body = (*module->getOps<mlir::func::FuncOp>().begin()).front();
  const std::optional<StridedView> view =
      ResolveViews(body.back().getOperand(0), llvm::IsaPred<mlir::BlockArgument>);
  if (!view) return "none";
  std::vector<std::string> axes;
  for (const StridedView::Axis& axis : view->axes) {
    axes.push_back(absl::StrJoin(axis, " ", [&](std::string* out, StridedView::Digit digit) {
      absl::StrAppend(out, axis.size() > 1 ? absl::StrCat(digit.extent, "x") : "", digit.stride);
    }));
  }
  return absl::StrCat(view->offset, " + [", absl::StrJoin(axes, ","), "]");
}

Primitive To(Opcode opcode, Dims shape) { return {opcode, {DType::kF32, std::move(shape)}}; }
Primitive Transposed() { return {kTranspose, {DType::kF32, {6, 4}}, {1, 0}}; }

TEST(ResolveViews, ComposesViews) {
  EXPECT_EQ(Resolve({}), "0 + [6,1]");
  EXPECT_EQ(Resolve({Transposed(), To(kBroadcast, {2, 6, 4})}), "0 + [0,1,6]");
  EXPECT_EQ(Resolve({{kSlice, {DType::kF32, {4, 2}}, {}, {3, 1}, {-1, 2}}}), "19 + [-6,2]");
}

TEST(ResolveViews, ReshapesWhatSplitsIntoDigits) {
  EXPECT_EQ(Resolve({To(kReshape, {3, 8})}), "0 + [8,1]");
  EXPECT_EQ(Resolve({Transposed(), To(kReshape, {2, 3, 4})}), "0 + [3,1,6]");
  EXPECT_EQ(Resolve({Transposed(), To(kReshape, {24})}), "0 + [6x1 4x6]");
  EXPECT_EQ(Resolve({Transposed(), To(kReshape, {4, 6})}), "none");
}

TEST(ResolveViews, MovesAnAxisOfSeveralDigitsOnlyWhole) {
  const Primitive windows{kAffineView, {DType::kF32, {4, 4, 3}}, {}, {0, 0}, {1, 0, 0, 1, 0, 1}};
  const Primitive rows = To(kReshape, {16, 3});
  EXPECT_EQ(Resolve({windows, rows, {kSlice, {DType::kF32, {16, 2}}, {}, {0, 1}, {1, 1}}}),
            "1 + [4x6 4x1,1]");
  EXPECT_EQ(Resolve({windows, rows, {kSlice, {DType::kF32, {8, 3}}, {}, {2, 0}, {1, 1}}}), "none");
}

TEST(ResolveViews, StopsAtArithmeticAndAtEmptyTensors) {
  EXPECT_EQ(Resolve({To(kNeg, {4, 6}), Transposed()}), "none");
  EXPECT_EQ(Resolve({To(kBroadcast, {0, 4, 6})}), "none");
}

}  // namespace
}  // namespace keen::ir
