keen_unittest(host_ops
  SOURCES file_test.cc image_test.cc ragged_test.cc text_test.cc ../c_api/support/client.cc
  DEPENDS keen ZLIB::ZLIB)
