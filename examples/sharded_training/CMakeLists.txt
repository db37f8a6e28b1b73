add_executable(sharded_training main.cc)
target_link_libraries(sharded_training PRIVATE keen)
