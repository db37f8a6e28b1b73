keen_tablegen(passes.h.inc passes.td -gen-pass-decls -name Keen)
keen_tablegen(passes.md passes.td -gen-pass-doc)

keen_library(keen_transforms PCH keen_mlir_pch
  SOURCES arena.cc decompose.cc fuse.cc fusion_groups.cc fusion_roots.cc group_stages.cc
          index_analysis.cc inline.cc
          narrow_dots.cc pipelines.cc plan_buffers.cc recompute_scores.cc simplify.cc size_rules.cc split_dots.cc
          split_reductions.cc strided_view.cc widen_halves.cc passes.h.inc passes.md
  DEPENDS keen_dialect MLIRPass MLIRTransforms)
