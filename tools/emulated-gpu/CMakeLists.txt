# The libraries have a folder of their own, which only tests put on the search path.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/keen/testing)

if(NOT KEEN_SANITIZER)
  add_compile_options(-O2)
endif()
# They run only where they were built, and a warp is vector code.
include(CheckCXXSourceRuns)
check_cxx_source_runs([[
  int main() { return !(__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")); }
]] KEEN_HOST_HAS_AVX2)
if(KEEN_HOST_HAS_AVX2)
  add_compile_options(-mavx2 -mfma)
endif()

file(STRINGS ${KEEN_CUDA_INCLUDE_DIR}/cuda.h errors REGEX "^ +CUDA_(SUCCESS|ERROR_[A-Z0-9_]+) +=")
string(REGEX MATCHALL "CUDA_(SUCCESS|ERROR_[A-Z0-9_]+)" errors "${errors}")
list(TRANSFORM errors REPLACE ".+" "{\\0, \"\\0\"},\n")
list(JOIN errors "" errors)
file(CONFIGURE OUTPUT error_names.inc CONTENT "${errors}")

# keen_emulated_library(TARGET FILE_STEM SOVERSION SOURCE ...)
function(keen_emulated_library target stem version)
  add_library(${target} SHARED ${ARGN})
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR} PRIVATE ${PROJECT_BINARY_DIR})
  target_link_libraries(${target} PUBLIC keen_cuda_headers)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${stem} SOVERSION ${version})
endfunction()

keen_emulated_library(keen_emulated_driver cuda 1
  error.cc
  driver/calls.cc driver/copies.cc driver/devices.cc driver/graphs.cc driver/memory.cc
  driver/modules.cc driver/streams.cc
  ptx/body_parser.cc ptx/collective_ops.cc ptx/float_ops.cc ptx/integer_ops.cc ptx/memory_ops.cc
  ptx/module_parser.cc ptx/ranking.cc ptx/warp.cc)
# As the real one, it stays loaded.
target_link_options(keen_emulated_driver PRIVATE LINKER:-z,nodelete)

# Builds all three.
add_custom_target(emulated-gpu DEPENDS keen_emulated_driver)

function(keen_emulated_client name header version)
  if(EXISTS ${KEEN_CUDA_INCLUDE_DIR}/${header})
    keen_emulated_library(keen_emulated_${name} ${name} ${version} ${name}.cc)
    target_link_libraries(keen_emulated_${name} PUBLIC keen_emulated_driver)
    add_dependencies(emulated-gpu keen_emulated_${name})
  endif()
endfunction()
keen_emulated_client(cublas cublas_v2.h 13)
keen_emulated_client(nccl nccl.h 2)
