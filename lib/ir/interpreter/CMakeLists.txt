keen_library(keen_interpreter PCH keen_base_pch
  SOURCES contraction.cc elementwise.cc interpreter.cc movement.cc reduction.cc scan.cc scatter.cc
  DEPENDS keen_ir)
