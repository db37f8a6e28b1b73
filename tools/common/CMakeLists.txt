keen_library(keen_tool_files PCH keen_base_pch
  SOURCES files.cc
  DEPENDS keen_support LLVMSupport)
