#include "lib/support/tensor_type.h"

#include "gmock/gmock.h"

namespace keen {
namespace {

constexpr int64_t kHuge = int64_t{1} << 40;

TEST(TensorType, RefusesImpossibleShapes) {
  for (const Dims& shape : {Dims{-1}, {0, -1}, {kHuge, kHuge}, Dims(kMaxRank + 1, 1)})
    EXPECT_TRUE(absl::IsInvalidArgument(CheckShape(shape))) << ToString(shape);
  EXPECT_TRUE(CheckShape(Dims(kMaxRank, 1)).ok());
  EXPECT_TRUE(absl::IsResourceExhausted(CheckType({DType::kF32, {int64_t{1} << 62}})));
  EXPECT_TRUE(absl::IsInvalidArgument(CheckType({DType{-1}, {}})));
}

TEST(TensorType, EmptyShapeMayHaveAnyOtherSizes) {
  const TensorType type{DType::kF64, {kHuge, kHuge, 0, kHuge, kHuge}};
  EXPECT_TRUE(CheckType(type).ok());
  EXPECT_EQ(type.byte_size(), 0);
  EXPECT_THAT(RowMajorStrides(type.shape), testing::Each(0));
}

TEST(TensorType, HasRowMajorStridesAndAName) {
  EXPECT_THAT(RowMajorStrides({2, 3, 4}), testing::ElementsAre(12, 4, 1));
  EXPECT_EQ(ToString(TensorType{DType::kBF16, {2, 3}}), "bf16[2,3]");
}

TEST(DType, NamesAreDistinctAndOnlyForValidValues) {
  for (int i = 1; i < kDTypeCount; ++i) EXPECT_EQ(ParseDType(Name(DType{i})), DType{i});
  for (int i : {-1, 0, kDTypeCount, 65}) {
    EXPECT_FALSE(IsValid(DType{i}));
    EXPECT_EQ(ByteWidth(DType{i}), 0);
    EXPECT_EQ(ParseDType(Name(DType{i})), std::nullopt);
  }
}

}  // namespace
}  // namespace keen
