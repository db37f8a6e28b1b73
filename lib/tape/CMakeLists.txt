keen_library(keen_tape PCH keen_base_pch
  SOURCES backward_pass.cc call_gradient.cc symbolic_gradient.cc tape.cc
  DEPENDS keen_runtime absl::cleanup absl::flat_hash_set)
