add_subdirectory(keen/ir)
add_subdirectory(keen/transforms)
