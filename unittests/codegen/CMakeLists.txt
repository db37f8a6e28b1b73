keen_unittest(codegen
  SOURCES both_tiers.cc convolution_test.cc dot_test.cc elementwise_test.cc generic_kernel_test.cc
          kernel_builder_test.cc random_program.cc random_program_test.cc reduction_test.cc
          scatter_test.cc
  DEPENDS keen_codegen keen_ops)
