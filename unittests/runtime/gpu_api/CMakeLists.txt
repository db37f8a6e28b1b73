if(KEEN_HAS_CUDA)
  keen_unittest(gpu_api
    SOURCES execution_test.cc memory_test.cc opt_in_test.cc ../../c_api/support/client.cc
            ../eager/support.cc ../../graph/functions/support.cc
    DEPENDS keen keen_protos keen_cuda_headers keen_emulated_driver)
  if(TARGET keen_emulated_nccl)
    target_sources(gpu_api_test PRIVATE collective_test.cc)
  endif()
  add_dependencies(gpu_api_test emulated-gpu)
endif()
