# Keen::keen for a project that has another compiler than Keen's. The library has a C interface, so
# it is built on its own, with Clang, and imported.
include(ExternalProject)
find_program(KEEN_CLANG clang-22 REQUIRED)
find_program(KEEN_CLANGXX clang++-22 REQUIRED)

set(settings -DCMAKE_C_COMPILER=${KEEN_CLANG} -DCMAKE_CXX_COMPILER=${KEEN_CLANGXX})
foreach(name KEEN_BUILD_TOOLS KEEN_BUILD_TESTS KEEN_BUILD_EXAMPLES KEEN_WERROR KEEN_CUDA KEEN_CLUSTER)
  if(DEFINED ${name})
    list(APPEND settings -D${name}=${${name}})
  endif()
endforeach()
# One library serves all configurations.
if(CMAKE_CONFIGURATION_TYPES)
  set(generator CMAKE_GENERATOR Ninja)
else()
  set(generator "")
endif()

set(folder ${PROJECT_BINARY_DIR}/clang)
set(library ${folder}/lib/libkeen.so.${PROJECT_VERSION_MAJOR})
ExternalProject_Add(keen_apart ${generator}
  SOURCE_DIR ${PROJECT_SOURCE_DIR} BINARY_DIR ${folder} CMAKE_ARGS ${settings}
  BUILD_ALWAYS ON BUILD_BYPRODUCTS ${library} USES_TERMINAL_BUILD ON INSTALL_COMMAND "")

add_library(Keen::keen SHARED IMPORTED GLOBAL)
set_target_properties(Keen::keen PROPERTIES
  IMPORTED_LOCATION ${library}
  IMPORTED_SONAME libkeen.so.${PROJECT_VERSION_MAJOR}
  INTERFACE_INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/include)
add_dependencies(Keen::keen keen_apart)
