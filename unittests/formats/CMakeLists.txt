keen_unittest(formats
  SOURCES npy_test.cc serialization_test.cc table_test.cc text_format_test.cc
  DEPENDS keen_checkpoint keen_tensor_files keen_text_format keen_interpreter keen_test_ops)
