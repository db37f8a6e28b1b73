#include "gtest/gtest.h"
#include "lib/ops/families.h"
#include "unittests/ops/gradients/finite_differences.h"

namespace keen::ops {
namespace {

bool MayBeInexact(const OpDef& op, const ArgDef& argument) {
  const int attr = argument.type_attr != kNoAttr ? argument.type_attr : argument.type_list_attr;
  if (attr == kNoAttr) return kInexactTypes.Contains(argument.dtype);
  const DTypeSet dtypes = op.attrs[attr].allowed_dtypes - op.attrs[attr].lacking_dtypes;
  return dtypes - kInexactTypes != dtypes;
}

bool IsDifferentiable(const OpDef& op) {
  const auto may_be_inexact = [&](const ArgDef& argument) { return MayBeInexact(op, argument); };
  if (op.name == "PreventGradient") return false;
  return op.has_gradient && op.expand && std::ranges::any_of(op.inputs, may_be_inexact) &&
         std::ranges::any_of(op.outputs, may_be_inexact);
}

TEST(GradientTableTest, DerivativesAgreeWithFiniteDifferences) {
  for (const GradientCase& row : GradientTable::AllRows()) {
    std::string types;
    for (const HostTensor& input : row.inputs) absl::StrAppend(&types, " ", ToString(input.type));
    SCOPED_TRACE(row.op + types);
    ASSERT_NE(TensorOps().Find(row.op), nullptr);
    ExpectDerivativesHold(FindOp(row.op), row);
  }
}

TEST(GradientTableTest, HasARowForEachDifferentiableOp) {
  const GradientCases rows = GradientTable::AllRows();
  for (const OpDef& op : TensorOps().ops()) {
    const bool has_row = std::ranges::count(rows, op.name, &GradientCase::op) != 0;
    EXPECT_TRUE(has_row || !IsDifferentiable(op)) << op.name << " needs a row, or NoGradient()";
  }
}

TEST(GradientTableTest, OpWithAFloatConstantHasNoGradient) {
  for (const OpDef& op : TensorOps().ops()) {
    for (const ArgDef& input : op.inputs) {
      EXPECT_FALSE(op.has_gradient && input.is_constant && MayBeInexact(op, input))
          << op.name << " would give " << input.name << " no gradient";
    }
  }
}

}  // namespace
}  // namespace keen::ops
