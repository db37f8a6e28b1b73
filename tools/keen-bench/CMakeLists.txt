# Loads the library under test with dlopen, so it takes only the headers from Keen.
add_executable(keen-bench-replay replay.cc replayer.cc)
target_include_directories(keen-bench-replay PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_compile_options(keen-bench-replay PRIVATE -O2)
target_link_libraries(keen-bench-replay PRIVATE ${CMAKE_DL_LIBS})
# A static C++ runtime leaves each library free to load the version it was built with.
target_link_options(keen-bench-replay PRIVATE -static-libstdc++ -static-libgcc)

add_executable(keen-bench-tape tape_cost.cc)
target_link_libraries(keen-bench-tape PRIVATE keen keen_common)

add_executable(keen-bench-sharding partition_time.cc sharding.cc)
target_link_libraries(keen-bench-sharding PRIVATE keen keen_ops keen_sharding)
