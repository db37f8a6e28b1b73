keen_unittest(tools
  SOURCES literal_test.cc print_test.cc
  DEPENDS keen_tensor_formats)
