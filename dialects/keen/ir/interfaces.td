#ifndef KEEN_INTERFACES_TD
#define KEEN_INTERFACES_TD

include "mlir/IR/OpBase.td"

def Keen_PrimitiveOpInterface : OpInterface<"PrimitiveOp"> {
  let cppNamespace = "::keen::ir";
  let description = [{
    An op that stands for a `keen::Opcode`, and that a kernel can compute. A dense constant is not
    one: like an argument, it is data that kernels read from memory.
  }];
  let methods = [
    InterfaceMethod<"The op's entry in opcodes.def.", "::keen::Opcode", "getOpcode">,
    InterfaceMethod<"Whether the op is a constant whose elements differ.", "bool", "isDense",
                    (ins), "", "return false;">
  ];
  let extraClassOf = "return !$_op.isDense();";
}

def Keen_FactorRuleOpInterface : OpInterface<"FactorRuleOpInterface"> {
  let cppNamespace = "::keen::ir";
  let description = [{
    An op that can be partitioned. It has one result and no side effects, and it computes a block of
    its result when it is given the matching blocks of its operands. An op of another dialect can
    take part in partitioning by implementing this interface.
  }];
  let methods = [
    InterfaceMethod<"Which axes of the operands and the result are split together.",
                    "::keen::ir::FactorRule", "getFactorRule">
  ];
}

#endif  // KEEN_INTERFACES_TD
