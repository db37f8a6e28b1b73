if(KEEN_HAS_CUDA)
  keen_unittest(gpu_api
    SOURCES execution_test.cc memory_test.cc opt_in_test.cc
    DEPENDS keen keen_protos keen_cuda_headers keen_emulated_driver keen_test_eager
            keen_test_functions)
  if(TARGET keen_emulated_nccl)
    target_sources(gpu_api_test PRIVATE collective_test.cc)
  endif()
  add_dependencies(gpu_api_test emulated-gpu)
endif()
