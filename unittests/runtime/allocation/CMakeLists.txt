keen_unittest(allocation
  SOURCES failure_test.cc
  DEPENDS keen keen_test_client)
set_target_properties(allocation_test PROPERTIES ENABLE_EXPORTS ON)
