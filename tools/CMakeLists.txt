add_subdirectory(common)
add_subdirectory(keen-bench)
add_subdirectory(keen-lsp-server)
add_subdirectory(keen-opt)
add_subdirectory(keen-run)
add_subdirectory(keen-worker)
if(KEEN_HAS_CUDA AND KEEN_BUILD_TESTS)
  add_subdirectory(emulated-gpu)
endif()

add_executable(keen-op-table dev/op_table.cc)
target_link_libraries(keen-op-table PRIVATE keen_catalog)

# The libraries' builds run mlir-tblgen.
add_custom_target(update-docs VERBATIM
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/dev/update_docs.py ${PROJECT_BINARY_DIR})
add_dependencies(update-docs keen-op-table keen_compiler keen_conversion keen_differentiation
                 keen_gpu_pass_docs)
