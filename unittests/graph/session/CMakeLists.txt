keen_unittest(session
  SOURCES checkpoint_test.cc dataflow_test.cc later_runs_test.cc loop_test.cc memory_test.cc
          saved_model_test.cc step_stats_test.cc weights_test.cc
  DEPENDS keen keen_protos Threads::Threads keen_test_functions)
target_compile_definitions(session_test PRIVATE KEEN_MODELS="${PROJECT_SOURCE_DIR}/test/models/")
