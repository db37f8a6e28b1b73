add_custom_command(OUTPUT config.pb.cc config.pb.h DEPENDS config.proto VERBATIM
  COMMAND protobuf::protoc -I${PROJECT_SOURCE_DIR} --cpp_out=${PROJECT_BINARY_DIR}
          ${CMAKE_CURRENT_SOURCE_DIR}/config.proto)
keen_library(keen_protos SOURCES config.pb.cc DEPENDS protobuf::libprotobuf-lite)
target_compile_options(keen_protos PRIVATE -w)
