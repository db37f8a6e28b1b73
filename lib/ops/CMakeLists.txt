keen_library(keen_ops PCH keen_base_pch
  SOURCES attr_value.cc expansion.cc families.cc gradient_context.cc gradient_op.cc
          gradient_program.cc inline_expansion.cc op_context.cc registry.cc signature.cc
          value_checks.cc
          array/blocks.cc array/diagonal.cc array/fill.cc array/gather.cc array/indexing.cc
          array/coordinates.cc
          array/join.cc array/pad.cc array/rearrange.cc array/reverse.cc array/scatter.cc
          array/segment.cc array/shape.cc array/slice.cc array/sparse.cc array/strided_window.cc
          builder/approximation.cc builder/builder.cc builder/complex.cc builder/complex_math.cc
          builder/derivative.cc builder/derivative_rules.cc builder/differentiate.cc
          builder/elementwise.cc builder/layout.cc builder/real_math.cc builder/reduction.cc
          builder/series.cc
          builder/scan.cc builder/scatter.cc builder/shapes.cc builder/windows.cc
          image/color.cc image/crop.cc image/projective.cc image/resampler.cc image/resize.cc
          math/binary.cc math/bits.cc math/cast.cc math/complex_parts.cc math/cumulative.cc
          math/einsum.cc math/einsum_equation.cc math/error_function.cc math/gamma.cc math/logic.cc
          math/bessel.cc math/fake_quantization.cc math/named_integrals.cc math/quantization.cc
          math/matmul.cc math/reduce.cc math/trigonometry.cc math/unary.cc
          nn/activation.cc nn/batch_norm.cc nn/bias.cc nn/conv_ops.cc nn/convolution.cc
          nn/image_geometry.cc nn/lrn.cc nn/lstm.cc nn/patches.cc nn/pool.cc
          nn/recurrent_cells.cc nn/softmax.cc nn/window_maximum.cc
          nn/conv_variants.cc
          shapes/partial_shape.cc shapes/shape_context.cc shapes/shape_pattern.cc
          shapes/value_info.cc
  DEPENDS keen_ir)
