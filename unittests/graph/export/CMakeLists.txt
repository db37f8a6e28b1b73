keen_unittest(export SOURCES export_test.cc DEPENDS keen keen_protos)
