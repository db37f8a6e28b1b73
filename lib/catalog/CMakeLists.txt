keen_library(keen_catalog PCH keen_base_pch SOURCES builtin_ops.cc
  DEPENDS keen_collectives keen_functions keen_host_ops keen_parallel_device)
