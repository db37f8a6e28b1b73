keen_library(keen_graph PCH keen_protos_pch
  SOURCES binding.cc call_inference.cc debug_string.cc evaluation.cc folding.cc graph.cc graph_def.cc
          graph_functions.cc import.cc inference.cc to_function.cc
  DEPENDS keen_runtime keen_serialization)

add_subdirectory(functions)
add_subdirectory(session)
add_subdirectory(capture)
add_subdirectory(export)
