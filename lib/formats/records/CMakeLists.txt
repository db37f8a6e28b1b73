keen_library(keen_records PCH keen_base_pch
  SOURCES csv.cc example.cc inflate.cc json_example.cc record_reader.cc
  DEPENDS keen_support LLVMSupport protobuf::libprotobuf ZLIB::ZLIB)
keen_guide_fuzzers(keen_records)
