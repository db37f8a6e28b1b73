if(KEEN_HAS_CUDA)
  keen_library(keen_cuda PCH keen_base_pch
    SOURCES allocator.cc blas.cc driver.cc gpu.cc loaded_executable.cc module.cc nccl.cc
            queue.cc transfers.cc
    DEPENDS keen_gpu_codegen keen_runtime ${CMAKE_DL_LIBS})
  target_link_libraries(keen_cuda PRIVATE keen_cuda_headers)
else()
  keen_library(keen_cuda PCH keen_base_pch SOURCES no_gpus.cc DEPENDS keen_runtime)
endif()
