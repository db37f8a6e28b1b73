// What the conformance corpus cannot say of lookup tables.
#include <map>
#include <random>

#include "unittests/host_ops/strings.h"

namespace keen::test {
namespace {

TEST(TableTest, ANameReachesTheTableThatAResourceDoes) {
  const Context context;
  const auto make = [&](const char* op) {
    return Op(context, op)
        .String("shared_name", "colours")
        .Type("key_dtype", TF_STRING)
        .Type("value_dtype", TF_FLOAT)
        .Run();
  };
  const Handle name = make("HashTable");
  EXPECT_THAT(TextsOf(name), ElementsAre("localhost", "colours"));
  Op(context, "InitializeTable", {name, Strings({"red"}), Vector({2.0F})}).RunAll(0);
  const Handle keys = Strings({"blue", "red"});
  EXPECT_THAT(context.Run("LookupTableFind", {name, keys, Scalar(0.0F)}).values(),
              ElementsAre(0, 2));
  EXPECT_THAT(context.Run("LookupTableFindV2", {make("HashTableV2"), keys, Scalar(0.0F)}).values(),
              ElementsAre(0, 2));
  EXPECT_THAT(context.Try("LookupTableSize", {keys}), HasCode(TF_NOT_FOUND));
  EXPECT_THAT(context.Try("LookupTableSize", {Text("colours")}), IsInvalid());
}

class DenseTableTest : public testing::Test {
 protected:
  const Context context_;
  const Handle table_ =
      Op(context_, "AnonymousMutableDenseHashTable", {Scalar<int64_t>(-1), Scalar<int64_t>(-2)})
          .Type("value_dtype", TF_INT64)
          .Int("initial_num_buckets", 4)
          .Run();
};

// The keys collide, so that many stand behind deleted ones.
TEST_F(DenseTableTest, AgreesWithAMapThroughInsertionsAndRemovals) {
  std::map<int64_t, int64_t> expected;
  std::minstd_rand random(testing::UnitTest::GetInstance()->random_seed());
  for (int64_t step = 0; step < 2000; ++step) {
    const auto key = static_cast<int64_t>(random() % 40 * 16);
    const Handle found =
        context_.Run("LookupTableFindV2", {table_, Scalar(key), Scalar<int64_t>(-1)});
    ASSERT_THAT(found.values<int64_t>(), ElementsAre(expected.contains(key) ? expected[key] : -1));
    if (random() % 2 == 0) {
      Op(context_, "LookupTableInsertV2", {table_, Scalar(key), Scalar(step)}).RunAll(0);
      expected[key] = step;
    } else {
      Op(context_, "LookupTableRemoveV2", {table_, Scalar(key)}).RunAll(0);
      expected.erase(key);
    }
    ASSERT_THAT(context_.Run("LookupTableSizeV2", {table_}).values<int64_t>(),
                ElementsAre(expected.size()));
  }
}

TEST_F(DenseTableTest, ImportedBucketsMayBeFullButMustBeAPowerOfTwo) {
  const auto import = [&](const std::vector<int64_t>& keys) {
    const Handle buckets = Array(keys, {std::ssize(keys), 1});
    return context_.Try("LookupTableImportV2", {table_, buckets, buckets});
  };
  EXPECT_THAT(import({0, 1, 2, 3, 4}), IsInvalid());
  EXPECT_THAT(import({0, 1, -2, 3}), IsOk());
  const Handle keys = Vector<int64_t>({1, 9});
  const auto find = [&] {
    return context_.Run("LookupTableFindV2", {table_, keys, Scalar<int64_t>(7)}).values<int64_t>();
  };
  EXPECT_THAT(find(), ElementsAre(1, 7));
  Op(context_, "LookupTableInsertV2", {table_, keys, keys}).RunAll(0);
  EXPECT_THAT(find(), ElementsAre(1, 9));
}

}  // namespace
}  // namespace keen::test
