// Matrix products.
#include "lib/ops/families.h"

namespace keen::ops {
namespace {

Value MatrixOperand(const OpContext& op, int argument, absl::string_view transpose_attr) {
  const Value x = op.input(argument);
  RequireRank(op.input_name(argument), x.shape(), 2, 2);
  return op.attr<bool>(transpose_attr) ? TransposeMatrices(x) : x;
}

Value BatchOperand(const OpContext& op, int argument, absl::string_view adjoint_attr) {
  const Value x = op.input(argument);
  RequireRank(op.input_name(argument), x.shape(), 2, kMaxRank);
  return op.attr<bool>(adjoint_attr) ? Conj(TransposeMatrices(x)) : x;
}

}  // namespace

void DefineMatMulOps(OpRegistry& registry) {
  registry.Define("MatMul")
      .Attr("transpose_a", false)
      .Attr("transpose_b", false)
      .Type("T", kInexactTypes | kIndexTypes | kUnsignedTypes)
      .Lacks("T", kUnsignedTypes)
      .Attr("grad_a", false)
      .Attr("grad_b", false)
      .Input("a: T")
      .Input("b: T")
      .Output("product: T")
      .Expand([](OpContext& op) {
        const Value a = MatrixOperand(op, 0, "transpose_a");
        op.Return(MatMul(a, MatrixOperand(op, 1, "transpose_b")));
      });
  registry.Define("BatchMatMulV2")
      .Type("T", kNumberTypes - DType::kI8)
      .Lacks("T", kUnsignedTypes)
      .Attr("adj_x", false)
      .Attr("adj_y", false)
      .Attr("grad_x", false)
      .Attr("grad_y", false)
      .Input("x: T")
      .Input("y: T")
      .Output("output: T")
      .Expand([](OpContext& op) {
        const Value x = BatchOperand(op, 0, "adj_x");
        op.Return(MatMul(x, BatchOperand(op, 1, "adj_y")));
      });
}

}  // namespace keen::ops
