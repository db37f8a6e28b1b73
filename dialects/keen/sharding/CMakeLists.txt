keen_tablegen(passes.h.inc passes.td -gen-pass-decls -name Sharding)
keen_tablegen(passes.md passes.td -gen-pass-doc)

keen_library(keen_sharding_passes PCH keen_mlir_pch
  SOURCES optimize_collectives.cc partition.cc passes.cc propagate.cc sharding_analysis.cc
          passes.h.inc passes.md
  DEPENDS keen_transforms)
add_library(Keen::dialect ALIAS keen_sharding_passes)
