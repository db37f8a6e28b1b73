// The sharding passes know an op only through its interface.
#include "dialects/keen/ir/program_conversion.h"
#include "dialects/keen/sharding/passes.h"
#include "gmock/gmock.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Parser/Parser.h"

namespace keen::ir {
namespace {

using testing::ElementsAre;

struct ErfRule : FactorRuleOpInterface::ExternalModel<ErfRule, mlir::math::ErfOp> {
  // NOLINTNEXTLINE(readability-identifier-naming): the interface has this name.
  static FactorRule getFactorRule(mlir::Operation* op) { return ElementwiseRule(op); }
};

class FactorRuleTest : public testing::Test {
 protected:
  FactorRuleTest() {
    context_.loadDialect<KeenDialect, mlir::func::FuncDialect, mlir::math::MathDialect>();
  }

  mlir::Operation& FirstOpOf(llvm::StringRef text) {
    module_ = mlir::parseSourceString<mlir::ModuleOp>(text, &context_);
    return FirstFunctionOf(*module_).front().front();
  }

  mlir::MLIRContext context_{mlir::MLIRContext::Threading::DISABLED};
  mlir::OwningOpRef<mlir::ModuleOp> module_;
};

TEST_F(FactorRuleTest, DotHasOneReducedFactor) {
  mlir::Operation& dot = FirstOpOf(R"(
    func.func @f(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>) {
      %0 = keen.dot %a, %b : tensor<2x3xf32>, tensor<3x4xf32> -> tensor<2x4xf32>
      return
    })");
  const FactorRule rule = mlir::cast<FactorRuleOpInterface>(dot).getFactorRule();
  EXPECT_THAT(rule.operands, ElementsAre(Dims{0, 2}, Dims{2, 1}));
  EXPECT_THAT(rule.result, ElementsAre(0, 1));
  EXPECT_TRUE(rule.factors[2].is_reduced);
}

TEST_F(FactorRuleTest, OpOfAnotherDialectIsPartitionedInPlace) {
  mlir::math::ErfOp::attachInterface<ErfRule>(context_);
  mlir::Operation& erf = FirstOpOf(R"(
    func.func @f(%x: tensor<8xf32> {keen.sharding = #keen.sharding<[["x"]]>}) -> tensor<8xf32>
        attributes {keen.mesh = #keen.mesh<["x"] = [4]>} {
      %0 = math.erf %x : tensor<8xf32>
      return %0 : tensor<8xf32>
    })");
  mlir::PassManager passes(&context_);
  AddSpmdPasses(passes);
  ASSERT_TRUE(mlir::succeeded(passes.run(*module_)));
  mlir::Block& body = FirstFunctionOf(*module_).front();
  ASSERT_EQ(body.getTerminator()->getOperand(0).getDefiningOp(), &erf);
  EXPECT_EQ(erf.getOperand(0), body.getArgument(0));
  EXPECT_EQ(mlir::cast<mlir::ShapedType>(erf.getResult(0).getType()).getDimSize(0), 2);
}

}  // namespace
}  // namespace keen::ir
