keen_library(keen_functions PCH keen_protos_pch
  SOURCES body.cc body_graph.cc call_log.cc control_flow_ops.cc expand_step.cc function.cc
          hidden_state.cc hoisting.cc inlining.cc instantiate.cc region.cc repeated_body.cc
          step_list.cc control_flow_captures.cc
          dataflow/array_reads.cc dataflow/dataflow_ops.cc dataflow/frames.cc dataflow/grouping.cc
          dataflow/guard.cc dataflow/guarded_graph.cc dataflow/liveness.cc dataflow/lowered_ops.cc
          dataflow/merging.cc dataflow/structuring.cc
  DEPENDS keen_host_ops keen_serialization)
