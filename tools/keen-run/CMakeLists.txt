keen_library(keen_tensor_formats PCH keen_base_pch
  SOURCES literal.cc
  DEPENDS keen_interpreter absl::str_format LLVMSupport)

keen_library(keen_ir_loader PCH keen_mlir_pch
  SOURCES load.cc
  DEPENDS keen_tool_dialects keen_tool_files MLIRParser)

add_executable(keen-run main.cc model.cc run_function.cc run_model.cc runners.cc timing.cc
               values.cc)
target_link_libraries(keen-run PRIVATE keen_catalog keen_cuda keen_ir_loader keen_session
                      keen_tensor_files keen_tensor_formats)
