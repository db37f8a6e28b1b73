keen_unittest(jit SOURCES disk_cache_test.cc loader_test.cc DEPENDS keen_compiler)

# Objects for the loader to read. Like generated code, they call no sanitizer.
foreach(name remainder stray)
  add_library(jit_${name} OBJECT kernels/${name}.c)
  target_compile_options(jit_${name} PRIVATE -fno-sanitize=all -fno-asynchronous-unwind-tables)
  string(TOUPPER ${name}_OBJECT macro)
  target_compile_definitions(jit_test PRIVATE ${macro}="$<TARGET_OBJECTS:jit_${name}>")
  add_dependencies(jit_test jit_${name})
endforeach()
