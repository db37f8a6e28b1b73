keen_library(keen_autodiff PCH keen_base_pch
  SOURCES backward_pass.cc call_gradient.cc gradient_sum.cc recompute.cc replay.cc tape.cc
  DEPENDS keen_runtime absl::cleanup absl::flat_hash_set)
