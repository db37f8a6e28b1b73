keen_tablegen(passes.h.inc passes.td -gen-pass-decls -name Sharding)
keen_tablegen(passes.md passes.td -gen-pass-doc)

keen_library(keen_sharding_passes PCH keen_mlir_pch
  SOURCES passes.cc passes.h.inc passes.md
  DEPENDS keen_dialect keen_sharding MLIRPass)
