set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
# A project that fetches Keen may have no build type, and a JIT without optimisation is of no use.
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  add_compile_options(-O2 -DNDEBUG)
endif()
string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

# The interpreter is the reference semantics, so the host compiler must not fuse its arithmetic.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -Wno-sign-compare
                    -ffp-contract=off -ffunction-sections -fdata-sections)
if(KEEN_WERROR)
  add_compile_options(-Werror)
endif()
# Abseil 20220623 uses builtins that Clang has since deprecated.
add_compile_options(-Wno-deprecated-builtins "SHELL:-Xclang -fno-pch-timestamp")
add_link_options(-fuse-ld=lld)
# The build id is part of every key of the kernel disk cache.
add_link_options(LINKER:--gc-sections LINKER:--as-needed LINKER:--build-id)

# KEEN_SANITIZER_ENV is the environment for instrumented programs. KEEN_SANITIZER_PRELOAD_ENV is
# for programs that are not, such as Python, but load the library.
set(KEEN_SANITIZER_ENV "")
set(KEEN_SANITIZER_PRELOAD_ENV "")
if(KEEN_SANITIZER)
  add_compile_options(-fsanitize=${KEEN_SANITIZER} -fno-sanitize-recover=all -O1 -gline-tables-only
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${KEEN_SANITIZER})
  set(tsan_options halt_on_error=1 die_after_fork=0 allocator_may_return_null=1
                   suppressions=${CMAKE_CURRENT_LIST_DIR}/tsan_suppressions.txt)
  list(JOIN tsan_options : tsan_options)
  # LLVM's archives are not instrumented, and would never undo the poisoning of its inline code.
  set(KEEN_SANITIZER_ENV ASAN_OPTIONS=allow_user_poisoning=0:allocator_may_return_null=1
                         TSAN_OPTIONS=${tsan_options})

  if(KEEN_SANITIZER MATCHES address)
    execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libclang_rt.asan-x86_64.so
                    OUTPUT_VARIABLE asan_runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
    set(KEEN_SANITIZER_PRELOAD_ENV LD_PRELOAD=${asan_runtime}:libstdc++.so.6
                                   ASAN_OPTIONS=allow_user_poisoning=0:detect_leaks=0)
  endif()
endif()
