keen_library(keen_host_ops PCH keen_base_pch
  SOURCES
    checked_call.cc
    factorization.cc
    fft_axis.cc
    fft_plan.cc
    fourier.cc
    linear_algebra.cc
    linear_algebra_gradients.cc
    ordering.cc
    segments.cc
    selection.cc
    suppression.cc
  DEPENDS keen_runtime)
