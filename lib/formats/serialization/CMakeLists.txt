keen_library(keen_serialization PCH keen_protos_pch
  SOURCES attr_proto.cc op_def_proto.cc tensor_proto.cc wire.cc
  DEPENDS keen_ops keen_protos)
