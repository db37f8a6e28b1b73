#include "dialects/keen/ir/program_conversion.h"

#include "dialects/keen/ir/dialect.h"
#include "gmock/gmock.h"
#include "lib/support/profile.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"

namespace keen::ir {
namespace {

using enum DType;
using enum Opcode;

class ProgramConversion : public testing::Test {
 protected:
  ProgramConversion() { context_.loadDialect<KeenDialect, mlir::func::FuncDialect>(); }

  static absl::StatusOr<Program> Convert(mlir::OwningOpRef<mlir::ModuleOp> module) {
    if (!module || mlir::failed(mlir::verify(*module))) return absl::InternalError("invalid IR");
    return ToProgram(*module->getOps<mlir::func::FuncOp>().begin());
  }

  Program RoundTrip(const Program& program) { return Convert(ToModule(program, context_)).value(); }

  absl::StatusOr<Program> Parse(llvm::StringRef text) {
    return Convert(mlir::parseSourceString<mlir::ModuleOp>(text, &context_));
  }

  mlir::MLIRContext context_{mlir::MLIRContext::Threading::DISABLED};
};

TEST_F(ProgramConversion, KeepsAttributesOperandsAndResults) {
  Program program{.inputs = {{kU16, {4, 6}}}, .results = {3, 0, 3}};
  program.Append({{kSlice, {kU16, {4, 2}}, {}, {3, 1}, {-1, 2}}, {0}});
  program.Append({{kReduceMax, {kU16, {4}}, {1}}, {1}});
  program.Append({{kLt, {kBool, {4}}}, {2, 2}});
  EXPECT_EQ(Encode(RoundTrip(program)), Encode(program));
}

TEST_F(ProgramConversion, KeepsTheOrderOfScans) {
  Program program{.inputs = {{kF32, {4, 6}}}};
  for (const int flags : {0, 1, 2, 3}) {
    program.Append({{.opcode = kScanSum,
                     .type = program.inputs[0],
                     .axes = {1},
                     .reverse = flags % 2 == 1,
                     .exclusive = flags >= 2},
                    {0}});
  }
  EXPECT_EQ(Encode(RoundTrip(program)), Encode(program));
}

TEST_F(ProgramConversion, KeepsOrigins) {
  Program program{.inputs = {{kF32, {}}}};
  const std::vector<Origin> origins = {{Intern("Neg")}, {}, {Intern("Neg"), Intern("a/\"b\"\n")}};
  for (const Origin& origin : origins) program.Append({{kNeg, program.inputs[0]}, {0}, origin});
  const Program copy = RoundTrip(program);
  for (size_t i = 0; i < origins.size(); ++i) EXPECT_EQ(copy.instructions[i].origin, origins[i]);
}

TEST_F(ProgramConversion, KeepsTheBitsOfConstants) {
  const std::vector<std::pair<DType, uint64_t>> constants = {
      {kBool, 1},     {kI8, 0x80},     {kU32, UINT32_MAX}, {kI64, UINT64_MAX},
      {kF16, 0x8000}, {kBF16, 0xffc1}, {kF32, 0x7f800001}, {kF64, 1}};
  Program program;
  for (const auto& [dtype, bits] : constants)
    program.Append({{.opcode = kConstant, .type = {dtype, {2}}, .bits = bits}});
  EXPECT_EQ(Encode(RoundTrip(program)), Encode(program));
}

TEST_F(ProgramConversion, AConstantWithoutElementsBecomesEmpty) {
  const Program program{.instructions = {{{kConstant, {kF32, {0}}}}}};
  EXPECT_EQ(RoundTrip(program).instructions[0].opcode, kEmpty);
}

TEST_F(ProgramConversion, ReplacesAFusionByItsBody) {
  const absl::StatusOr<Program> program = Parse(R"(
    !t = tensor<f32>
    func.func @f(%x: !t, %y: !t) -> (!t, !t) {
      %0:2 = keen.fusion(%y, %x) : (!t, !t) -> (!t, !t) {
      ^bb0(%a: !t, %b: !t):
        %1 = keen.sub %a, %b : !t
        keen.yield %a, %1 : !t, !t
      }
      return %0#1, %0#0 : !t, !t
    })");
  const TensorType scalar{kF32, {}};
  EXPECT_EQ(Encode(program.value()),
            Encode({{scalar, scalar}, {{{kSub, scalar}, {1, 0}}}, {2, 1}}));
}

TEST_F(ProgramConversion, RefusesWhatAProgramCannotSay) {
  EXPECT_EQ(Parse("func.func private @f()").status().message(),
            "the function must have one block that ends in a return");
  EXPECT_EQ(Parse("func.func @f(%x: tensor<?xf32>) { return }").status().message(),
            "argument 0 is not a tensor of the keen dialect");
  EXPECT_EQ(Parse("func.func @f() { call @f() : () -> () return }").status().message(),
            "the call of @f is not inlined; expected a callee with a body of one block");
}

}  // namespace
}  // namespace keen::ir
