keen_library(keen_sharding PCH keen_base_pch
  SOURCES factor_rule.cc optimize_collectives.cc partition.cc propagate.cc
  DEPENDS keen_interpreter absl::flat_hash_set)
