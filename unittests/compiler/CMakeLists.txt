keen_test_library(keen_both_tiers SOURCES both_tiers.cc random_program.cc DEPENDS keen_cuda)
target_compile_definitions(keen_both_tiers PRIVATE KEEN_TEST_HAS_CUDA=$<BOOL:${KEEN_HAS_CUDA}>)

keen_unittest(compiler
  SOURCES convolution_test.cc dot_test.cc elementwise_test.cc generic_kernel_test.cc
          kernel_builder_test.cc random_program_test.cc reduction_test.cc scatter_test.cc
          symbols_test.cc
  DEPENDS keen_both_tiers)
set_property(TEST unit.compiler APPEND PROPERTY
             ENVIRONMENT LD_LIBRARY_PATH=${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/keen/testing)

keen_unittest(stages
  SOURCES stages/attention_test.cc stages/close_results.cc stages/convolution_test.cc
          stages/layout_test.cc stages/matmul_test.cc
  DEPENDS keen_both_tiers)
