keen_library(keen_ir PCH keen_base_pch
  SOURCES affine_map.cc mesh.cc program.cc verifier.cc
  DEPENDS keen_support)

add_subdirectory(interpreter)
