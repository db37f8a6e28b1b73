add_subdirectory(collectives)
add_subdirectory(parallel_device)
add_subdirectory(cluster)
add_subdirectory(plugin)
