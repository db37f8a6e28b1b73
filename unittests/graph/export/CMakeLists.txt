keen_unittest(export SOURCES export_test.cc DEPENDS keen keen_protos)
target_compile_definitions(export_test PRIVATE KEEN_TEST_MODELS="${PROJECT_SOURCE_DIR}/test/models")
