# These load the library under test with dlopen, so they take only the headers from Keen.
add_executable(keen-bench-replay replay.cc replayer.cc)
add_executable(keen-bench-habits habits.cc)
add_executable(keen-bench-cluster cluster.cc)
add_executable(keen-bench-session session.cc)
add_executable(keen-bench-requests requests.cc)
foreach(program keen-bench-replay keen-bench-habits keen-bench-cluster keen-bench-session
                keen-bench-requests)
  target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
  target_compile_options(${program} PRIVATE -O2)
  target_link_libraries(${program} PRIVATE ${CMAKE_DL_LIBS})
  # A static C++ runtime leaves each library free to load the version it was built with.
  target_link_options(${program} PRIVATE -static-libstdc++ -static-libgcc)
endforeach()

add_executable(keen-bench-roofline roofline.cc)
target_compile_options(keen-bench-roofline PRIVATE -O2 -ffp-contract=fast -mprefer-vector-width=512)
target_link_libraries(keen-bench-roofline PRIVATE Threads::Threads)

add_executable(keen-bench-tape tape_cost.cc)
target_link_libraries(keen-bench-tape PRIVATE keen keen_common)

add_executable(keen-bench-traffic traffic.cc)
target_link_libraries(keen-bench-traffic PRIVATE keen keen_common)

add_executable(keen-bench-sharding partition_time.cc sharding.cc)
target_link_libraries(keen-bench-sharding PRIVATE keen keen_protos keen_runtime)

add_executable(keen-bench-memory memory.cc)
target_link_libraries(keen-bench-memory PRIVATE keen)

add_executable(keen-bench-gpt gpt_step.cc)
target_include_directories(keen-bench-gpt PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(keen-bench-gpt PRIVATE keen)
