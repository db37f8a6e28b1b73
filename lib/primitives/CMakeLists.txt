keen_library(keen_primitives PCH keen_base_pch
  SOURCES program.cc verifier.cc
  DEPENDS keen_base)
