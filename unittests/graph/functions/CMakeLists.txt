keen_test_library(keen_test_functions SOURCES support.cc DEPENDS keen_protos keen_test_client)

keen_unittest(functions
  SOURCES body_test.cc control_flow_test.cc generator_test.cc library_test.cc list_test.cc
          robustness_test.cc session_test.cc source_test.cc timeout_test.cc
  DEPENDS keen keen_protos Threads::Threads keen_test_functions keen_test_eager)
keen_unittest(datasets
  SOURCES dataset_test.cc
  DEPENDS keen keen_protos Threads::Threads ZLIB::ZLIB keen_test_functions keen_test_eager)
