keen_unittest(nn
  SOURCES decoding_test.cc fashion_mnist_test.cc layers_test.cc module_test.cc optimizers_test.cc
  DEPENDS keen)
target_compile_definitions(nn_test PRIVATE KEEN_ANSWERS="${CMAKE_CURRENT_SOURCE_DIR}/answers/")
