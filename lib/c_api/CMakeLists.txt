add_library(keen SHARED
  buffer.cc checkpoint_reader.cc cluster.cc collectives.cc config.cc context.cc context_functions.cc
  conveniences.cc custom_device.cc device_list.cc dlpack.cc executor.cc keen.cc monitoring.cc
  no_static_destructors.cc op.cc op_attrs.cc parallel_device.cc random.cc repeatable.cc sharding.cc status.cc
  tape.cc tensor.cc tensor_files.cc tensor_handle.cc tstring.cc unsupported.cc printing.cc indexing.cc selection.cc)
add_library(Keen::keen ALIAS keen)
target_include_directories(keen PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(keen PRIVATE keen_catalog keen_cluster keen_cuda keen_tensor_files
                      keen_text_format)
target_precompile_headers(keen PRIVATE ${keen_base_headers})
target_compile_definitions(keen PRIVATE KEEN_VERSION="${PROJECT_VERSION}")
add_subdirectory(graph)
if(TARGET keen_cluster_plugin)
  add_dependencies(keen keen_cluster_plugin)
endif()

# nodelete: pool threads and thread-exit hooks run Keen's code after a dlclose.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(keen PRIVATE LINKER:--version-script=${exports} LINKER:--exclude-libs,ALL
                    LINKER:-z,nodelete LINKER:--wrap=__cxa_atexit)
if(NOT KEEN_SANITIZER)
  target_link_options(keen PRIVATE LINKER:-z,defs)
endif()
set_target_properties(keen PROPERTIES SOVERSION 0 LINK_DEPENDS ${exports})

# The names that clients of libtensorflow link and load. They have a folder of their own, so that
# Keen replaces libtensorflow only for those who put that folder on their library path.
set(compat ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/keen/compat)
file(MAKE_DIRECTORY ${compat})
foreach(name keen.so.0 tensorflow.so.2 tensorflow_framework.so.2)
  file(CREATE_LINK ../../libkeen.so.0 ${compat}/lib${name} SYMBOLIC)
endforeach()
set(link_names ${PROJECT_SOURCE_DIR}/cmake/LinkNames.cmake)
set_property(TARGET keen APPEND PROPERTY LINK_DEPENDS ${link_names})
add_custom_command(TARGET keen POST_BUILD VERBATIM
  COMMAND ${CMAKE_COMMAND} -Dlibrary=$<TARGET_FILE:keen> -Dfolder=${compat} -Dexports=${exports}
          -Dcc=${CMAKE_C_COMPILER} -Dnm=${CMAKE_NM} -P ${link_names})
