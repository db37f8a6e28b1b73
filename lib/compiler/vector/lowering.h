// From what Simd makes to the LLVM dialect.
#ifndef KEEN_LIB_COMPILER_VECTOR_LOWERING_H_
#define KEEN_LIB_COMPILER_VECTOR_LOWERING_H_

namespace mlir {
class LLVMTypeConverter;
class RewritePatternSet;
}  // namespace mlir

namespace keen::compiler {

void AddPatternsToLlvm(mlir::LLVMTypeConverter& converter, mlir::RewritePatternSet& patterns);

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_VECTOR_LOWERING_H_
