#include "lib/host_ops/linalg/linear_algebra_gradients.h"

#include "lib/host_ops/linalg/matrix_ops.h"
#include "lib/host_ops/unbroadcast.h"

namespace keen::host_ops {
namespace {

// The gradient of a matrix, from that of the complex logarithm of its determinant.
Ref<Handle> FromLogDeterminant(const BackwardCall& call, const Ref<Handle>& gradient) {
  const MatrixOps op(call);
  return op("Mul", {op.AsColumn(op.AsColumn(gradient)),
                    op("MatrixInverse", {call.inputs[0]}, {{"adjoint", true}})});
}

}  // namespace

// As in TensorFlow, this is the gradient among Hermitian matrices, and so is Hermitian too.
void CholeskyGradient(BackwardCall& call) {
  const MatrixOps op(call);
  const Ref<Handle>& factor = call.outputs[0];
  const Ref<Handle> inverse =
      op("MatrixTriangularSolve", {factor, op.Band(op("OnesLike", {factor}), 0, 0)});
  const Ref<Handle> product = op.MatMul(factor, call.output_gradients[0], kOfFirst);
  const Ref<Handle> middle = op("Sub", {op.Band(product, -1, 0), op.Half(op.Band(product, 0, 0))});
  const Ref<Handle> right =
      op("AddV2", {op.MatMul(middle, inverse), op.MatMul(middle, inverse, kOfFirst)});
  call.input_gradients[0] = op.Half(op.MatMul(inverse, right, kOfFirst));
}

void InverseGradient(BackwardCall& call) {
  const MatrixOps op(call);
  const Ref<Handle>& inverse = call.outputs[0];
  const Ref<Handle>& gradient = call.output_gradients[0];
  call.input_gradients[0] =
      op("Neg", {op.Flag("adjoint")
                     ? op.MatMul(inverse, op.MatMul(gradient, inverse, kOfFirst))
                     : op.MatMul(inverse, op.MatMul(gradient, inverse, kOfSecond), kOfFirst)});
}

void SolveGradient(BackwardCall& call) {
  const MatrixOps op(call);
  const Ref<Handle> of_rhs = op("MatrixSolve", {call.inputs[0], call.output_gradients[0]},
                                {{"adjoint", !op.Flag("adjoint")}});
  if (call.wanted[0]) call.input_gradients[0] = op.OfSolvedMatrix(of_rhs);
  if (call.wanted[1]) call.input_gradients[1] = of_rhs;
}

void TriangularSolveGradient(BackwardCall& call) {
  const MatrixOps op(call);
  const bool is_lower = op.Flag("lower");
  const Ref<Handle> of_rhs = op("MatrixTriangularSolve", {call.inputs[0], call.output_gradients[0]},
                                {{"lower", is_lower}, {"adjoint", !op.Flag("adjoint")}});
  if (call.wanted[0]) {
    call.input_gradients[0] =
        Unbroadcast(call, op.Band(op.OfSolvedMatrix(of_rhs), is_lower ? -1 : 0, is_lower ? 0 : -1),
                    call.inputs[0]);
  }
  if (call.wanted[1]) call.input_gradients[1] = Unbroadcast(call, of_rhs, call.inputs[1]);
}

void DeterminantGradient(BackwardCall& call) {
  const MatrixOps op(call);
  call.input_gradients[0] =
      FromLogDeterminant(call, op("Mul", {call.output_gradients[0], op.Conj(call.outputs[0])}));
}

void LogDeterminantGradient(BackwardCall& call) {
  const MatrixOps op(call);
  Ref<Handle> gradient = op.OutputGradient(1);
  if (IsComplex(gradient->dtype())) {
    // The magnitude gives the real part of the logarithm's gradient, and the sign the imaginary.
    const Ref<Handle> turn = op("Mul", {op.OutputGradient(0), op.Conj(call.outputs[0])});
    gradient =
        op.Half(op("AddV2", {op("AddV2", {gradient, turn}), op.Conj(op("Sub", {gradient, turn}))}));
  }
  call.input_gradients[0] = FromLogDeterminant(call, gradient);
}

}  // namespace keen::host_ops
