# Messages with the field numbers of TensorFlow's, in a package of Keen's own. Fields that are not
# declared survive parsing. protobuf logs when a proto3 `string` is not UTF-8, so text is `bytes`,
# and files with maps, whose keys cannot be, are proto2. Lite messages register nothing at start-up.
set(sources "")
foreach(name api_def attr_value bundle cluster composite config event graph histogram kernel_def
             object_graph op_def run_metadata saved_model saved_slices tensor)
  add_custom_command(OUTPUT ${name}.pb.cc ${name}.pb.h DEPENDS ${name}.proto VERBATIM
    COMMAND protobuf::protoc -I${PROJECT_SOURCE_DIR} --cpp_out=${PROJECT_BINARY_DIR}
            ${CMAKE_CURRENT_SOURCE_DIR}/${name}.proto)
  list(APPEND sources ${name}.pb.cc)
endforeach()
keen_library(keen_protos SOURCES ${sources} DEPENDS protobuf::libprotobuf)
target_compile_options(keen_protos PRIVATE -w)

keen_precompiled_header(keen_protos_pch ${keen_base_headers} <lib/formats/protos/graph.pb.h>)
add_dependencies(keen_protos_pch keen_protos)
