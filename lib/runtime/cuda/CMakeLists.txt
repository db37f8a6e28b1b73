if(NOT KEEN_HAS_CUDA)
  keen_library(keen_cuda PCH keen_base_pch SOURCES no_gpus.cc DEPENDS keen_runtime)
  return()
endif()

keen_library(keen_cuda PCH keen_base_pch
  SOURCES allocator.cc blas.cc driver.cc gpu.cc loaded_executable.cc module.cc queue.cc transfers.cc
  DEPENDS keen_gpu_compiler keen_runtime ${CMAKE_DL_LIBS})
target_link_libraries(keen_cuda PRIVATE keen_cuda_headers)

find_path(KEEN_NCCL_INCLUDE_DIR nccl.h HINTS ${KEEN_CUDA_INCLUDE_DIR})
if(KEEN_NCCL_INCLUDE_DIR)
  target_sources(keen_cuda PRIVATE nccl.cc)
  target_include_directories(keen_cuda SYSTEM PRIVATE ${KEEN_NCCL_INCLUDE_DIR})
else()
  message(STATUS "No nccl.h: collectives between GPUs will go through the host")
  target_sources(keen_cuda PRIVATE no_nccl.cc)
endif()
