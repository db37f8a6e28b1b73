keen_library(keen_catalog PCH keen_base_pch SOURCES builtin_ops.cc
  DEPENDS keen_collectives keen_devices keen_functions keen_host_ops keen_random keen_runtime
          keen_tape keen_variables)
