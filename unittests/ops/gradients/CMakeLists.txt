keen_unittest(gradients
  SOURCES finite_differences.cc gradient_op_test.cc primitive_test.cc table_test.cc
          array_cases.cc math_cases.cc nn_cases.cc
          window_cases.cc
          special_cases.cc
          wide_math_cases.cc
          image_cases.cc
          indexing_cases.cc
  DEPENDS keen_ops keen_interpreter keen_test_ops)
