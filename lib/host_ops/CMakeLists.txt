keen_library(keen_host_ops PCH keen_base_pch
  SOURCES
    checked_call.cc
    selection.cc
  DEPENDS keen_runtime)
