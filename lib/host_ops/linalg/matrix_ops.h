// The calls that the gradients of linear algebra are made of.
#ifndef KEEN_LIB_HOST_OPS_LINALG_MATRIX_OPS_H_
#define KEEN_LIB_HOST_OPS_LINALG_MATRIX_OPS_H_

#include "lib/host_ops/checked_call.h"

namespace keen::host_ops {

enum Adjoints : uint8_t { kNeither, kOfFirst, kOfSecond };
enum MatrixAxis : int8_t { kRows = -2, kColumns = -1 };

class MatrixOps : public GradientOps {
 public:
  using GradientOps::GradientOps;
  using Operand = const Ref<Handle>&;

  // An attribute of the forward call.
  bool Flag(absl::string_view name) const;

  Ref<Handle> Add(Operand a, Operand b) const { return (*this)("AddV2", {a, b}); }
  Ref<Handle> Sub(Operand a, Operand b) const { return (*this)("Sub", {a, b}); }
  Ref<Handle> Mul(Operand a, Operand b) const { return (*this)("Mul", {a, b}); }
  Ref<Handle> Half(Operand x) const { return (*this)("RealDiv", {x, Cast(Int(2), x->dtype())}); }
  Ref<Handle> Conj(Operand x) const { return IsComplex(x->dtype()) ? (*this)("Conj", {x}) : x; }

  Ref<Handle> MatMul(Operand a, Operand b, Adjoints adjoints = kNeither) const;
  Ref<Handle> Adjoint(Operand x) const;
  Ref<Handle> Band(Operand x, int below, int above) const;

  // Of vectors.
  Ref<Handle> AsRow(Operand x) const { return (*this)("ExpandDims", {x, Int(kRows)}); }
  Ref<Handle> AsColumn(Operand x) const { return (*this)("ExpandDims", {x, Int(kColumns)}); }

  Ref<Handle> Count(Operand x, MatrixAxis axis) const;
  // Those before `index`, and the rest, as Python slices them.
  Ref<Handle> Before(Operand x, MatrixAxis axis, Operand index) const;
  Ref<Handle> From(Operand x, MatrixAxis axis, Operand index) const;
  Ref<Handle> Join(Operand a, Operand b, MatrixAxis axis) const;

  // The gradient of the matrix of a solve, from that of its right-hand side.
  Ref<Handle> OfSolvedMatrix(Operand of_rhs) const;

 private:
  Ref<Handle> Slice(Operand x, MatrixAxis axis, Operand index, bool is_start) const;
};

}  // namespace keen::host_ops

#endif  // KEEN_LIB_HOST_OPS_LINALG_MATRIX_OPS_H_
