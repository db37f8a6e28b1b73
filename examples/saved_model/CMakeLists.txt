add_executable(saved_model saved_model.c)
target_link_libraries(saved_model PRIVATE keen)
