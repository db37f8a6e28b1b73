keen_unittest(functions
  SOURCES body_test.cc control_flow_test.cc generator_test.cc library_test.cc list_test.cc
          robustness_test.cc session_test.cc source_test.cc timeout_test.cc support.cc
          ../../c_api/support/client.cc ../../runtime/eager/support.cc
  DEPENDS keen keen_protos Threads::Threads)
