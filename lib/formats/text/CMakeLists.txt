# The descriptors of the messages that are read as text. No code is generated from them.
set(schema ${CMAKE_CURRENT_BINARY_DIR}/schema.bin)
set(files tensor attr_value op_def graph saved_model config api_def)
list(TRANSFORM files REPLACE ".+" ${PROJECT_SOURCE_DIR}/lib/formats/protos/\\0.proto)
list(PREPEND files ${CMAKE_CURRENT_SOURCE_DIR}/any.proto ${CMAKE_CURRENT_SOURCE_DIR}/names.proto)
add_custom_command(OUTPUT ${schema} DEPENDS ${files} VERBATIM
  COMMAND protobuf::protoc -I${PROJECT_SOURCE_DIR} --include_imports --descriptor_set_out=${schema}
          ${files})

keen_library(keen_text_format PCH keen_base_pch
  SOURCES schema.cc text_format.cc
  DEPENDS keen_serialization)
set_source_files_properties(schema.cc PROPERTIES
  COMPILE_DEFINITIONS KEEN_TEXT_SCHEMA="${schema}" OBJECT_DEPENDS ${schema})
keen_guide_fuzzers(keen_text_format)
