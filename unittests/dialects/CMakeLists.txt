keen_unittest(dialect
  SOURCES index_analysis_test.cc program_conversion_test.cc
  DEPENDS keen_transforms MLIRParser)
