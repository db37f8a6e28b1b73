// What the corpus cannot say about host ops: their gradients against finite differences, strings,
// and inputs for which TensorFlow has no dependable answer.
#include <cmath>
#include <complex>
#include <functional>
#include <numeric>
#include <random>

#include "tensorflow/c/tf_tstring.h"
#include "unittests/autodiff/testing.h"

namespace keen {
namespace {

using Formula = std::function<Tensor(const Tensor&)>;

Tensor Ints(const std::vector<int32_t>& values) { return {{std::ssize(values)}, values}; }

Tensor Strings(const std::vector<std::string>& values) {
  const int64_t count = std::ssize(values);
  const std::unique_ptr<TF_Tensor, void (*)(TF_Tensor*)> tensor(
      Checked(TFE_AllocateHostTensor, CurrentContext(), TF_STRING, &count, 1), TF_DeleteTensor);
  auto* cell = static_cast<TF_TString*>(TF_TensorData(tensor.get()));
  for (const std::string& value : values) {
    TF_StringInit(cell);
    TF_StringCopy(cell++, value.data(), value.size());
  }
  return Tensor::Adopt(Checked(TFE_NewTensorHandle, tensor.get()));
}

// Of f64 or c128.
Tensor Noise(const Shape& shape, TF_DataType dtype, unsigned seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> uniform(-1, 1);
  std::vector<std::complex<double>> values(
      std::reduce(shape.begin(), shape.end(), int64_t{1}, std::multiplies()));
  for (std::complex<double>& value : values) value = {uniform(random), uniform(random)};
  return Cast(Tensor(shape, values), dtype);
}

// As vectors of real numbers.
double InnerProduct(const Tensor& a, const Tensor& b) {
  const auto x = Cast(a, TF_COMPLEX128).values<std::complex<double>>();
  const auto y = Cast(b, TF_COMPLEX128).values<std::complex<double>>();
  EXPECT_EQ(a.shape(), b.shape());
  return std::transform_reduce(x.begin(), x.end(), y.begin(), 0.0, std::plus(),
                               [](auto u, auto v) { return std::real(std::conj(u) * v); });
}

Formula WeightedGradient(const Formula& f, unsigned seed) {
  return [=](const Tensor& x) {
    Tape tape({x});
    const Tensor y = f(x);
    return tape.Gradient(y, x, Noise(y.shape(), y.dtype(), seed));
  };
}

void ExpectGradientHolds(const Formula& f, const Tensor& x, unsigned seed = 1) {
  constexpr double kStep = 1e-6;
  const Tensor direction = Noise(x.shape(), x.dtype(), 3);
  const Tensor change = f(x + kStep * direction) - f(x - kStep * direction);
  const double slope =
      InnerProduct(change, Noise(change.shape(), change.dtype(), seed)) / (2 * kStep);
  EXPECT_NEAR(InnerProduct(WeightedGradient(f, seed)(x), direction), slope,
              1e-6 * (1 + std::abs(slope)));
}

// Cubing the result gives even a linear op a second derivative.
void ExpectTwoOrdersHold(const Formula& f, const Tensor& x) {
  const Formula cubed = [&](const Tensor& input) {
    const Tensor y = f(input);
    return y * y * y;
  };
  ExpectGradientHolds(f, x);
  ExpectGradientHolds(WeightedGradient(cubed, 1), x, 2);
}

TEST(HostOpGradient, Fourier) {
  for (const auto& [suffix, lengths] : std::vector<std::pair<std::string, std::vector<int32_t>>>{
           {"", {1}}, {"", {5}}, {"", {6}}, {"2D", {2, 4}}, {"2D", {3, 3}}, {"3D", {2, 3, 4}}}) {
    SCOPED_TRACE(suffix + testing::PrintToString(lengths));
    const Tensor z = Noise({2, 3, 6}, TF_COMPLEX128, 4);
    for (const std::string& name : {"FFT" + suffix, "IFFT" + suffix})
      ExpectTwoOrdersHold([&](const Tensor& x) { return Op(name.c_str(), {x}).Result(); }, z);
    const auto real = [&](const std::string& name) {
      return [=](const Tensor& x) {
        return Op(name.c_str(), {x, Ints(lengths)})
            .Type("Treal", TF_DOUBLE)
            .Type("Tcomplex", TF_COMPLEX128)
            .Result();
      };
    };
    ExpectTwoOrdersHold(real("RFFT" + suffix), Cast(z, TF_DOUBLE));
    ExpectTwoOrdersHold(real("IRFFT" + suffix), z);
  }
}

TEST(HostOpGradient, RaggedRowsThroughVariants) {
  const Tensor splits({4}, std::vector<int64_t>{0, 2, 2, 3});
  for (const bool is_batched : {false, true}) {
    const auto round_trip = [&](const Tensor& values) {
      const Tensor variants = Op("RaggedTensorToVariant")
                                  .InputList({splits})
                                  .Input(values)
                                  .Bool("batched_input", is_batched)
                                  .Result();
      return Op("RaggedTensorFromVariant", {variants})
          .Int("input_ragged_rank", -1)
          .Int("output_ragged_rank", 1)
          .Type("Tvalues", TF_DOUBLE)
          .Results(2)[1];
    };
    ExpectGradientHolds(round_trip, Noise({3, 2}, TF_DOUBLE, 4));
  }
}

class MatrixGradient : public testing::TestWithParam<TF_DataType> {
 protected:
  const Tensor identity = Cast(Reshape(Floats({1, 0, 0, 0, 1, 0, 0, 0, 1}), {3, 3}), GetParam());
  const Tensor matrices = Noise({2, 3, 3}, GetParam(), 5) + 2 * identity;
};
INSTANTIATE_TEST_SUITE_P(, MatrixGradient, testing::Values(TF_DOUBLE, TF_COMPLEX128));

TEST_P(MatrixGradient, Solves) {
  const Tensor rhs = Noise({2, 3, 2}, GetParam(), 6);
  for (const bool adjoint : {false, true}) {
    ExpectTwoOrdersHold(
        [&](const Tensor& a) { return Op("MatrixInverse", {a}).Bool("adjoint", adjoint).Result(); },
        matrices);
    const auto solve = [&](const Tensor& a, const Tensor& b) {
      return Op("MatrixSolve", {a, b}).Bool("adjoint", adjoint).Result();
    };
    ExpectTwoOrdersHold([&](const Tensor& a) { return solve(a, rhs); }, matrices);
    ExpectTwoOrdersHold([&](const Tensor& b) { return solve(matrices, b); }, rhs);
  }
}

TEST_P(MatrixGradient, TriangularSolvesThatBroadcast) {
  const Tensor rhs = Noise({3, 1, 3, 2}, GetParam(), 6);
  for (int flags = 0; flags < 4; ++flags) {
    const auto solve = [&](const Tensor& a, const Tensor& b) {
      return Op("MatrixTriangularSolve", {a, b})
          .Bool("adjoint", flags % 2 != 0)
          .Bool("lower", flags < 2)
          .Result();
    };
    ExpectTwoOrdersHold([&](const Tensor& a) { return solve(a, rhs); }, matrices);
    ExpectTwoOrdersHold([&](const Tensor& b) { return solve(matrices, b); }, rhs);
  }
}

TEST_P(MatrixGradient, CholeskyAmongHermitianMatrices) {
  const auto factor = [](const Tensor& a) {
    return Op("Cholesky", {Op("BatchMatMulV2", {a, a}).Bool("adj_y", true).Result()}).Result();
  };
  ExpectTwoOrdersHold(factor, matrices);
}

TEST_P(MatrixGradient, Determinants) {
  ExpectTwoOrdersHold([](const Tensor& a) { return Op("MatrixDeterminant", {a}).Result(); },
                      matrices);
  for (int output = 0; output < 2; ++output)
    ExpectTwoOrdersHold(
        [&](const Tensor& a) { return Op("LogMatrixDeterminant", {a}).Results(2)[output]; },
        matrices);
}

// What depends on neither the signs nor the phases of the columns.
Tensor Magnitudes(const Tensor& vectors) {
  const bool is_complex = vectors.dtype() == TF_COMPLEX128;
  return vectors * (is_complex ? Op("Conj", {vectors}).Result() : vectors);
}

TEST_P(MatrixGradient, QrAndSvdOfEachShape) {
  for (const Shape& shape : {Shape{2, 3, 3}, Shape{4, 3}, Shape{2, 2, 3}}) {
    const Tensor x = Noise(shape, GetParam(), 8);
    for (const bool is_full : {false, true}) {
      for (const auto& [name, count] : {std::pair("Qr", 2), std::pair("Svd", 3)}) {
        for (int output = 0; output < count; ++output) {
          SCOPED_TRACE(testing::Message() << name << output << is_full << shape[1]);
          const auto factor = [&](const Tensor& a) {
            return Magnitudes(Op(name, {a}).Bool("full_matrices", is_full).Results(count)[output]);
          };
          ExpectTwoOrdersHold(factor, x);
        }
      }
    }
    ExpectTwoOrdersHold(
        [](const Tensor& a) { return Op("Svd", {a}).Bool("compute_uv", false).Results(3)[0]; }, x);
  }
}

TEST_P(MatrixGradient, Eigenvalues) {
  for (const auto& [has_vectors, output] : {std::pair(false, 0), {true, 0}, {true, 1}}) {
    const auto hermitian = [&](const Tensor& a) {
      const Tensor gram = Op("BatchMatMulV2", {a, a}).Bool("adj_y", true).Result();
      return Magnitudes(
          Op("SelfAdjointEigV2", {gram}).Bool("compute_v", has_vectors).Results(2)[output]);
    };
    const auto general = [&](const Tensor& a) {
      return Magnitudes(Op("Eig", {a})
                            .Bool("compute_v", has_vectors)
                            .Type("Tout", TF_COMPLEX128)
                            .Results(2)[output]);
    };
    ExpectTwoOrdersHold(hermitian, matrices);
    ExpectTwoOrdersHold(general, matrices);
  }
}

TEST_P(MatrixGradient, FunctionsOfMatrices) {
  ExpectTwoOrdersHold([](const Tensor& a) { return Op("MatrixSquareRoot", {a}).Result(); },
                      matrices);
  ExpectTwoOrdersHold(
      [](const Tensor& a) { return Op("MatrixLogarithm", {Cast(a, TF_COMPLEX128)}).Result(); },
      matrices);
}

TEST_P(MatrixGradient, LeastSquares) {
  for (const auto& [columns, ridge] : {std::pair(2, 0.0), {3, 0.5}, {5, 0.0}, {5, 0.5}}) {
    const Tensor matrix = Noise({2, 3, columns}, GetParam(), 8);
    const Tensor rhs = Noise({2, 3, 2}, GetParam(), 6);
    const auto solve = [&](const Tensor& a, const Tensor& b) {
      return Op("MatrixSolveLs", {a, b, Tensor(ridge)}).Result();
    };
    ExpectTwoOrdersHold([&](const Tensor& a) { return solve(a, rhs); }, matrix);
    ExpectTwoOrdersHold([&](const Tensor& b) { return solve(matrix, b); }, rhs);
  }
}

TEST_P(MatrixGradient, SolvesOfDiagonals) {
  const Tensor rhs = Noise({2, 3, 2}, GetParam(), 6);
  const auto expect_both_hold = [&](const auto& solve, const Tensor& diagonals) {
    ExpectTwoOrdersHold([&](const Tensor& a) { return solve(a, rhs); }, diagonals);
    ExpectTwoOrdersHold([&](const Tensor& b) { return solve(diagonals, b); }, rhs);
  };
  expect_both_hold(
      [](const Tensor& a, const Tensor& b) { return Op("TridiagonalSolve", {a, b}).Result(); },
      matrices);
  for (int flags = 0; flags < 8; ++flags) {
    const auto solve = [&](const Tensor& a, const Tensor& b) {
      return Op("BandedTriangularSolve", {a, b})
          .Bool("adjoint", flags % 2 != 0)
          .Bool("lower", flags % 4 < 2)
          .Result();
    };
    expect_both_hold(solve, Noise({1 + flags / 4, 3}, GetParam(), 8) + 2);
  }
}

TEST(HostOp, SingularVectorsOfALowRankAreOrthonormal) {
  constexpr int64_t kSize = 40;
  std::vector<float> elements(kSize * kSize);
  std::vector<float> identity(kSize * kSize);
  for (size_t i = 0; i < elements.size(); ++i) {
    elements[i] = static_cast<float>(i % 3);
    identity[i] = i % (kSize + 1) == 0 ? 1 : 0;
  }
  const Tensors factors = Op("Svd", {Tensor({kSize, kSize}, elements)}).Results(3);
  for (const Tensor& vectors : {factors[1], factors[2]}) {
    EXPECT_THAT(Op("MatMul", {vectors, vectors}).Bool("transpose_a", true).Result().values<float>(),
                testing::Pointwise(testing::FloatNear(1e-4), identity));
  }
}

TEST(HostOp, BetaincOfHugeArgumentsEnds) {
  const Tensor x = Floats({1e-36, 1e-9, 0.5, 0.96});
  EXPECT_THAT(Op("Betainc", {Tensor(1e9F), Tensor(3e38F), x}).Result().shape(), ElementsAre(4));
}

TEST(HostOp, LogarithmOfAMatrixThatHasNoneIsNan) {
  for (const std::vector<float>& elements : {std::vector<float>{0, 1, 0, 0, 0, 1, 0, 0, 1},
                                             {1, 0, 0, 0, NAN, 0, 0, 0, 1},
                                             {1, 0, INFINITY, 0, 1, 0, 0, 0, 1}}) {
    const Tensor a = Cast(Tensor({3, 3}, elements), TF_COMPLEX64);
    EXPECT_THAT(Cast(Op("MatrixLogarithm", {a}).Result(), TF_FLOAT).values<float>(),
                testing::Each(testing::IsNan()));
  }
}

TEST(HostOpGradient, Selections) {
  const Tensor x = Noise({2, 3, 4}, TF_DOUBLE, 7);
  ExpectTwoOrdersHold([](const Tensor& a) { return Op("TopK", {a}).Int("k", 2).Results(2)[0]; }, x);
  for (int count : {1, 3}) {
    const auto last_part = [&](const Tensor& a) {
      return Op("DynamicPartition", {a, Ints({count - 1, 0})})
          .Int("num_partitions", count)
          .Results(count)
          .back();
    };
    ExpectTwoOrdersHold(last_part, x);
  }
}

TEST(HostOp, TopKPutsNanLastAndKeepsTiesInOrder) {
  const Tensor x = Floats({NAN, -0.0F, -INFINITY, 0, NAN, 2});
  EXPECT_THAT(Op("TopKV2", {x, Tensor(6)}).Results(2)[1].values<int32_t>(),
              ElementsAre(5, 1, 3, 2, 0, 4));
}

TEST(HostOp, StringsCompareByContent) {
  const std::string long_text(40, 'a');
  const Tensors unique =
      Op("UniqueWithCounts", {Strings({long_text, "", long_text, long_text, "a"})}).Results(3);
  EXPECT_THAT(unique[1].values<int32_t>(), ElementsAre(0, 1, 0, 0, 2));
  EXPECT_THAT(unique[2].values<int32_t>(), ElementsAre(3, 1, 1));
  EXPECT_THAT(Op("ListDiff", {unique[0], Strings({""})}).Results(2)[1].values<int32_t>(),
              ElementsAre(0, 2));
}

TEST(HostOp, EmptyInputsOfHugeShapesCostNothingOrAreRefused) {
  constexpr int64_t kHuge = int64_t{1} << 50;
  const auto empty = [](const Shape& shape) { return Tensor(shape, std::vector<float>()); };
  EXPECT_THAT(Op("Cholesky", {empty({kHuge, 0, 0})}).Result().shape(), ElementsAre(kHuge, 0, 0));
  EXPECT_THAT(Op("TopKV2", {empty({kHuge, 0}), Tensor(0)}).Results(2)[0].shape(),
              ElementsAre(kHuge, 0));
  EXPECT_THAT(Op("UniqueV2", {empty({kHuge, 0}), Ints({1})}).Results(2)[0].shape(),
              ElementsAre(kHuge, 0));
  EXPECT_THAT(Op("RFFT", {empty({1, 0}), Ints({2})}).Result().values<std::complex<float>>(),
              ElementsAre(0.0F, 0.0F));
  EXPECT_THAT([&] { Op("UniqueV2", {empty({kHuge, 0}), Ints({0})}).Results(2); },
              Fails(TF_INVALID_ARGUMENT, "too many for indices of i32"));
  EXPECT_THAT([&] { Op("MatrixDeterminant", {empty({kHuge, 0, 0})}).Result(); },
              Fails(TF_RESOURCE_EXHAUSTED));
  EXPECT_THAT([&] { Op("RFFT", {empty({kHuge, 0}), Ints({2})}).Result(); },
              Fails(TF_RESOURCE_EXHAUSTED));
}

}  // namespace
}  // namespace keen
