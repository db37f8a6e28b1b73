keen_library(keen_cuda PCH keen_base_pch SOURCES no_gpus.cc DEPENDS keen_runtime)
