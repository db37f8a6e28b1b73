keen_precompiled_header(keen_cluster_pch ${keen_base_headers} <condition_variable> <map>
                        <lib/formats/protos/cluster.pb.h> <lib/formats/protos/config.pb.h> <lib/formats/protos/graph.pb.h>)
add_dependencies(keen_cluster_pch keen_protos)

keen_library(keen_cluster PCH keen_cluster_pch
  SOURCES net/address.cc net/inbox.cc net/peer.cc net/plugin_loader.cc net/stream.cc
          net/wire_tensor.cc
          spec/cluster_spec.cc spec/launchers.cc spec/roster.cc
          leader/key_values.cc leader/leader.cc leader/meetings.cc leader/watchdog.cc
          groups/algorithms.cc groups/cluster_transport.cc groups/groups.cc groups/links.cc
          groups/task_collectives.cc
          worker/worker.cc worker/worker_lane.cc worker/worker_session.cc worker/worker_trace.cc
          client/busy_lanes.cc client/client.cc client/function_sync.cc client/lane.cc
          client/lane_value.cc client/remote_session.cc client/trace_writer.cc
          coordination.cc membership.cc server.cc
  DEPENDS keen_collectives keen_functions keen_serialization ${CMAKE_DL_LIBS})
