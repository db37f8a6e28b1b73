add_subdirectory(keen-bench)
