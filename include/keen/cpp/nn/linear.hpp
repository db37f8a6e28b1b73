// Layers that hold a matrix.
#ifndef KEEN_CPP_NN_LINEAR_HPP_
#define KEEN_CPP_NN_LINEAR_HPP_

#include <optional>

#include "keen/cpp/nn/inputs.hpp"
#include "keen/cpp/nn/module.hpp"

namespace keen {
inline namespace v1 {
namespace nn {

// A module around a weight of [rows, columns], which may be stored in a narrower float dtype than
// its input's, or be quantized.
class MatrixModule : public Module {
 public:
  Variable weight;

  // x [..., columns] times the transposed weight, as [..., rows] in the dtype of `x`.
  Tensor Multiply(const Tensor& x) const {
    const Tensor matrix = weight;
    detail::CheckInput("Linear", x, matrix.size(1));
    // The matmul reads the narrow values only if the scale is applied to its result.
    if (!is_quantized()) return MatMulTransposed(x, Cast(matrix, x.dtype()));
    return Cast(MatMulTransposed(Cast(x, TF_FLOAT), Cast(matrix, TF_FLOAT)) * scale(), x.dtype());
  }

 protected:
  MatrixModule(int64_t rows, int64_t columns, const Initializer& initial)
      : weight(AddParameter("weight", {rows, columns}, initial)) {
    node_->has_matrix = true;
  }
  explicit MatrixModule(const Variable& shared) : weight(AddParameter("weight", shared)) {
    node_->has_matrix = true;
  }

  bool is_quantized() const { return node_->entries.back().name == "weight_scale"; }
  const Variable& scale() const { return node_->entries.back().variable; }
};

// From [..., inputs] to [..., outputs]. As in PyTorch, the weight is [outputs, inputs].
class Linear : public MatrixModule {
 public:
  Linear(int64_t inputs, int64_t outputs, bool has_bias = true)
      : Linear(inputs, outputs, has_bias, UniformByFanIn(inputs)) {}
  // `initial` gives the weight and the bias.
  Linear(int64_t inputs, int64_t outputs, bool has_bias, const Initializer& initial)
      : MatrixModule(outputs, inputs, initial) {
    if (has_bias) bias = AddParameter("bias", {outputs}, initial);
  }
  // Without a bias, and tied to the weight of another layer.
  explicit Linear(const Variable& shared_weight) : MatrixModule(shared_weight) {}

  Tensor operator()(const Tensor& x) const {
    return bias ? Multiply(x) + Cast(*bias, x.dtype()) : Multiply(x);
  }

  std::optional<Variable> bias;
};

// A table of `count` vectors. Multiply gives the logits of a model whose output layer is tied to
// it.
class Embedding : public MatrixModule {
 public:
  Embedding(int64_t count, int64_t width, const Initializer& initial = Normal(1))
      : MatrixModule(count, width, initial) {}

  // From integers [...] to [..., width], in the weight's dtype, or in f32 if that is quantized.
  Tensor operator()(const Tensor& ids) const {
    const Tensor rows = Gather(weight, ids);
    return is_quantized() ? Cast(rows, TF_FLOAT) * ExpandDims(Gather(scale(), ids), -1) : rows;
  }
};

}  // namespace nn
}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_NN_LINEAR_HPP_
