keen_test_library(keen_test_eager SOURCES support.cc DEPENDS keen_test_client)

keen_unittest(eager
  SOURCES async_tracing_test.cc cancellation_test.cc collective_test.cc custom_device_test.cc
          dlpack_test.cc executor_test.cc handle_test.cc monitoring_test.cc null_test.cc
          random_test.cc stack_test.cc
  DEPENDS keen Threads::Threads keen_test_eager)
