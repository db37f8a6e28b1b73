keen_library(keen_exec PCH keen_base_pch
  SOURCES executable.cc input_forms.cc launch.cc packed_operand.cc pipeline.cc
  DEPENDS keen_support)
