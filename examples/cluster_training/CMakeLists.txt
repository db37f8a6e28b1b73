add_executable(cluster_training main.cc)
target_link_libraries(cluster_training PRIVATE keen)
