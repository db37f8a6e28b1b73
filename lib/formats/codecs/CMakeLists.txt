keen_library(keen_codecs PCH keen_base_pch
  SOURCES bmp.cc gif.cc image.cc jpeg.cc png.cc wav.cc
  DEPENDS keen_support GIF::GIF JPEG::JPEG PNG::PNG)
keen_guide_fuzzers(keen_codecs)
