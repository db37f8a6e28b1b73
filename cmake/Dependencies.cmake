find_package(Threads REQUIRED)
find_package(absl REQUIRED)
find_package(Protobuf REQUIRED)
find_package(ZLIB REQUIRED)
find_package(GIF REQUIRED)
find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
find_library(KEEN_RE2 re2 REQUIRED)
find_package(MLIR 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/mlir)
find_program(KEEN_MLIR_TBLGEN mlir-tblgen HINTS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)

# MLIR's imported archives depend on the target `LLVM`, a shared library, which would load slowly
# and show LLVM's symbols to the host. Make them depend on LLVM's archives instead.
add_library(keen_llvm_archives INTERFACE)
llvm_map_components_to_libnames(keen_llvm_libraries
  core support orcjit passes x86codegen x86desc x86info frontendopenmp irreader bitwriter)
target_link_libraries(keen_llvm_archives INTERFACE ${keen_llvm_libraries})
foreach(library IN LISTS MLIR_EXPORTED_TARGETS)
  get_target_property(dependencies ${library} INTERFACE_LINK_LIBRARIES)
  if(dependencies)
    list(TRANSFORM dependencies REPLACE "^(\\$<LINK_ONLY:)?LLVM>?$" keen_llvm_archives)
    set_target_properties(${library} PROPERTIES INTERFACE_LINK_LIBRARIES "${dependencies}")
  endif()
endforeach()
