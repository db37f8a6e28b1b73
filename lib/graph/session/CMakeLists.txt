keen_library(keen_session PCH keen_protos_pch
  SOURCES missing_ops.cc partial_run.cc run_flattener.cc references.cc runner.cc
          saved_model.cc served_model.cc session.cc step_stats.cc subgraph.cc
  DEPENDS keen_functions keen_graph keen_text_format absl::cleanup)
