keen_unittest(support
  SOURCES buffer_test.cc lru_cache_test.cc options_test.cc rearranged_copies_test.cc
          scalar_test.cc small_blocks_test.cc tensor_type_test.cc thread_pool_test.cc
          transpose_test.cc
  DEPENDS keen_support)
