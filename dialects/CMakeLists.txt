add_subdirectory(keen/ir)
add_subdirectory(keen/transforms)
add_subdirectory(keen/differentiation)
add_subdirectory(keen/sharding)
