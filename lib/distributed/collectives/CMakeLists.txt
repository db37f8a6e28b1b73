keen_library(keen_collectives PCH keen_base_pch
  SOURCES arrival.cc collective_ops.cc shared_work.cc local_transport.cc rendezvous.cc
  DEPENDS keen_runtime)
