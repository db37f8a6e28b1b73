# Prefers the compiler that matches LLVM, and ccache, unless the user chose otherwise.
if(NOT CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  return()
endif()

if(NOT CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  find_program(KEEN_CLANG clang-22)
  find_program(KEEN_CLANGXX clang++-22)
  if(KEEN_CLANG AND KEEN_CLANGXX)
    set(CMAKE_C_COMPILER ${KEEN_CLANG})
    set(CMAKE_CXX_COMPILER ${KEEN_CLANGXX})
  endif()
endif()

find_program(KEEN_CCACHE ccache)
if(KEEN_CCACHE AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
  # ccache needs this much sloppiness to cache files that use a precompiled header.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_SLOPPINESS=pch_defines,time_macros ${KEEN_CCACHE})
endif()

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
