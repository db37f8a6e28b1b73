keen_tablegen(passes.h.inc passes.td -gen-pass-decls -name Differentiation)
keen_tablegen(passes.md passes.td -gen-pass-doc)

keen_library(keen_differentiation PCH keen_mlir_pch
  SOURCES differentiate.cc passes.h.inc passes.md
  DEPENDS keen_ops keen_transforms)
