#include "lib/host_ops/linalg/matrix_ops.h"

namespace keen::host_ops {

bool MatrixOps::Flag(absl::string_view name) const {
  return Unwrap(BindCall({call_.op, call_.attrs, call_.inputs})).attr<bool>(name);
}

Ref<Handle> MatrixOps::MatMul(Operand a, Operand b, Adjoints adjoints) const {
  return (*this)("BatchMatMulV2", {a, b},
                 {{"adj_x", adjoints == kOfFirst}, {"adj_y", adjoints == kOfSecond}});
}

Ref<Handle> MatrixOps::Adjoint(Operand x) const {
  return Conj((*this)("Einsum", {x}, {{"equation", std::string("...ij->...ji")}}));
}

Ref<Handle> MatrixOps::Band(Operand x, int below, int above) const {
  return (*this)("MatrixBandPart", {x, Int(below), Int(above)});
}

Ref<Handle> MatrixOps::Count(Operand x, MatrixAxis axis) const {
  return (*this)("StridedSlice", {(*this)("Shape", {x}), Ints({axis}), Ints({0}), Ints({1})},
                 {{"shrink_axis_mask", int64_t{1}}});
}

Ref<Handle> MatrixOps::Slice(Operand x, MatrixAxis axis, Operand index, bool is_start) const {
  // Bits of the masks, which have one for the batch and then these.
  constexpr int64_t kRowsBit = 2;
  constexpr int64_t kColumnsBit = 4;
  constexpr int64_t kBoth = kRowsBit | kColumnsBit;
  const int64_t other = axis == kRows ? kColumnsBit : kRowsBit;
  const Ref<Handle> bounds = (*this)("Fill", {Ints({3}), index});
  return (*this)("StridedSlice", {x, bounds, bounds, Ints({1, 1, 1})},
                 {{"ellipsis_mask", int64_t{1}},
                  {"begin_mask", is_start ? other : kBoth},
                  {"end_mask", is_start ? kBoth : other}});
}

Ref<Handle> MatrixOps::Before(Operand x, MatrixAxis axis, Operand index) const {
  return Slice(x, axis, index, /*is_start=*/false);
}

Ref<Handle> MatrixOps::From(Operand x, MatrixAxis axis, Operand index) const {
  return Slice(x, axis, index, /*is_start=*/true);
}

Ref<Handle> MatrixOps::Join(Operand a, Operand b, MatrixAxis axis) const {
  return (*this)("ConcatV2", {a, b, Int(axis)});
}

Ref<Handle> MatrixOps::OfSolvedMatrix(Operand of_rhs) const {
  const Ref<Handle>& solution = call_.outputs[0];
  return (*this)("Neg", {Flag("adjoint") ? MatMul(solution, of_rhs, kOfSecond)
                                         : MatMul(of_rhs, solution, kOfSecond)});
}

}  // namespace keen::host_ops
