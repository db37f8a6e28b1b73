keen_unittest(dialect
  SOURCES factor_rule_test.cc index_analysis_test.cc program_conversion_test.cc
  DEPENDS keen_sharding_passes MLIRMathDialect MLIRParser)

keen_unittest(to_linalg
  SOURCES to_linalg_test.cc upstream.cc
  DEPENDS keen_both_tiers MLIRParser)
add_dependencies(to_linalg_test keen-opt keen-run)
set_property(SOURCE to_linalg_test.cc upstream.cc PROPERTY COMPILE_DEFINITIONS
  KEEN_TOOLS="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/" KEEN_LLVM_TOOLS="${LLVM_TOOLS_BINARY_DIR}/"
  KEEN_LLVM_LIBRARIES="${LLVM_LIBRARY_DIR}/" KEEN_MODELS="${PROJECT_SOURCE_DIR}/test/models/")
