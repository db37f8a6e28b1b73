# Counts edges, for the fuzzers. It costs far less than -fsanitize=fuzzer-no-link.
if(KEEN_SANITIZER MATCHES address)
  add_compile_options(-fsanitize-coverage=inline-8bit-counters,pc-table)
endif()

# Each folder depends only on those before it, which a test checks. The dialect lies below the
# compiler.
add_subdirectory(support)
add_subdirectory(ir)
add_subdirectory(ops)
add_subdirectory(exec)
add_subdirectory(compiler)
add_subdirectory(formats)
add_subdirectory(runtime)
add_subdirectory(autodiff)
add_subdirectory(host_ops)
add_subdirectory(graph)
add_subdirectory(distributed)
add_subdirectory(catalog)
add_subdirectory(c_api)
