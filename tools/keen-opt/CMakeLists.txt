add_executable(keen-opt main.cc)
target_link_libraries(keen-opt PRIVATE keen_codegen keen_differentiation keen_sharding_passes
                      keen_tool_files MLIROptLib)
if(KEEN_HAS_CUDA)
  target_link_libraries(keen-opt PRIVATE keen_gpu_codegen)
  target_compile_definitions(keen-opt PRIVATE KEEN_HAS_CUDA)
endif()
