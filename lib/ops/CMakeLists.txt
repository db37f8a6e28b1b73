keen_library(keen_ops PCH keen_base_pch
  SOURCES attr_value.cc expansion.cc families.cc op_context.cc registry.cc signature.cc
          value_checks.cc
          gradient_context.cc gradient_op.cc gradient_program.cc inline_expansion.cc
          builder/derivative.cc builder/derivative_rules.cc builder/differentiate.cc
          builder/scatter.cc
          builder/scan.cc math/cumulative.cc
          array/fill.cc array/gather.cc array/join.cc array/rearrange.cc array/shape.cc
          array/slice.cc array/strided_window.cc
          array/blocks.cc array/diagonal.cc array/indexing.cc array/pad.cc array/reverse.cc
          array/scatter.cc array/segment.cc
          builder/builder.cc builder/complex.cc builder/complex_math.cc builder/elementwise.cc
          builder/layout.cc builder/reduction.cc builder/shapes.cc
          builder/approximation.cc builder/real_math.cc
          math/bits.cc math/complex_parts.cc math/einsum.cc math/einsum_equation.cc
          math/error_function.cc math/gamma.cc math/trigonometry.cc
          image/color.cc image/crop.cc image/resampler.cc image/resize.cc
          nn/batch_norm.cc nn/lrn.cc
          math/binary.cc math/cast.cc math/logic.cc math/matmul.cc math/reduce.cc math/unary.cc
          nn/activation.cc nn/bias.cc nn/softmax.cc
          builder/windows.cc nn/conv_ops.cc nn/convolution.cc nn/image_geometry.cc nn/patches.cc
          nn/pool.cc nn/window_maximum.cc
  DEPENDS keen_primitives)
