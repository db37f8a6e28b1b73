add_library(keen_both_tiers STATIC both_tiers.cc random_program.cc)
target_link_libraries(keen_both_tiers PUBLIC keen_cuda GTest::gmock)
target_precompile_headers(keen_both_tiers REUSE_FROM keen_gtest_pch)
target_compile_options(keen_both_tiers PRIVATE ${keen_test_options})
target_compile_definitions(keen_both_tiers PRIVATE KEEN_TEST_HAS_CUDA=$<BOOL:${KEEN_HAS_CUDA}>)

keen_unittest(compiler
  SOURCES convolution_test.cc dot_test.cc elementwise_test.cc generic_kernel_test.cc
          kernel_builder_test.cc random_program_test.cc reduction_test.cc scatter_test.cc
  DEPENDS keen_both_tiers)
set_property(TEST unit.compiler APPEND PROPERTY
             ENVIRONMENT LD_LIBRARY_PATH=${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/keen/testing)
