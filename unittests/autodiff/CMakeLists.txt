keen_unittest(autodiff
  SOURCES add_gradients_test.cc registry_test.cc tape_test.cc traced_test.cc unified_test.cc
          wrapper_test.cc
          host_ops_test.cc memory_test.cc random_test.cc
  DEPENDS keen Threads::Threads)
