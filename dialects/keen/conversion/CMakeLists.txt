keen_tablegen(passes.h.inc passes.td -gen-pass-decls -name Conversion)
keen_tablegen(passes.md passes.td -gen-pass-doc)

keen_library(keen_conversion PCH keen_mlir_pch
  SOURCES scalar_lowering.cc tensor_lowering.cc to_linalg.cc passes.h.inc passes.md
  DEPENDS keen_transforms MLIRFuncTransforms MLIRLinalgDialect MLIRMathDialect MLIRSCFDialect
          MLIRTensorDialect)
