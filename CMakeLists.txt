cmake_minimum_required(VERSION 3.25)

include(cmake/DefaultToolchain.cmake)
project(Keen VERSION 0.1.0 DESCRIPTION "A compiling eager runtime with TensorFlow's C API"
        LANGUAGES C CXX)

option(KEEN_BUILD_TOOLS "Build the tools, and install" ${PROJECT_IS_TOP_LEVEL})
option(KEEN_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(KEEN_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(KEEN_WERROR "Treat warnings as errors" ${PROJECT_IS_TOP_LEVEL})
set(KEEN_SANITIZER "" CACHE STRING "Value for -fsanitize=, such as address,undefined or thread")

# MLIR tells traits apart by the compiler's spelling of their names, and its archives have Clang's.
# GCC spells them otherwise, so its build would misread the IR.
if(NOT PROJECT_IS_TOP_LEVEL AND
   (NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS 22))
  include(cmake/BuildApart.cmake)
  return()
elseif(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  message(FATAL_ERROR "Keen needs Clang, not ${CMAKE_CXX_COMPILER_ID}: "
                      "configure a new build folder with CC=clang-22 CXX=clang++-22")
endif()

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/CompileOptions.cmake)
include(cmake/Cuda.cmake)
include(cmake/KeenTargets.cmake)

add_subdirectory(lib)
add_subdirectory(dialects)
if(KEEN_BUILD_TOOLS OR KEEN_BUILD_TESTS)
  add_subdirectory(tools)
  include(cmake/Install.cmake)
endif()
if(KEEN_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(KEEN_BUILD_TESTS)
  enable_testing()
  include(cmake/GoogleTestSuites.cmake)
  add_subdirectory(unittests)
  add_subdirectory(test)
endif()
