keen_library(keen_functions PCH keen_protos_pch
  SOURCES assert_op.cc body.cc body_graph.cc call_log.cc control_flow_ops.cc function.cc
          hidden_state.cc instantiate.cc list_ops.cc list_packing_ops.cc source_ops.cc
          tensor_list.cc variant_ops.cc
  DEPENDS keen_runtime keen_serialization)
