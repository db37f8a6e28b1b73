keen_test_library(keen_test_client SOURCES support/client.cc DEPENDS keen)

keen_unittest(c_api
  SOURCES bad_input_test.cc changing_shapes_test.cc
          checks_test.cc client_memory_test.cc context_test.cc convenience_test.cc
          handle_test.cc null_test.cc numerics_test.cc op_test.cc options_test.cc
          packed_weights_test.cc placement_test.cc random_program_test.cc result_memory_test.cc
          special_functions_test.cc status_test.cc
          tensor_test.cc thread_test.cc tracing_test.cc tstring_test.cc variable_test.cc
          variable_update_test.cc
  DEPENDS keen Threads::Threads keen_test_client)
