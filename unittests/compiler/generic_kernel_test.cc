// Kernels that take their sizes as parameters, against the interpreter, on random sizes.
#include <functional>
#include <map>

#include "gmock/gmock.h"
#include "lib/ops/builder/elementwise.h"
#include "lib/ops/builder/layout.h"
#include "lib/ops/builder/reduction.h"
#include "lib/ops/builder/scan.h"
#include "lib/ops/builder/scatter.h"
#include "lib/ops/nn/convolution.h"
#include "lib/support/statistics.h"
#include "unittests/compiler/both_tiers.h"

namespace keen::ops {
namespace {

// Makes the next operand, of f32 unless it says otherwise.
class Inputs {
 public:
  explicit Inputs(Builder& builder) : builder_(builder) {}
  Value operator()(Dims shape, DType dtype = DType::kF32) {
    return builder_.Operand(count_++, {dtype, std::move(shape)});
  }

 private:
  Builder& builder_;
  int count_ = 0;
};

using Formula = std::function<Value(Inputs& input, int64_t a, int64_t b, int64_t c)>;

class GenericKernelTest : public EveryBackEndTest {
 protected:
  void Check(const Formula& formula, int64_t a, int64_t b, int64_t c) {
    SCOPED_TRACE(testing::Message() << "sizes " << a << ", " << b << ", " << c);
    Builder builder;
    Inputs inputs(builder);
    const Program program = builder.Finish({formula(inputs, a, b, c)}).program;
    SymbolicProgram& plan = plans_.try_emplace(EncodeForm(program), TargetOfTest()).first->second;
    ExpectTiersAgree(program, SmallIntegerInputs(program, random_), &plan);
  }

  // All three sizes change, from below a vector to several tiles.
  void CheckRandomSizes(const Formula& formula, int64_t most = 150) {
    const auto size = [&] { return 2 + int64_t(random_() % (random_() % 3 == 0 ? 7 : most)); };
    for (int round = 0; round < 12 && !HasFailure(); ++round) {
      const int64_t a = size();
      const int64_t b = size();
      Check(formula, a, b, size());
    }
  }

 private:
  std::mt19937 random_{GTEST_FLAG_GET(shuffle) * testing::UnitTest::GetInstance()->random_seed() +
                       static_cast<unsigned>(GetParam())};
  std::map<std::vector<int64_t>, SymbolicProgram> plans_;  // by form
};
KEEN_INSTANTIATE_FOR_EVERY_BACK_END(GenericKernelTest);

TEST_P(GenericKernelTest, BroadcastsAndConversions) {
  CheckRandomSizes([](Inputs& input, int64_t a, int64_t b, int64_t) {
    return Convert(input({a, b}) * input({b}) + Convert(input({a, 1}, DType::kI16), DType::kF32),
                   DType::kI8);
  });
}

TEST_P(GenericKernelTest, ShallowMatmulWithFixedRows) {
  for (const int64_t columns : {130, 197, 161}) {
    Check(
        [](Inputs& input, int64_t a, int64_t b, int64_t c) {
          const Value lhs = input({a, b});
          return MatMul(lhs, input({b, c}));
        },
        131, columns / 8, columns);
  }
}

TEST_P(GenericKernelTest, Views) {
  CheckRandomSizes([](Inputs& input, int64_t a, int64_t b, int64_t c) {
    const Value x = input({a, 2 * b});
    const Value backwards = Slice(x, {a - 1, b - 1}, {a, b}, {-1, -1});
    const Value turned = TransposeMatrices(input({b, a}));
    const Value sum = Slice(x, {0, 1}, {a, b}, {1, 2}) + backwards + turned;
    return Concatenate({Pad(sum, input({}), {c, 0}, {1, 0}), input({c, b})}, 0);
  });
}

TEST_P(GenericKernelTest, ReshapesThatNeedDivision) {
  CheckRandomSizes([](Inputs& input, int64_t a, int64_t b, int64_t) {
    return Reshape(TransposeMatrices(input({a, b})), {a, b}) + input({b});
  });
}

TEST_P(GenericKernelTest, RowsThatAreSweptTwice) {
  CheckRandomSizes([](Inputs& input, int64_t a, int64_t b, int64_t) {
    const Value x = TransposeMatrices(input({b, a})) / 4;
    return (x - Max(x, 1, kKeepDims)) * Sum(x * input({a, b}), 1, kKeepDims) +
           Mean(input({a, b}), 1, kKeepDims);
  });
}

TEST_P(GenericKernelTest, Columns) {
  CheckRandomSizes(
      [](Inputs& input, int64_t a, int64_t b, int64_t c) { return Sum(input({a, b, c}), 1); }, 70);
}

TEST_P(GenericKernelTest, ScansGathersAndScatters) {
  CheckRandomSizes([](Inputs& input, int64_t a, int64_t b, int64_t c) {
    const Value rows = TakeAlongAxis(input({a, b}), input({c, b}, DType::kI32), 0);
    const Value totals = CumulativeSum(rows, {.axis = 1, .is_reverse = true});
    return ScatterAlongAxis(input({a, b}), input({c, 1}, DType::kI64), totals, 0, Combiner::kAdd);
  });
}

TEST_P(GenericKernelTest, Matmuls) {
  const Formula matmul = [](Inputs& input, int64_t a, int64_t b, int64_t c) {
    return MatMul(input({a, b}), input({b, c})) + input({c});
  };
  CheckRandomSizes(matmul);
  for (const int64_t depth : {1100, 2500}) Check(matmul, depth / 100, depth, 70);
}

TEST_P(GenericKernelTest, TransposedMatmulsInBatches) {
  CheckRandomSizes(
      [](Inputs& input, int64_t a, int64_t b, int64_t c) {
        const int64_t batch = 2 + a % 3;
        return MatMul(TransposeMatrices(input({batch, b, a})),
                      TransposeMatrices(input({batch, c, b})));
      },
      80);
}

TEST_P(GenericKernelTest, Convolutions) {
  for (const int64_t groups : {1, 9}) {
    CheckRandomSizes(
        [&](Inputs& input, int64_t a, int64_t b, int64_t c) {
          const auto axis = [](int64_t size) {
            return WindowAxis{.input = size, .count = size, .taps = 3, .before = 1};
          };
          const int64_t inputs = groups == 1 ? 9 : 1;
          const Convolution convolution{{axis(a), axis(b)}, 1 + c % 3, groups, inputs, inputs};
          return convolution.Forward(input({convolution.batch, a, b, 9}), input({3, 3, inputs, 9}));
        },
        20);
  }
}

TEST_P(GenericKernelTest, ReductionsThatAreSplitOrNot) {
  const Formula sums = [](Inputs& input, int64_t a, int64_t b, int64_t) {
    return Sum(input({a, b}), 0) + Reshape(MatMul(input({1, a}), input({a, b})), {b});
  };
  for (const int64_t length : {100, 200, 5000, 6000, 5003, 7001, 300, 4100, 9001, 8000})
    Check(sums, length, 3, 0);
}

TEST_P(GenericKernelTest, ConstantsThatFollowFromSizesAreNotFolded) {
  CheckRandomSizes([](Inputs& input, int64_t a, int64_t b, int64_t) {
    const Value x = input({b});
    const Value length = x.builder().Constant(x.type(), static_cast<double>(a));
    return Select(length > 6, x + length * length, -x);
  });
}

TEST_P(GenericKernelTest, NewLengthsSoonNeedNoCompiling) {
  const Formula layer = [](Inputs& input, int64_t length, int64_t, int64_t) {
    const Value x = input({length, 24});
    const Value scores = MatMul(x, TransposeMatrices(x));
    return MatMul(scores - Max(scores, 1, kKeepDims), x);
  };
  // Alignment shapes the code of a GPU, so each kind of length comes first.
  for (int64_t length = 70; length < 75; ++length) Check(layer, length, 0, 0);
  const int64_t compilations = ReadCounter(KEEN_COUNTER_COMPILATIONS);
  const int64_t fusions = ReadCounter(KEEN_COUNTER_FUSIONS);
  for (int64_t length = 75; length < 100; ++length) Check(layer, length, 0, 0);
  EXPECT_EQ(ReadCounter(KEEN_COUNTER_COMPILATIONS), compilations);
  EXPECT_EQ(ReadCounter(KEEN_COUNTER_FUSIONS), fusions);
}

}  // namespace
}  // namespace keen::ops
