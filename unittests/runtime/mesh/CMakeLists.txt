keen_unittest(sharding SOURCES partition_test.cc DEPENDS keen_both_tiers)
keen_unittest(sharded_tensor SOURCES sharded_tensor_test.cc DEPENDS keen)
