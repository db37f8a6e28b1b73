keen_test_library(keen_test_ops SOURCES testing.cc DEPENDS keen_interpreter keen_ops)

keen_unittest(ops
  SOURCES builder_test.cc complex_test.cc expansion_test.cc inline_expansion_test.cc
          scatter_test.cc signature_test.cc
  DEPENDS keen_ops keen_interpreter keen_test_ops)
