keen_unittest(parallel_device
  SOURCES device_test.cc replica_test.cc tape_test.cc
  DEPENDS keen keen_protos Threads::Threads keen_test_eager keen_test_functions)
