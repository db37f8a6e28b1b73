keen_unittest(graph SOURCES inference_test.cc ../ops/testing.cc DEPENDS keen_catalog keen_graph)
