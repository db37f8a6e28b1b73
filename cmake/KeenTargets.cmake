# What every internal target needs. Includes are written from the root: "lib/support/dtype.h".
add_library(keen_common INTERFACE)
target_include_directories(keen_common INTERFACE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_include_directories(keen_common SYSTEM INTERFACE ${PROJECT_BINARY_DIR} ${MLIR_INCLUDE_DIRS})

# keen_library(NAME SOURCES ... [DEPENDS ...] [PCH TARGET])
# An internal static library. PCH names the target whose precompiled header it shares.
function(keen_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "PCH" "SOURCES;DEPENDS")
  add_library(${name} STATIC ${arg_SOURCES})
  target_link_libraries(${name} PUBLIC keen_common ${arg_DEPENDS})
  if(arg_PCH)
    target_precompile_headers(${name} REUSE_FROM ${arg_PCH})
  endif()
endfunction()

# keen_precompiled_header(NAME HEADER ...)
function(keen_precompiled_header name)
  set(anchor ${PROJECT_BINARY_DIR}/${name}.cc)
  file(CONFIGURE OUTPUT ${anchor} CONTENT "")
  add_library(${name} OBJECT ${anchor})
  target_link_libraries(${name} PUBLIC keen_common)
  target_precompile_headers(${name} PRIVATE ${ARGN})
endfunction()

set(keen_base_headers <algorithm> <atomic> <functional> <memory> <mutex> <optional> <string> <variant>
    <vector> <absl/container/flat_hash_map.h> <absl/container/inlined_vector.h>
    <absl/status/statusor.h> <absl/strings/str_cat.h> <absl/strings/str_join.h>)
keen_precompiled_header(keen_base_pch ${keen_base_headers})
keen_precompiled_header(keen_mlir_pch ${keen_base_headers} <mlir/Dialect/Func/IR/FuncOps.h>
    <mlir/IR/Builders.h> <mlir/IR/BuiltinOps.h> <mlir/IR/IRMapping.h> <mlir/IR/OpImplementation.h>
    <mlir/IR/PatternMatch.h> <mlir/Interfaces/InferTypeOpInterface.h>
    <mlir/Interfaces/SideEffectInterfaces.h> <mlir/Pass/Pass.h> <mlir/Pass/PassManager.h>)

# keen_guide_fuzzers(TARGET) also shows libFuzzer what the target compares, which suits parsers.
function(keen_guide_fuzzers target)
  if(KEEN_SANITIZER MATCHES address)
    target_compile_options(${target} PRIVATE
                           -fsanitize-coverage=inline-8bit-counters,pc-table,trace-cmp)
  endif()
endfunction()

# keen_tablegen(OUTPUT INPUT FLAG ...) runs mlir-tblgen. Paths are relative to the current folders.
function(keen_tablegen output input)
  list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${output})
  add_custom_command(OUTPUT ${output} DEPENDS ${input} DEPFILE ${output}.d VERBATIM
    COMMAND ${KEEN_MLIR_TBLGEN} ${ARGN} ${includes} -I${PROJECT_SOURCE_DIR} --write-if-changed
            ${CMAKE_CURRENT_SOURCE_DIR}/${input} -o ${output} -d ${output}.d)
endfunction()
