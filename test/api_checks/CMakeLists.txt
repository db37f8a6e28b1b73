# A file for each group. They use only TensorFlow's API, and libtensorflow behaves the same.
keen_unittest(api_checks
  SOURCES cancellation.cc collective.cc context.cc custom_device.cc dlpack.cc executor.cc
          function.cc handle.cc monitoring.cc op.cc placement.cc status.cc tensor.cc
          graph.cc parallel.cc thread.cc unified.cc variable.cc
          support.cc
  DEPENDS keen Threads::Threads keen_test_eager)
set_property(SOURCE support.cc PROPERTY COMPILE_DEFINITIONS
             KEEN_FUNCTION_DEFS="${CMAKE_CURRENT_SOURCE_DIR}/data")
