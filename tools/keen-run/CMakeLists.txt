keen_library(keen_tensor_formats PCH keen_base_pch
  SOURCES literal.cc npy.cc print.cc
  DEPENDS keen_interpreter LLVMSupport)

keen_library(keen_ir_loader PCH keen_mlir_pch
  SOURCES load.cc
  DEPENDS keen_codegen keen_tool_files MLIRParser)

add_executable(keen-run main.cc)
target_link_libraries(keen-run PRIVATE keen_cuda keen_ir_loader keen_tensor_formats)
