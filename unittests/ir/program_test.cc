#include "lib/ir/program.h"

#include "gmock/gmock.h"

namespace keen {
namespace {

using enum Opcode;
using testing::ElementsAre;

TensorType Floats(Dims shape) { return {DType::kF32, std::move(shape)}; }

// -x, for an x of that shape.
Program Negation(const Dims& shape) {
  return {{Floats(shape)}, {{{kNeg, Floats(shape)}, {0}}}, {1}};
}

TEST(Program, CallReshapesOnlyArgumentsThatDiffer) {
  Program program{.inputs = {Floats({6})}};
  EXPECT_THAT(program.AppendCall(Negation({6}), {0}), ElementsAre(1));
  EXPECT_THAT(program.AppendCall(Negation({2, 3}), {1}), ElementsAre(3));
  EXPECT_EQ(program.DefinitionOf(2).opcode, kReshape);
  EXPECT_THAT(program.DefinitionOf(3).operands, ElementsAre(2));
}

TEST(Program, RemovingDeadInstructionsRenumbersTheRest) {
  Program program{.inputs = {Floats({})}};
  const ValueId dead = program.Append({{kExp, Floats({})}, {0}});
  program.results = program.AppendCall(Negation({}), {0});
  program.Append({{kAdd, Floats({})}, {dead, program.results[0]}});
  program.RemoveDeadInstructions();
  EXPECT_EQ(Encode(program), Encode(Negation({})));
}

TEST(Program, MayBeDeadThroughout) {
  Program program{.instructions = {{{kConstant, Floats({})}}}};
  program.RemoveDeadInstructions();
  EXPECT_EQ(program.value_count(), 0);
}

TEST(Program, EncodingTellsEveryFieldApart) {
  std::vector<Program> programs(10, Negation({2}));
  programs[1].inputs[0].dtype = DType::kF64;
  programs[2].results = {0};
  programs[3].instructions[0].opcode = kAbs;
  programs[4].instructions[0].type.shape = {2, 1};
  programs[5].instructions[0].operands = {0, 0};
  programs[6].instructions[0].axes = {1};
  programs[7].instructions[0].offsets = {1};
  programs[8].instructions[0].strides = {1};
  programs[9].instructions[0].bits = 1;
  for (size_t i = 0; i < programs.size(); ++i) {
    for (size_t j = 0; j < i; ++j) EXPECT_NE(Encode(programs[i]), Encode(programs[j]));
  }
}

}  // namespace
}  // namespace keen
