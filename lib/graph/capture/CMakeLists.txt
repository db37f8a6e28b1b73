keen_library(keen_capture PCH keen_protos_pch
  SOURCES add_gradients.cc function_trace.cc graph_tracer.cc to_program.cc traced_function.cc
  DEPENDS keen_graph keen_autodiff keen_functions)
