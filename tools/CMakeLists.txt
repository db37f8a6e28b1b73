add_subdirectory(keen-bench)
add_subdirectory(keen-opt)
