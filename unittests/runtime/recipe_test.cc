#include "lib/runtime/trace/recipe.h"

#include "gmock/gmock.h"
#include "lib/catalog/builtin_ops.h"

namespace keen {
namespace {

Tensor Ints(const Dims& shape, const std::vector<int>& values = {}) {
  return Tensor::FromHost(*HostTensor::FromValues<int>({DType::kI32, shape}, values),
                          Device::Host());
}

class RecipeCacheTest : public testing::Test {
 protected:
  // For an op whose inputs all are i32.
  Ref<Recipe> Find(const char* name, const std::vector<Tensor>& operands) {
    const OpDef& op = *BuiltinOps().Find(name);
    AttrValues attrs(op.attrs.size());
    for (const ArgDef& input : op.inputs) attrs[input.type_attr] = DType::kI32;
    std::vector<const Tensor*> inputs(operands.size());
    std::ranges::transform(operands, inputs.begin(), [](const Tensor& x) { return &x; });
    return *cache.FindRecipe(**cache.FindCallType(op, attrs, inputs), inputs);
  }

  RecipeCache cache;
};

TEST_F(RecipeCacheTest, KeysOnTypesAndNotOnData) {
  const Ref<Recipe> recipe = Find("Neg", {Ints({1}, {5})});
  EXPECT_EQ(Find("Neg", {Ints({1}, {6})}).get(), recipe.get());
  EXPECT_NE(Find("Neg", {Ints({2})})->fingerprints.whole, recipe->fingerprints.whole);
  EXPECT_NE(Find("Abs", {Ints({1})})->fingerprints.whole, recipe->fingerprints.whole);
}

TEST_F(RecipeCacheTest, KeysOnTheValuesOfConstants) {
  const auto sum = [&](int axis) { return Find("Sum", {Ints({2, 2}), Ints({}, {axis})}); };
  const Ref<Recipe> columns = sum(0);
  EXPECT_NE(sum(1)->fingerprints.whole, columns->fingerprints.whole);
  EXPECT_EQ(sum(0).get(), columns.get());
}

TEST_F(RecipeCacheTest, IsBoundedAndFingerprintsSurviveIt) {
  const auto slice = [&](int offset) {
    return Find("Slice", {Ints({20000}), Ints({1}, {offset}), Ints({1}, {2})});
  };
  const Ref<Recipe> first = slice(0);
  for (int offset = 1; offset < 12000; ++offset)
    ASSERT_EQ(slice(offset)->fingerprints.whole, first->fingerprints.whole);
  EXPECT_TRUE(first->HasOneReference());
}

}  // namespace
}  // namespace keen
