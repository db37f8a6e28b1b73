keen_library(keen_exec PCH keen_base_pch
  SOURCES executable.cc packed_operand.cc
  DEPENDS keen_support)
