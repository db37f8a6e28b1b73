keen_unittest(sharding
  SOURCES partition_test.cc ../codegen/both_tiers.cc ../codegen/random_program.cc
  DEPENDS keen_runtime)
keen_unittest(sharded_tensor SOURCES sharded_tensor_test.cc DEPENDS keen)
