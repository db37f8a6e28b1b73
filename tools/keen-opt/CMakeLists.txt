add_executable(keen-opt main.cc)
target_link_libraries(keen-opt PRIVATE keen_codegen keen_differentiation keen_sharding_passes
                      keen_tool_files MLIROptLib)
