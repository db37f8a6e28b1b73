keen_library(keen_host_ops PCH keen_base_pch
  SOURCES
    checked_call.cc
    factorization.cc
    fft_axis.cc
    fft_plan.cc
    files.cc
    formatting.cc
    fourier.cc
    image_codecs.cc
    linear_algebra.cc
    linear_algebra_gradients.cc
    ordering.cc
    segments.cc
    selection.cc
    strings.cc
    summaries.cc
    suppression.cc
  DEPENDS keen_codecs keen_runtime keen_serialization absl::cleanup ${KEEN_RE2})
