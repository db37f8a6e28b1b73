keen_unittest(host_ops
  SOURCES file_test.cc image_test.cc ragged_test.cc sparse_test.cc text_test.cc
          audio_test.cc parsing_test.cc sequence_test.cc table_test.cc
  DEPENDS keen ZLIB::ZLIB keen_test_client)
