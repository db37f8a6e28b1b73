keen_unittest(parallel
  SOURCES device_test.cc replica_test.cc tape_test.cc
          ../c_api/support/client.cc ../eager/support.cc ../functions/support.cc
  DEPENDS keen keen_protos Threads::Threads)
