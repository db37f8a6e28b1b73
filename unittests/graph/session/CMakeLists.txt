keen_unittest(session
  SOURCES checkpoint_test.cc memory_test.cc replay_test.cc saved_model_test.cc
          ../functions/support.cc ../../c_api/support/client.cc
  DEPENDS keen keen_protos Threads::Threads)
target_compile_definitions(session_test PRIVATE KEEN_MODELS="${PROJECT_SOURCE_DIR}/test/models/")
