keen_unittest(capture SOURCES capture_test.cc DEPENDS keen)
