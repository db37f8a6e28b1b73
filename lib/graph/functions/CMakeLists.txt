keen_library(keen_functions PCH keen_protos_pch
  SOURCES body.cc body_graph.cc call_log.cc control_flow_ops.cc expand_step.cc function.cc
          hidden_state.cc hoisting.cc inlining.cc instantiate.cc region.cc repeated_body.cc
          step_list.cc
  DEPENDS keen_host_ops keen_serialization)
