keen_library(keen_tracing PCH keen_protos_pch
  SOURCES add_gradients.cc function_trace.cc graph_tracer.cc to_program.cc
  DEPENDS keen_graph keen_tape)
