#include "unittests/ops/gradients/finite_differences.h"

namespace keen::ops {
namespace {

GradientCases Cases() {
  const HostTensor margins = Ints({2, 2}, {1, 0, 2, 1});
  const HostTensor pairs = Ints({3, 2}, {2, 1, 0, 0, 2, 1});
  const HostTensor ids = Ints({2, 0, -1, 2});
  const HostTensor band = Ints({-1, 1});
  const auto longs = [](Dims shape, const std::vector<double>& numbers) {
    return MakeTensor({DType::kI64, std::move(shape)}, numbers);
  };
  const HostTensor places = longs({3, 2}, {0, 1, 2, 0, 2, 1});
  const HostTensor extent = longs({2}, {3, 2});
  const std::string reflect = "REFLECT";
  const std::string symmetric = "SYMMETRIC";
  return {
      {"InplaceAdd", {Floats({3, 2}), Ints({2, -3}), Floats({2, 2})}},
      {"InplaceSub", {Floats({3, 2}), Ints({2, -3}), Floats({2, 2})}},
      {"InplaceUpdate", {Floats({3, 2}), Ints({2, -3}), Floats({2, 2})}},
      {"ScatterNdNonAliasingAdd", {Floats({3}), Ints({2, 1}, {1, 1}), Floats({2})}},
      {"BatchToSpace", {Floats({4, 1, 2, 1}), Ints({2, 2}, {1, 0, 0, 1})}, {{"block_size", 2}}},
      {"BatchToSpaceND", {Floats({2, 3, 2}), Ints({2}), Ints({1, 2}, {1, 2})}},
      {"Concat", {Int(1), Floats({2, 1}), Floats({2, 3})}},
      {"ConjugateTranspose", {Floats({2, 3}), Ints({1, 0})}},
      {"DepthToSpace", {Floats({1, 1, 2, 8})}, {{"block_size", 2}}},
      {"Diag", {Floats({2, 2})}},
      {"DiagPart", {Floats({3, 3})}},
      {"EnsureShape", {Floats({3})}, {{"shape", PartialShape{true, {-1}}}}},
      {"Gather", {Floats({4, 2}), Ints({3, 0, 3})}},
      {"GatherNd", {Floats({3, 2, 2}), pairs}},
      {"MatrixBandPart", {Floats({3, 4}), Int(1), Int(0)}},
      {"MatrixDiag", {Floats({2, 2})}},
      {"MatrixDiagV2", {Floats({2}), Int(-1), Int(-1), Int(4), Floats({})}},
      {"MatrixDiagV3", {Floats({3, 3}), band, Int(-1), Int(-1), Floats({})}},
      {"MatrixDiagPart", {Floats({2, 2, 3})}},
      {"MatrixDiagPartV2", {Floats({3, 4}), band, Floats({})}},
      {"MatrixDiagPartV3", {Floats({3, 3}), band, Floats({})}},
      {"MatrixSetDiag", {Floats({2, 3}), Floats({2})}},
      {"MatrixSetDiagV2", {Floats({3, 3}), Floats({2}), Int(1)}},
      {"MatrixSetDiagV3", {Floats({3, 3}), Floats({3, 3}), band}},
      {"MirrorPad", {Floats({2, 3}), margins}, {{"mode", reflect}}},
      {"MirrorPad", {Floats({1, 2}), margins}, {{"mode", symmetric}}},
      {"MirrorPadGrad", {Floats({3, 6}), margins}, {{"mode", reflect}}},
      {"PadV2", {Floats({2, 2}), margins, Floats({})}},
      {"Reverse", {Floats({2, 3}), Bools({2}, {0, 1})}},
      {"ReverseSequence", {Floats({2, 4}), Ints({3, 0})}, {{"seq_dim", 1}}},
      {"ReverseV2", {Floats({2, 3}), Ints({-1, 0})}},
      {"Roll", {Floats({3, 4}), Ints({-1, 5}), Ints({0, 1})}},
      {"ScatterNd", {pairs, Floats({3}), Ints({3, 2})}},
      {"Snapshot", {Floats({3})}},
      {"SpaceToBatch", {Floats({1, 1, 3, 1}), margins}, {{"block_size", 2}}},
      {"SpaceToBatchND", {Floats({1, 3, 2}), Ints({2}), Ints({1, 2}, {1, 0})}},
      {"SpaceToDepth", {Floats({1, 2, 4, 2})}, {{"block_size", 2}}},
      {"RaggedFillEmptyRowsGrad", {longs({2}, {2, 0}), Floats({4})}},
      {"SparseDenseCwiseAdd", {places, Floats({3}), extent, Floats({2})}},
      {"SparseDenseCwiseDiv", {places, Floats({3}), extent, Positive({3, 1})}},
      {"SparseDenseCwiseMul", {places, Floats({3}), extent, Floats({3, 2})}},
      {"SparseFillEmptyRowsGrad", {longs({2}, {1, 3}), Floats({4})}},
      {"SparseMatMul", {Floats({2, 3}), Floats({3, 2})}},
      {"SparseTensorDenseAdd", {places, Floats({3}), extent, Floats({3, 2})}},
      {"SparseTensorDenseMatMul", {places, Floats({3}), extent, Floats({2, 4})}},
      {"SparseToDense", {Ints({1, 3}), Ints({5}), Floats({2}), Floats({})}},
      {"SplitV", {Floats({2, 5}), Ints({1, -1, 0}), Int(1)}, {{"num_split", 3}}},
      {"StridedSliceGrad", {Ints({5, 2}), Ints({4}), Ints({0}), Ints({-2}), Floats({2, 2})}},
      {"TensorScatterAdd", {Floats({3, 2}), pairs, Floats({3})}},
      {"TensorScatterMax", {Floats({3, 2}), pairs, Exactly({3}, {3, -3, 2.5})}},
      {"TensorScatterMin", {Floats({3, 2}), pairs, Exactly({3}, {-3, 3, -2.5})}},
      {"TensorScatterSub", {Floats({3, 2}), pairs, Floats({3})}},
      {"TensorScatterUpdate", {Floats({3, 2}), pairs, Floats({3})}},
      {"TensorStridedSliceUpdate",
       {Floats({3, 4}), Ints({1, 3}), Ints({3, 0}), Ints({1, -2}), Floats({2})}},
      {"UnsortedSegmentMax", {Floats({4, 2}), Ints({1, 0, -1, 1}), Int(2)}},
      {"UnsortedSegmentMin", {Floats({4, 2}), Ints({1, 0, -1, 1}), Int(2)}},
      {"UnsortedSegmentProd", {Floats({4, 2}), ids, Int(3)}},
      {"UnsortedSegmentSum", {Floats({4, 2}), ids, Int(3)}},
  };
}

const GradientTable kTable(Cases);

}  // namespace
}  // namespace keen::ops
