# Runs the corpus on libkeen, with a disk cache of the test's own.
function(keen_add_conformance_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "ON_GPU" "" "ARGS;ENVIRONMENT")
  if(arg_ON_GPU)
    list(APPEND arg_ARGS --device /device:GPU:0)
    list(APPEND arg_ENVIRONMENT ${KEEN_EMULATED_GPU_ENV})
  else()
    list(APPEND arg_ENVIRONMENT ${KEEN_NO_GPU_ENV})
  endif()
  add_test(NAME conformance.${name}
    COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/run.py
            --lib $<TARGET_FILE:keen> --timeout 120 ${arg_ARGS})
  set(environment
    ${KEEN_SANITIZER_PRELOAD_ENV}
    KEEN_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache/${name}
    ${arg_ENVIRONMENT})
  set_tests_properties(conformance.${name} PROPERTIES
    ENVIRONMENT "${environment}" LABELS conformance TIMEOUT 3600)
endfunction()

foreach(shard 1 2)
  keen_add_conformance_test(compiled.${shard}
    ARGS --shard ${shard}/2
    ENVIRONMENT KEEN_JIT=always KEEN_GUARD_PAGES=1)
endforeach()

keen_add_conformance_test(interpreted ENVIRONMENT KEEN_JIT=never)
# It reads operands, so it would hide from the run above what laziness gets wrong.
keen_add_conformance_test(shapes ARGS --shapes ENVIRONMENT KEEN_JIT=never)

# Compiling the core tier again would be slow, and the executor has no part in one op's code.
keen_add_conformance_test(async.interpreted ARGS --async ENVIRONMENT KEEN_JIT=never)
keen_add_conformance_test(async.compiled
  ARGS --async --tier programs
  ENVIRONMENT KEEN_JIT=always KEEN_GUARD_PAGES=1)

foreach(cpu avx2 sse2)
  keen_add_conformance_test(${cpu}
    ARGS --tier programs
    ENVIRONMENT KEEN_JIT=always KEEN_GUARD_PAGES=1 KEEN_CPU=${cpu})
endforeach()

if(TARGET keen_cluster_plugin)
  keen_add_conformance_test(remote ARGS --remote ENVIRONMENT KEEN_WORKER_FILES=1)
endif()

# The whole corpus would take the emulator too long.
if(KEEN_HAS_CUDA)
  keen_add_conformance_test(gpu ON_GPU ARGS --every 7 ENVIRONMENT KEEN_GUARD_PAGES=1)
endif()

add_test(NAME conformance.runner
  COMMAND ${Python3_EXECUTABLE} -B -m unittest discover --pattern *_test.py
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(conformance.runner PROPERTIES LABELS conformance)
