add_library(keen_c_api_graph OBJECT
  api_defs.cc
  description.cc
  edit.cc
  function.cc
  gradients.cc
  graph.cc
  import.cc
  infer_shapes.cc
  op_protos.cc
  operation.cc
  operation_attrs.cc
  saved_model.cc
  session.cc
  unified.cc
  while_loop.cc
)
target_link_libraries(keen_c_api_graph PUBLIC
  keen_api_defs keen_catalog keen_graph keen_capture keen_export keen_session)
target_precompile_headers(keen_c_api_graph PRIVATE ${keen_base_headers} <lib/formats/protos/graph.pb.h>)
target_link_libraries(keen PRIVATE keen_c_api_graph)
