keen_unittest(cluster_spec SOURCES spec_test.cc DEPENDS keen_cluster keen_text_format)

if(NOT TARGET keen_cluster_plugin)
  return()
endif()

set(flaws NO_SIZE OLD NULL_MEMBER REFUSES)
foreach(flaw IN LISTS flaws)
  add_library(keen_flawed_plugin_${flaw} MODULE flawed_plugin.cc)
  target_link_libraries(keen_flawed_plugin_${flaw} PRIVATE keen_common)
  target_compile_definitions(keen_flawed_plugin_${flaw} PRIVATE KEEN_FLAW="${flaw}")
  set_target_properties(keen_flawed_plugin_${flaw} PROPERTIES PREFIX "" OUTPUT_NAME ${flaw}
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()
list(TRANSFORM flaws PREPEND keen_flawed_plugin_)

keen_unittest(cluster
  SOURCES collective_test.cc failure_test.cc membership_test.cc mesh_test.cc protocol_test.cc
          remote_op_test.cc safety_test.cc support.cc wiretap.cc
  DEPENDS keen keen_cluster Threads::Threads keen_test_eager keen_test_functions)
add_dependencies(cluster_test keen-worker ${flaws})
set_property(SOURCE support.cc PROPERTY COMPILE_DEFINITIONS KEEN_BUILD_DIR="${PROJECT_BINARY_DIR}")

if(KEEN_SANITIZER STREQUAL thread)
  set(parts ${PROJECT_SOURCE_DIR}/cmake/tsan_suppressions.txt tsan_suppressions.txt)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${parts})
  set(suppressions ${CMAKE_CURRENT_BINARY_DIR}/tsan_suppressions.txt)
  execute_process(COMMAND ${CMAKE_COMMAND} -E cat ${parts} OUTPUT_FILE ${suppressions}
                  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_property(TEST unit.cluster PROPERTY
               ENVIRONMENT_MODIFICATION TSAN_OPTIONS=string_append::suppressions=${suppressions})
endif()
