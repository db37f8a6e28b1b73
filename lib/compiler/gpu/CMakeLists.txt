keen_tablegen(passes.h.inc passes.td -gen-pass-decls -name KeenGpu)
keen_tablegen(passes.md passes.td -gen-pass-doc)
# The reference of passes is the same with and without the toolkit.
add_custom_target(keen_gpu_pass_docs ALL DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/passes.md)
if(NOT KEEN_HAS_CUDA)
  return()
endif()

llvm_map_components_to_libnames(nvptx_libraries linker nvptxcodegen nvptxdesc nvptxinfo)
keen_library(keen_gpu_compiler PCH keen_mlir_pch
  SOURCES compiler.cc emit_teams.cc emit_tiles.cc emit_transpose.cc lower_to_nvvm.cc passes.cc
          passes.h.inc plain_matmul.cc ptx_compiler.cc schedule.cc thread.cc
  DEPENDS keen_compiler MLIRExecutionEngineUtils MLIRGPUToNVVMTransforms MLIRNVVMToLLVMIRTranslation
          ${nvptx_libraries})
set_source_files_properties(ptx_compiler.cc PROPERTIES
  COMPILE_DEFINITIONS KEEN_LIBDEVICE="${KEEN_LIBDEVICE}" OBJECT_DEPENDS ${KEEN_LIBDEVICE})
