# A module of its own, so that a program that joins no cluster does not load gRPC. It uses gRPC's C
# API, which brings no second protobuf into the process.
option(KEEN_CLUSTER "Build the cluster plug-in if gRPC is found" ON)
if(KEEN_CLUSTER)
  find_path(KEEN_GRPC_INCLUDE_DIR grpc/grpc.h)
  find_library(KEEN_GRPC grpc)
  find_library(KEEN_GPR gpr)
endif()
if(NOT (KEEN_CLUSTER AND KEEN_GRPC_INCLUDE_DIR AND KEEN_GRPC))
  message(STATUS "No gRPC: leaving out the cluster plug-in and its tests")
  return()
endif()

add_library(keen_cluster_plugin MODULE
  grpc_endpoints.cc grpc_queue.cc grpc_stream.cc plugin.cc same_user.cc)
target_include_directories(keen_cluster_plugin SYSTEM PRIVATE ${KEEN_GRPC_INCLUDE_DIR})
target_link_libraries(keen_cluster_plugin PRIVATE
  keen_common ${KEEN_GRPC} ${KEEN_GPR} Threads::Threads)
set_target_properties(keen_cluster_plugin PROPERTIES OUTPUT_NAME keen_cluster)
