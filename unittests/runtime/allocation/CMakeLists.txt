keen_unittest(allocation
  SOURCES failure_test.cc ../../c_api/support/client.cc
  DEPENDS keen)
set_target_properties(allocation_test PROPERTIES ENABLE_EXPORTS ON)
