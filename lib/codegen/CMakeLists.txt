keen_library(keen_codegen PCH keen_base_pch SOURCES executable.cc compiler.cc DEPENDS keen_primitives)
