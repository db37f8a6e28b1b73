keen_library(keen_api_defs PCH keen_base_pch SOURCES api_def_map.cc DEPENDS keen_text_format)
keen_guide_fuzzers(keen_api_defs)
