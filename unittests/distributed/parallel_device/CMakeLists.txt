keen_unittest(parallel_device
  SOURCES device_test.cc replica_test.cc tape_test.cc
          ../../c_api/support/client.cc ../../runtime/eager/support.cc ../../graph/functions/support.cc
  DEPENDS keen keen_protos Threads::Threads)
