add_executable(keen-lsp-server main.cc)
target_link_libraries(keen-lsp-server PRIVATE keen_tool_dialects MLIRLspServerLib LLVMSupportLSP)
