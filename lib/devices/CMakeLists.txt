keen_library(keen_devices PCH keen_base_pch
  SOURCES packing_ops.cc parallel_device.cc parallel_value.cc
  DEPENDS keen_runtime)
