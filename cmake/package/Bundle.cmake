# Runs at install time. Copies the shared libraries that `binaries` need into `folder`, each with its
# licence, but for the C and C++ runtimes.
find_program(patchelf_program patchelf REQUIRED)
file(GET_RUNTIME_DEPENDENCIES LIBRARIES ${binaries} RESOLVED_DEPENDENCIES_VAR libraries
     PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|stdc\\+\\+|gcc_s|keen)\\.so")
foreach(needed IN LISTS libraries)
  cmake_path(GET needed FILENAME name)
  file(REAL_PATH ${needed} real)
  file(INSTALL ${real} DESTINATION ${CMAKE_INSTALL_PREFIX}/${folder} RENAME ${name})
  execute_process(COMMAND ${patchelf_program} --set-rpath $ORIGIN
                          $ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/${folder}/${name}
                  COMMAND_ERROR_IS_FATAL ANY)
  cmake_path(GET real FILENAME real_name)
  execute_process(COMMAND dpkg-query --search */${real_name} OUTPUT_VARIABLE owner ERROR_QUIET)
  string(REGEX MATCH "^[^:]+" package "${owner}")
  if(EXISTS /usr/share/doc/${package}/copyright)
    file(REAL_PATH /usr/share/doc/${package}/copyright licence)
    file(INSTALL ${licence} DESTINATION ${CMAKE_INSTALL_PREFIX}/${folder}/licences RENAME ${package})
  endif()
endforeach()
