// A graph may not know whether a matrix is tall or wide, so each formula holds for both. The terms
// that do not apply are empty.
#include "lib/host_ops/linalg/decomposition_gradients.h"

#include "lib/host_ops/linalg/matrix_ops.h"

namespace keen::host_ops {
namespace {

using Operand = MatrixOps::Operand;

// 1 / x, but 0 at 0. The constant is TensorFlow's.
Ref<Handle> SafeReciprocal(const MatrixOps& op, Operand x) {
  const Ref<Handle> tiny =
      HandleFromHost(Unwrap(HostTensor::FromValues<double>({DType::kF64, {}}, {1e-20})));
  return op("RealDiv", {x, op.Add(op.Mul(x, x), op.Cast(tiny, x->dtype()))});
}

// Element (i, j) is 1 / (values[j] - values[i]), or 0 where those are equal.
Ref<Handle> InverseGaps(const MatrixOps& op, Operand values) {
  const Ref<Handle> gaps = SafeReciprocal(op, op.Sub(op.AsRow(values), op.AsColumn(values)));
  // The diagonal is 0 already, but its huge slope would swamp a second derivative.
  return op.Sub(gaps, op.Band(gaps, 0, 0));
}

Ref<Handle> PlusAdjoint(const MatrixOps& op, Operand x) { return op.Add(x, op.Adjoint(x)); }

// In the dtype of `x`.
Ref<Handle> RealPart(const MatrixOps& op, Operand x) {
  return IsComplex(x->dtype()) ? op.Half(op.Add(x, op.Conj(x))) : x;
}
Ref<Handle> RealDiagonal(const MatrixOps& op, Operand x) { return RealPart(op, op.Band(x, 0, 0)); }

Ref<Handle> ShorterSide(const MatrixOps& op, Operand a) {
  return op("Minimum", {op.Count(a, kRows), op.Count(a, kColumns)});
}

// The first columns of a unitary output. Their gradient includes that of the other columns, which
// must turn to stay orthogonal to them.
struct Basis {
  Basis(const BackwardCall& call, int output)
      : vectors(call.outputs[output]), gradient(GradientOps(call).OutputGradient(output)) {
    const MatrixOps op(call);
    if (!op.Flag("full_matrices")) return;
    const Ref<Handle> count = ShorterSide(op, call.inputs[0]);
    const Ref<Handle> others = op.From(vectors, kColumns, count);
    vectors = op.Before(vectors, kColumns, count);
    const Ref<Handle> turn = op.MatMul(op.From(gradient, kColumns, count), vectors, kOfFirst);
    gradient = op.Sub(op.Before(gradient, kColumns, count), op.MatMul(others, turn));
  }

  // The part of the gradient that is orthogonal to the vectors, given the coordinates of the rest.
  // It is exactly zero if they span everything.
  Ref<Handle> Outside(const MatrixOps& op, Operand inside) const {
    const Ref<Handle> is_tall =
        op("Greater", {op.Count(vectors, kRows), op.Count(vectors, kColumns)});
    return op.Mul(op.Sub(gradient, op.MatMul(vectors, inside)), op.Cast(is_tall, inside->dtype()));
  }

  Ref<Handle> vectors;
  Ref<Handle> gradient;
};

// The outputs of the forward op, with the vectors that `flag` may have left out.
Handles WithVectors(const BackwardCall& call, absl::string_view flag, AttrList attrs = {}) {
  if (MatrixOps(call).Flag(flag)) return {call.outputs.begin(), call.outputs.end()};
  return Unwrap(CallByName(call.site, call.op->name, call.inputs, attrs));
}

bool HasVectorGradient(const BackwardCall& call, absl::string_view flag) {
  return MatrixOps(call).Flag(flag) &&
         std::ranges::any_of(call.output_gradients.subspan(1),
                             [](Operand gradient) { return static_cast<bool>(gradient); });
}

// The solution of (gram + ridge I) x = rhs.
Ref<Handle> SolveRegularized(const MatrixOps& op, Operand gram, Operand ridge, Operand rhs) {
  const Ref<Handle> shift = op.Mul(op.Band(op("OnesLike", {gram}), 0, 0), ridge);
  const Ref<Handle> factor = op("Cholesky", {op.Add(gram, shift)});
  return op("MatrixTriangularSolve", {factor, op("MatrixTriangularSolve", {factor, rhs})},
            {{"adjoint", true}});
}

}  // namespace

// A wide matrix is a square one, and more columns that are Q times those of R.
void QrGradient(BackwardCall& call) {
  const MatrixOps op(call);
  const Ref<Handle> count = ShorterSide(op, call.inputs[0]);
  const Basis q(call, 0);
  const Ref<Handle> r = op.Before(op.Before(call.outputs[1], kRows, count), kColumns, count);
  const Ref<Handle> of_r = op.Before(op.OutputGradient(1), kRows, count);
  const Ref<Handle> of_rest = op.From(of_r, kColumns, count);
  const Ref<Handle> of_q =
      op.Add(q.gradient, op.MatMul(op.From(call.inputs[0], kColumns, count), of_rest, kOfSecond));
  const Ref<Handle> middle = op.Sub(op.MatMul(r, op.Before(of_r, kColumns, count), kOfSecond),
                                    op.MatMul(of_q, q.vectors, kOfFirst));
  const Ref<Handle> mirrored =
      op.Sub(PlusAdjoint(op, op.Band(middle, -1, 0)), RealDiagonal(op, middle));
  const Ref<Handle> scaled = op.Add(of_q, op.MatMul(q.vectors, mirrored));
  const Ref<Handle> of_square =
      op.Adjoint(op("MatrixTriangularSolve", {r, op.Adjoint(scaled)}, {{"lower", false}}));
  call.input_gradients[0] = op.Join(of_square, op.MatMul(q.vectors, of_rest), kColumns);
}

void SvdGradient(BackwardCall& call) {
  const MatrixOps op(call);
  const Ref<Handle> of_values = RealPart(op, op.OutputGradient(0));
  if (!HasVectorGradient(call, "compute_uv")) {
    const Handles outputs = WithVectors(call, "compute_uv");
    const Ref<Handle> count = ShorterSide(op, call.inputs[0]);
    call.input_gradients[0] =
        op.MatMul(op.Mul(op.Before(outputs[1], kColumns, count), op.AsRow(of_values)),
                  op.Before(outputs[2], kColumns, count), kOfSecond);
    return;
  }
  const Ref<Handle>& s = call.outputs[0];
  const Basis u(call, 1);
  const Basis v(call, 2);
  const Ref<Handle> in_u = op.MatMul(u.vectors, u.gradient, kOfFirst);
  const Ref<Handle> in_v = op.MatMul(v.vectors, v.gradient, kOfFirst);
  const Ref<Handle> gaps = InverseGaps(op, op.Mul(s, s));
  const Ref<Handle> over_s = op.AsRow(SafeReciprocal(op, s));
  Ref<Handle> middle = op("AddN", {op("MatrixDiag", {of_values}),
                                   op.Mul(PlusAdjoint(op, op.Mul(gaps, in_u)), op.AsRow(s)),
                                   op.Mul(op.AsColumn(s), PlusAdjoint(op, op.Mul(gaps, in_v)))});
  if (IsComplex(s->dtype())) {
    const Ref<Handle> phases = op.Sub(op.Band(in_u, 0, 0), RealDiagonal(op, in_u));
    middle = op.Add(middle, op.Mul(phases, over_s));
  }
  const Ref<Handle> left =
      op.Add(op.MatMul(u.vectors, middle), op.Mul(u.Outside(op, in_u), over_s));
  call.input_gradients[0] =
      op.Add(op.MatMul(left, v.vectors, kOfSecond),
             op.MatMul(op.Mul(u.vectors, over_s), v.Outside(op, in_v), kOfSecond));
}

// Only the lower triangle is read, so only that has a gradient.
void HermitianEigGradient(BackwardCall& call) {
  const MatrixOps op(call);
  const Ref<Handle> v = WithVectors(call, "compute_v")[1];
  Ref<Handle> middle = op("MatrixDiag", {op.OutputGradient(0)});
  if (HasVectorGradient(call, "compute_v")) {
    middle = op.Add(middle, op.Mul(InverseGaps(op, call.outputs[0]),
                                   op.MatMul(v, call.output_gradients[1], kOfFirst)));
  }
  const Ref<Handle> whole = PlusAdjoint(op, op.MatMul(op.MatMul(v, middle), v, kOfSecond));
  call.input_gradients[0] = op.Sub(op.Band(whole, -1, 0), op.Half(op.Band(whole, 0, 0)));
}

void EigGradient(BackwardCall& call) {
  const MatrixOps op(call);
  const Ref<Handle>& values = call.outputs[0];
  const Ref<Handle> v = WithVectors(call, "compute_v", {{"Tout", values->dtype()}})[1];
  Ref<Handle> middle = op("MatrixDiag", {op.OutputGradient(0)});
  if (HasVectorGradient(call, "compute_v")) {
    // The vectors keep their length.
    const Ref<Handle> inside = op.MatMul(v, call.output_gradients[1], kOfFirst);
    const Ref<Handle> stretch = op.MatMul(op.MatMul(v, v, kOfFirst), RealDiagonal(op, inside));
    middle = op.Add(middle, op.Mul(op.Conj(InverseGaps(op, values)), op.Sub(inside, stretch)));
  }
  call.input_gradients[0] =
      op.Cast(op("MatrixSolve", {v, op.MatMul(middle, v, kOfSecond)}, {{"adjoint", true}}),
              call.inputs[0]->dtype());
}

// The derivative of f at A in the direction G is the upper right block of f([[A, G], [0, A]]).
void MatrixFunctionGradient(BackwardCall& call) {
  const MatrixOps op(call);
  const Ref<Handle> a = op.Adjoint(call.inputs[0]);
  const Ref<Handle> blocks = op.Join(op.Join(a, call.output_gradients[0], kColumns),
                                     op.Join(op("ZerosLike", {a}), a, kColumns), kRows);
  const Ref<Handle> size = op.Count(a, kRows);
  call.input_gradients[0] =
      op.From(op.Before(op(call.op->name, {blocks}), kRows, size), kColumns, size);
}

void LeastSquaresGradient(BackwardCall& call) {
  const MatrixOps op(call);
  if (!op.Flag("fast"))
    ops::Fail(absl::StatusCode::kUnimplemented, "fast is false; expected true, as in TensorFlow");
  const Ref<Handle>& a = call.inputs[0];
  const Ref<Handle>& b = call.inputs[1];
  const Ref<Handle>& x = call.outputs[0];
  const Ref<Handle>& of_x = call.output_gradients[0];
  const Ref<Handle> of_b = op("MatrixSolveLs", {op.Adjoint(a), of_x, call.inputs[2]});
  if (call.wanted[1]) call.input_gradients[1] = of_b;
  if (!call.wanted[0]) return;

  const Ref<Handle> ridge = op.Cast(call.inputs[2], a->dtype());
  const Ref<Handle> rows = op.Count(a, kRows);
  const Ref<Handle> columns = op.Count(a, kColumns);
  const Ref<Handle> if_tall =
      op("SelectV2", {op("GreaterEqual", {rows, columns}), columns, op.Int(0)});
  const Ref<Handle> if_wide = op("SelectV2", {op("Less", {rows, columns}), rows, op.Int(0)});
  const Ref<Handle> tall = op.Before(a, kColumns, if_tall);
  const Ref<Handle> wide = op.Before(a, kRows, if_wide);
  const Ref<Handle> of_tall = op.MatMul(
      op.Sub(b, op.MatMul(a, x)),
      SolveRegularized(op, op.MatMul(tall, tall, kOfFirst), ridge, op.Before(of_x, kRows, if_tall)),
      kOfSecond);
  const Ref<Handle> of_wide = op.MatMul(
      SolveRegularized(op, op.MatMul(wide, wide, kOfSecond), ridge, op.Before(b, kRows, if_wide)),
      op.Sub(of_x, op.MatMul(a, of_b, kOfFirst)), kOfSecond);
  const Ref<Handle> either = op.Join(op("Reshape", {of_tall, op.Ints({-1})}),
                                     op("Reshape", {of_wide, op.Ints({-1})}), kColumns);
  call.input_gradients[0] =
      op.Sub(op("Reshape", {either, op("Shape", {a})}), op.MatMul(of_b, x, kOfSecond));
}

}  // namespace keen::host_ops
