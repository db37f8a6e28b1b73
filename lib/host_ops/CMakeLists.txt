keen_library(keen_host_ops PCH keen_base_pch
  SOURCES
    checked_call.cc
    checkpoints.cc
    factorization.cc
    features.cc
    fft_axis.cc
    fft_plan.cc
    files.cc
    formatting.cc
    fourier.cc
    image_codecs.cc
    linear_algebra.cc
    linear_algebra_gradients.cc
    lookup_tables.cc
    ordering.cc
    ragged.cc
    segments.cc
    selection.cc
    strings.cc
    summaries.cc
    suppression.cc
    tokens.cc
    unicode.cc
  DEPENDS keen_checkpoint keen_codecs keen_runtime absl::cleanup ICU::uc
          ${KEEN_FARMHASH} ${KEEN_RE2})
