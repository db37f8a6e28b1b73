# What `cmake --install` gives, in three components:
#   library   the library, its headers and plug-in, the tools, and the files that find them
#   dialect   what a program with passes of its own needs
#   bundled   the shared libraries that those use, for the tarball; only if asked for by name
include(CMakePackageConfigHelpers)

set(private_dir ${CMAKE_INSTALL_LIBDIR}/keen)
set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Keen)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)

set(binaries keen keen-lsp-server keen-opt keen-run keen-worker)
if(TARGET keen_cluster_plugin)
  list(APPEND binaries keen_cluster_plugin)
  install(TARGETS keen_cluster_plugin LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()
# The headers have TensorFlow's paths, so they keep to a folder of their own.
install(TARGETS keen EXPORT Keen INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/keen-${PROJECT_VERSION_MAJOR})
install(DIRECTORY include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/keen-${PROJECT_VERSION_MAJOR})
install(DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/keen/compat DESTINATION ${private_dir})
install(TARGETS keen-lsp-server keen-opt keen-run keen-worker)
install(FILES LICENSE README.md CHANGELOG.md CONTRIBUTING.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

# The loader does not follow links to find $ORIGIN, so the library has a second path for its names in
# compat/.
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
foreach(binary IN LISTS binaries)
  if(binary MATCHES "-")
    set(paths $ORIGIN/${bin_to_lib} $ORIGIN/${bin_to_lib}/keen/bundled)
  else()
    set(paths $ORIGIN/keen/bundled $ORIGIN/../bundled)
  endif()
  set_target_properties(${binary} PROPERTIES INSTALL_RPATH "${paths}")
endforeach()

install(EXPORT Keen NAMESPACE Keen:: FILE KeenTargets.cmake DESTINATION ${config_dir})
configure_package_config_file(cmake/package/KeenConfig.cmake.in KeenConfig.cmake
  INSTALL_DESTINATION ${config_dir} PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR)
write_basic_package_version_file(KeenConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/KeenConfig.cmake ${PROJECT_BINARY_DIR}/KeenConfigVersion.cmake
        DESTINATION ${config_dir})

# tensorflow.pc is in compat/, for the build scripts of bindings.
file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
function(keen_install_pkg_config name version folder to_include)
  configure_file(cmake/package/library.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${folder}/pkgconfig)
endfunction()
keen_install_pkg_config(keen ${PROJECT_VERSION} ${CMAKE_INSTALL_LIBDIR} ${lib_to_include})
keen_install_pkg_config(tensorflow 2.19.1 ${private_dir}/compat ../../${lib_to_include})

set(dialect_headers ${CMAKE_INSTALL_INCLUDEDIR}/keen-dialect)
install(TARGETS keen_sharding_passes keen_transforms keen_dialect keen_interpreter keen_ir
                keen_support
        ARCHIVE DESTINATION ${private_dir}/dialect COMPONENT dialect)
foreach(folder dialects/keen/ir dialects/keen/sharding dialects/keen/transforms lib/ir lib/support)
  install(DIRECTORY ${folder}/ ${PROJECT_BINARY_DIR}/${folder}/ DESTINATION ${dialect_headers}/${folder}
          COMPONENT dialect FILES_MATCHING REGEX "\\.(h|def|td|h\\.inc)$" PATTERN CMakeFiles EXCLUDE)
endforeach()
install(FILES cmake/package/KeenDialect.cmake DESTINATION ${config_dir} COMPONENT dialect)

list(TRANSFORM binaries REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE binary_files)
install(CODE "set(binaries \"${binary_files}\")
              set(folder \"${private_dir}/bundled\")
              include(\"${PROJECT_SOURCE_DIR}/cmake/package/Bundle.cmake\")"
        COMPONENT bundled EXCLUDE_FROM_ALL)
# LLVM and MLIR are in the binaries.
install(FILES /usr/share/doc/llvm-22-dev/copyright TYPE DOC RENAME LICENSE.llvm OPTIONAL)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME keen)
set(CPACK_PACKAGE_FILE_NAME keen-${PROJECT_VERSION}-linux-x86_64)
set(CPACK_PACKAGE_VENDOR "The Keen project")
set(CPACK_PACKAGE_CONTACT "The Keen project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "${PROJECT_DESCRIPTION}")
set(CPACK_PACKAGE_DESCRIPTION "Traces ops, fuses them, and compiles them with LLVM.")
set(CPACK_STRIP_FILES ON)
set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_SOURCE_DIR}/cmake/package/Generators.cmake)
include(CPack)
