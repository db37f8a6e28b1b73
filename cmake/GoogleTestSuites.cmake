find_package(GTest REQUIRED)

# A test sees no GPU, or the two emulated ones.
set(KEEN_NO_GPU_ENV CUDA_VISIBLE_DEVICES=)
set(KEEN_EMULATED_GPU_ENV KEEN_GPU=1 CUDA_VISIBLE_DEVICES=0,1
    LD_LIBRARY_PATH=${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/keen/testing)

# keen_unittest(NAME SOURCES ... DEPENDS ...) builds NAME_test and registers it with CTest. It has
# the emulated GPUs if it depends on keen_emulated_driver.
function(keen_unittest name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;DEPENDS")
  add_executable(${name}_test ${arg_SOURCES})
  target_link_libraries(${name}_test PRIVATE keen_common ${arg_DEPENDS} GTest::gmock keen_test_main)
  target_precompile_headers(${name}_test REUSE_FROM keen_gtest_pch)
  # The precompiled header was built as a library's; an executable's -fPIE would not match.
  set_target_properties(${name}_test PROPERTIES POSITION_INDEPENDENT_CODE OFF
                        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_compile_options(${name}_test PRIVATE ${keen_test_options})
  add_test(NAME unit.${name} COMMAND ${name}_test)
  set(environment KEEN_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache KEEN_VERIFY=1 ${KEEN_SANITIZER_ENV})
  if(keen_emulated_driver IN_LIST arg_DEPENDS)
    list(APPEND environment ${KEEN_EMULATED_GPU_ENV})
  else()
    list(APPEND environment ${KEEN_NO_GPU_ENV})
  endif()
  set_tests_properties(unit.${name} PROPERTIES LABELS unit ENVIRONMENT "${environment}" TIMEOUT 900)
endfunction()

# Optimising tests would take longer than running them.
set(keen_test_options -O0 -fPIC)
keen_precompiled_header(keen_gtest_pch ${keen_base_headers} <gmock/gmock.h> <gtest/gtest.h>)
target_link_libraries(keen_gtest_pch PRIVATE GTest::gmock)
target_compile_options(keen_gtest_pch PRIVATE ${keen_test_options})

# keen_test_library(NAME SOURCES ... DEPENDS ...) builds helpers that several suites share.
function(keen_test_library name)
  keen_library(${name} PCH keen_gtest_pch ${ARGN} GTest::gmock)
  target_compile_options(${name} PRIVATE ${keen_test_options})
endfunction()

keen_test_library(keen_test_main SOURCES unittests/common/main.cc DEPENDS)
