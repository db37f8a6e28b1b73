# Runs after `library` is linked. Writes into `folder` the two files that -ltensorflow and
# -ltensorflow_framework find. A program records the soname of the file that it was linked with, so
# these have libtensorflow's. They are ELF filters: their functions serve only the linker, and a
# process that loads one gets the symbols of libkeen.so.0.
execute_process(COMMAND ${nm} --dynamic --defined-only ${library} OUTPUT_VARIABLE table
                COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " T [A-Za-z0-9_]+" functions "${table}")
list(JOIN functions "" functions)
string(REGEX REPLACE " T ([A-Za-z0-9_]+)" "void \\1(void) { __builtin_trap(); }\n" functions
       "${functions}")

function(write_filter name code)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}_filter.c)
  file(WRITE ${source} "${code}")
  file(REMOVE ${folder}/lib${name}.so)
  execute_process(COMMAND ${cc} -shared -fPIC -nostdlib -fuse-ld=lld ${source}
                          -o ${folder}/lib${name}.so -Wl,-soname,lib${name}.so.2
                          -Wl,--filter=libkeen.so.0 -Wl,-rpath,$ORIGIN ${ARGN}
                  COMMAND_ERROR_IS_FATAL ANY)
endfunction()

write_filter(tensorflow "${functions}" -Wl,--version-script=${exports})
# It has no functions, so that in any order of linking a program asks libtensorflow for them.
write_filter(tensorflow_framework "")
