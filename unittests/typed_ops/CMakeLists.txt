keen_unittest(typed_ops SOURCES messages_test.cc ops_test.cc DEPENDS keen)
