keen_library(keen_checkpoint PCH keen_protos_pch
  SOURCES index.cc install.cc reader.cc slice.cc table.cc tensor_bytes.cc version_1.cc writer.cc
  DEPENDS keen_serialization ${KEEN_SNAPPY})
keen_guide_fuzzers(keen_checkpoint)
