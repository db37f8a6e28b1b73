keen_library(keen_random PCH keen_base_pch
  SOURCES distributions.cc samplers.cc stateful_ops.cc stateless_ops.cc
  DEPENDS keen_runtime)
