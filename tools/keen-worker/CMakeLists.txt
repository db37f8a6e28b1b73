add_executable(keen-worker main.cc)
target_link_libraries(keen-worker PRIVATE keen keen_common keen_protos LLVMSupport)
