add_executable(logging_device logging_device.c main.c)
target_link_libraries(logging_device PRIVATE keen)
