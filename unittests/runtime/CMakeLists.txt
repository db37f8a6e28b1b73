keen_unittest(runtime SOURCES device_test.cc plan_test.cc recipe_test.cc step_id_test.cc
  DEPENDS keen_catalog)
