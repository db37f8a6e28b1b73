if(NOT TARGET keen_emulated_driver)
  return()
endif()

set(sources driver_test.cc fixture.cc instruction_test.cc kernel_test.cc)
set(libraries keen_emulated_driver)
if(TARGET keen_emulated_cublas AND TARGET keen_emulated_nccl)
  list(APPEND sources libraries_test.cc)
  list(APPEND libraries keen_emulated_cublas keen_emulated_nccl)
endif()
keen_unittest(emulated_gpu SOURCES ${sources} DEPENDS ${libraries})
# As an RPATH it comes before LD_LIBRARY_PATH, which may lead to NVIDIA's libraries.
target_link_options(emulated_gpu_test PRIVATE LINKER:--disable-new-dtags)
set_source_files_properties(fixture.cc PROPERTIES COMPILE_DEFINITIONS KEEN_PTXAS="${KEEN_PTXAS}")
