add_executable(keen-opt main.cc)
target_link_libraries(keen-opt PRIVATE keen_compiler keen_differentiation keen_sharding_passes
                      keen_tool_files MLIROptLib)
if(KEEN_HAS_CUDA)
  target_link_libraries(keen-opt PRIVATE keen_gpu_compiler)
  target_compile_definitions(keen-opt PRIVATE KEEN_HAS_CUDA)
endif()
