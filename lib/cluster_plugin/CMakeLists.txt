# A module of its own, so that a program that joins no cluster loads neither gRPC nor Gloo. It uses
# gRPC's C API, which brings no second protobuf into the process.
option(KEEN_CLUSTER "Build the cluster plug-in if gRPC and Gloo are found" ON)
if(KEEN_CLUSTER)
  find_path(KEEN_GRPC_INCLUDE_DIR grpc/grpc.h)
  find_path(KEEN_GLOO_INCLUDE_DIR gloo/allreduce.h)
  find_library(KEEN_GRPC grpc)
  find_library(KEEN_GPR gpr)
  find_library(KEEN_GLOO gloo)
endif()
if(NOT (KEEN_CLUSTER AND KEEN_GRPC_INCLUDE_DIR AND KEEN_GLOO_INCLUDE_DIR AND KEEN_GRPC AND KEEN_GLOO))
  message(STATUS "No gRPC or no Gloo: leaving out the cluster plug-in and its tests")
  return()
endif()

add_library(keen_cluster_plugin MODULE
  gloo_rings.cc grpc_endpoints.cc grpc_queue.cc grpc_stream.cc plugin.cc)
target_include_directories(keen_cluster_plugin SYSTEM PRIVATE
  ${KEEN_GRPC_INCLUDE_DIR} ${KEEN_GLOO_INCLUDE_DIR})
target_link_libraries(keen_cluster_plugin PRIVATE
  keen_common ${KEEN_GRPC} ${KEEN_GPR} ${KEEN_GLOO} Threads::Threads)
set_target_properties(keen_cluster_plugin PROPERTIES OUTPUT_NAME keen_cluster)
