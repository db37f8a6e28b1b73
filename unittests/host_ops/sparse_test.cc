// The ops on sparse tensors and on variants, where the conformance corpus has no answer to give.
#include "unittests/host_ops/strings.h"

namespace keen::test {
namespace {

constexpr int64_t kHuge = int64_t{1} << 60;

Handle Longs(const std::vector<int64_t>& values) { return Vector(values); }

// A matrix with the value 1 at one place.
Handles OneAt(const std::vector<int64_t>& place, const std::vector<int64_t>& shape) {
  return {Array(place, {1, 2}), Vector({1.0F}), Longs(shape)};
}

// Of [[1, 2], [], [3]].
Handle RowVariants(const Context& context) {
  return Op(context, "RaggedTensorToVariant")
      .InputList({Longs({0, 2, 2, 3})})
      .Input(Vector({1.0F, 2.0F, 3.0F}))
      .Bool("batched_input", true)
      .Run();
}

Op Decoding(const Context& context, const Handle& variants, int64_t ragged_rank) {
  return Op(context, "RaggedTensorFromVariant", {variants})
      .Int("input_ragged_rank", -1)
      .Int("output_ragged_rank", ragged_rank)
      .Type("Tvalues", TF_FLOAT);
}

TEST(SparseTensor, AHugeShapeCostsNothing) {
  const Context context;
  const Handles sums = Op(context, "SparseReduceSumSparse", OneAt({kHuge - 1, 5}, {kHuge, kHuge}))
                           .Input(Vector<int32_t>({1}))
                           .RunAll(3);
  EXPECT_THAT(sums[0].values<int64_t>(), ElementsAre(kHuge - 1));
  EXPECT_THAT(sums[1].values(), ElementsAre(1));
}

TEST(SparseTensor, AHugeResultIsRefused) {
  const Context context;
  EXPECT_THAT(
      Op(context, "SparseFillEmptyRows", OneAt({0, 0}, {kHuge, 1})).Input(Scalar(0.0F)).Try(4),
      HasCode(TF_RESOURCE_EXHAUSTED));
  EXPECT_THAT(Op(context, "SerializeManySparse", OneAt({0, 0}, {kHuge, 1})).Try(),
              HasCode(TF_RESOURCE_EXHAUSTED));
}

TEST(SparseTensor, AnIndexOutOfBoundsIsNamed) {
  const Context context;
  EXPECT_THAT(
      Op(context, "SparseReduceSum", OneAt({5, 1}, {3, 3})).Input(Vector<int32_t>({1})).Try(),
      AllOf(IsInvalid(), Says("indices[0] is [5,1], which is not within [3,3]")));
}

TEST(DeserializeSparse, RefusesPartsThatAreCutShortOrSwapped) {
  const Context context;
  const std::vector<std::string> parts =
      TextsOf(context.Run("SerializeSparse", OneAt({1, 2}, {3, 3})));
  const auto decode = [&](const std::vector<std::string>& texts) {
    return Op(context, "DeserializeSparse", {Strings(texts)}).Type("dtype", TF_FLOAT).Try(3);
  };
  EXPECT_THAT(decode(parts), IsOk());
  EXPECT_THAT(decode({parts[2], parts[1], parts[0]}), IsInvalid());
  EXPECT_THAT(decode({parts[0], parts[1], parts[1]}), IsInvalid());
  EXPECT_THAT(decode({parts[0].substr(0, parts[0].size() - 1), parts[1], parts[2]}), IsInvalid());
}

TEST(Variants, AListSlicesAndStacksRaggedRows) {
  const Context context;
  const Handle any_shape = Scalar<int32_t>(-1);
  const Handle list = context.Run("TensorListFromTensor", {RowVariants(context), any_shape});
  const Handle first = Op(context, "TensorListGetItem", {list, Scalar<int32_t>(0), any_shape})
                           .Type("element_dtype", TF_VARIANT)
                           .Run();
  EXPECT_THAT(Decoding(context, first, 0).Run().values(), ElementsAre(1, 2));
  const Handle rows = Op(context, "TensorListGather", {list, Vector<int32_t>({2, 1, 0}), any_shape})
                          .Type("element_dtype", TF_VARIANT)
                          .Run();
  const Handles ragged = Decoding(context, rows, 1).RunAll(2);
  EXPECT_THAT(ragged[0].values<int64_t>(), ElementsAre(0, 1, 1, 3));
  EXPECT_THAT(ragged[1].values(), ElementsAre(3, 1, 2));
  EXPECT_THAT(Decoding(context, list, 0).Try(), Says("holds a list"));
}

}  // namespace
}  // namespace keen::test
