keen_unittest(formats SOURCES serialization_test.cc ../ops/testing.cc
  DEPENDS keen_serialization keen_interpreter)
