keen_unittest(formats SOURCES serialization_test.cc
  DEPENDS keen_serialization keen_interpreter keen_test_ops)
