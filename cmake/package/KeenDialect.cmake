# Keen::dialect: the ops and the target-neutral passes. It follows MLIR's C++ API, so unlike the C
# API it may change between releases.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  set(Keen_NOT_FOUND_MESSAGE "The dialect needs Clang, since MLIR finds traits by Clang's names for them")
  return()
endif()
include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_dependency(absl)
find_dependency(MLIR 22.1 CONFIG HINTS /usr/lib/llvm-22/lib/cmake/mlir)
set(Keen_dialect_FOUND ON)
if(TARGET Keen::dialect)
  return()
endif()

add_library(Keen::dialect INTERFACE IMPORTED)
target_compile_features(Keen::dialect INTERFACE cxx_std_20)
target_include_directories(Keen::dialect INTERFACE
  "${Keen_INCLUDE_ROOT}/keen-dialect" ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS}
  $<TARGET_PROPERTY:Keen::keen,INTERFACE_INCLUDE_DIRECTORIES>)
foreach(archive sharding_passes transforms dialect interpreter ir support)
  target_link_libraries(Keen::dialect INTERFACE "${Keen_PRIVATE_DIR}/dialect/libkeen_${archive}.a")
endforeach()
target_link_libraries(Keen::dialect INTERFACE
  MLIRFuncDialect MLIRInferTypeOpInterface MLIRIR MLIRPass MLIRTransforms
  absl::flat_hash_map absl::node_hash_map absl::statusor absl::strings Threads::Threads)
