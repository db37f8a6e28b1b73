keen_library(keen_parallel_device PCH keen_base_pch
  SOURCES packing_ops.cc parallel_device.cc parallel_value.cc
  DEPENDS keen_runtime)
