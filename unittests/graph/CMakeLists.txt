keen_unittest(graph SOURCES inference_test.cc DEPENDS keen_catalog keen_graph keen_test_ops)
