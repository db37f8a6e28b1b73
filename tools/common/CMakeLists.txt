keen_library(keen_tool_files PCH keen_base_pch
  SOURCES files.cc
  DEPENDS keen_support LLVMSupport)

keen_library(keen_tool_dialects PCH keen_mlir_pch
  SOURCES dialects.cc
  DEPENDS keen_compiler keen_conversion MLIRFuncInlinerExtension)
if(KEEN_HAS_CUDA)
  target_link_libraries(keen_tool_dialects PUBLIC keen_gpu_compiler)
  target_compile_definitions(keen_tool_dialects PUBLIC KEEN_HAS_CUDA)
endif()
