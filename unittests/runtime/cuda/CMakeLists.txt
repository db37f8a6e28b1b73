if(NOT KEEN_HAS_CUDA)
  return()
endif()

keen_unittest(cuda
  SOURCES device_test.cc executable_test.cc matmul_test.cc
  DEPENDS keen_cuda keen_emulated_driver)
if(TARGET keen_emulated_nccl)
  target_sources(cuda_test PRIVATE nccl_test.cc)
endif()
add_dependencies(cuda_test emulated-gpu)
