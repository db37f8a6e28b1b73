add_executable(line_fit line_fit.c)
target_link_libraries(line_fit PRIVATE keen)
