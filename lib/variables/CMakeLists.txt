keen_library(keen_variables PCH keen_base_pch
  SOURCES access.cc indexed_ops.cc optimizer_ops.cc reference_ops.cc variable_ops.cc
  DEPENDS keen_runtime keen_tape)
