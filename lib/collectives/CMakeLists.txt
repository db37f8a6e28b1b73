keen_library(keen_collectives PCH keen_base_pch
  SOURCES collective_ops.cc local_transport.cc rendezvous.cc
  DEPENDS keen_runtime)
