// From what Simd makes to the LLVM dialect.
#ifndef KEEN_LIB_COMPILER_VECTOR_LOWERING_H_
#define KEEN_LIB_COMPILER_VECTOR_LOWERING_H_

namespace mlir {
class LLVMTypeConverter;
class RewritePatternSet;
}  // namespace mlir

namespace keen::codegen {

void AddPatternsToLlvm(mlir::LLVMTypeConverter& converter, mlir::RewritePatternSet& patterns);

}  // namespace keen::codegen

#endif  // KEEN_LIB_COMPILER_VECTOR_LOWERING_H_
