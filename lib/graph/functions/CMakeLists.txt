keen_library(keen_functions PCH keen_protos_pch
  SOURCES body.cc body_graph.cc call_log.cc function.cc hidden_state.cc instantiate.cc
  DEPENDS keen_host_ops keen_serialization)
