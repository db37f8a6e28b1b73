keen_unittest(graph_api
  SOURCES bad_input_test.cc function_test.cc graph_test.cc import_test.cc op_test.cc
  DEPENDS keen Threads::Threads keen_test_client)
