keen_unittest(tensors SOURCES indexing_test.cc numpy_test.cc tensor_test.cc DEPENDS keen)
target_compile_definitions(tensors_test PRIVATE
                           KEEN_NUMPY_ANSWERS="${CMAKE_CURRENT_SOURCE_DIR}/numpy_answers.txt")
