keen_library(keen_export PCH keen_protos_pch
  SOURCES export.cc model_folder.cc object_graph.cc portable_functions.cc serving_graph.cc
  DEPENDS keen_capture keen_checkpoint absl::cleanup)
