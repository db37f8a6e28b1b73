keen_library(keen_tensor_files PCH keen_base_pch
  SOURCES foreign_file.cc npy.cc npy_header.cc npz.cc safetensors.cc safetensors_json.cc shards.cc
          tensor_file.cc
  DEPENDS keen_interpreter ICU::uc nlohmann_json::nlohmann_json ${KEEN_ZIP})
keen_guide_fuzzers(keen_tensor_files)
