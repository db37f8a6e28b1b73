add_executable(keen-opt main.cc)
target_link_libraries(keen-opt PRIVATE keen_differentiation keen_tool_dialects keen_tool_files
                      MLIROptLib)
