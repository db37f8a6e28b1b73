find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
find_program(KEEN_LIT lit HINTS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_test(NAME lit COMMAND ${Python3_EXECUTABLE} ${KEEN_LIT} -sv ${CMAKE_CURRENT_BINARY_DIR})
set_tests_properties(lit PROPERTIES LABELS lit ENVIRONMENT "${KEEN_SANITIZER_ENV}" TIMEOUT 1800)

add_subdirectory(api_checks)
add_subdirectory(conformance)
add_subdirectory(fuzz)
