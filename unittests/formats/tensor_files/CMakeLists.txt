keen_unittest(tensor_files
  SOURCES mapping_test.cc reading_test.cc saving_test.cc
  DEPENDS keen keen_test_client)
target_compile_definitions(tensor_files_test PRIVATE KEEN_INPUTS="${CMAKE_CURRENT_SOURCE_DIR}/Inputs/")
