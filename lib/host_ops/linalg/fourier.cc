// Fourier transforms over the last one, two or three axes.
#include "lib/host_ops/checked_call.h"
#include "lib/host_ops/families.h"
#include "lib/host_ops/linalg/fft_axis.h"
#include "lib/ops/builder/complex.h"
#include "lib/ops/shapes/shape_context.h"

namespace keen {
namespace {

using namespace host_ops;

struct Transform {
  std::string Name(absl::string_view stem) const {
    return absl::StrCat(is_inverse ? "I" : "", stem, axes == 1 ? "" : absl::StrCat(axes, "D"));
  }
  Transform Opposite() const { return {axes, !is_inverse}; }

  int axes;
  bool is_inverse;
};

void ComplexFft(HostCall& call, Transform transform) {
  const HostTensor input = Input(call, 0, transform.axes);
  const HostTensor result = Allocate(input.type.dtype, input.type.shape);
  for (int i = 1; i <= transform.axes && input.type.element_count() > 0; ++i)
    TransformAxis(call, i == 1 ? input : result, result, input.type.rank() - i,
                  transform.is_inverse);
  call.Return(result);
}

// The start of the first input, along each axis.
HostTensor CroppedInput(const HostCall& call, DimSpan shape) {
  const Tensor& input = *call.inputs[0];
  if (input.type.shape == shape) return Unwrap(input.Evaluate());
  const Tensor starts = Tensor::FromHost(Zeros(DType::kI64, {input.type.rank()}), call.device);
  const Tensor sizes = Tensor::FromHost(IntegerVector(DType::kI64, shape), call.device);
  return Unwrap(Unwrap(call.Apply("Slice", {&input, &starts, &sizes})).Evaluate());
}

void RealFft(HostCall& call, Transform transform) {
  const TensorType& type = call.inputs[0]->type;
  const DType dtype = call.signature.output_dtypes[0];
  Require(ops::PartType(type.dtype) == ops::PartType(dtype), "input is ", type.dtype,
          " and output is ", dtype, "; expected one precision");
  ops::RequireRank("input", type.shape, transform.axes, kMaxRank);
  const HostTensor lengths = Input(call, 1);
  ops::RequireShape("fft_length", lengths.type.shape, {transform.axes});
  const int first = type.rank() - transform.axes;
  const int last = type.rank() - 1;
  Dims signal = type.shape;
  for (int i = 0; i < transform.axes; ++i) {
    signal[first + i] = lengths.At<int64_t>(i);
    Require(signal[first + i] >= 0, "fft_length[", i, "] is ", signal[first + i],
            "; expected at least 0");
  }
  Dims spectrum = signal;
  if (signal[last] != 0) spectrum[last] = signal[last] / 2 + 1;
  const Dims& needed = transform.is_inverse ? spectrum : signal;
  const Dims& shape = transform.is_inverse ? signal : spectrum;
  for (int axis = first; axis <= last; ++axis) {
    Require(type.shape[axis] >= needed[axis] || type.shape[axis] == 0, "input has shape ",
            type.shape, "; fft_length needs at least ", needed);
  }
  if (type.element_count() == 0 || ElementCount(shape) == 0)
    return call.Return(Zeros(dtype, shape));

  HostTensor input = CroppedInput(call, needed);
  const HostTensor result = Allocate(dtype, shape);
  if (transform.is_inverse) {
    for (int axis = first; axis < last; ++axis) {
      const HostTensor partial = axis == first ? Allocate(type.dtype, spectrum) : input;
      TransformAxis(call, input, partial, axis, /*is_inverse=*/true);
      input = partial;
    }
    TransformAxis(call, input, result, last, /*is_inverse=*/true);
  } else {
    for (int axis = last; axis >= first; --axis)
      TransformAxis(call, axis == last ? input : result, result, axis, /*is_inverse=*/false);
  }
  call.Return(result);
}

// A transform's adjoint is its opposite, but for the number of points.
void ComplexFftGradient(BackwardCall& call, Transform transform) {
  const GradientOps op(call);
  const Ref<Handle>& gradient = call.output_gradients[0];
  const Ref<Handle> sizes =
      op("StridedSlice",
         {op("Shape", {gradient}), op.Ints({-transform.axes}), op.Ints({0}), op.Ints({1})},
         {{"end_mask", int64_t{1}}});
  const Ref<Handle> points = op.Cast(op("Prod", {sizes, op.Int(0)}), gradient->dtype());
  call.input_gradients[0] = op(transform.is_inverse ? "RealDiv" : "Mul",
                               {op(transform.Opposite().Name("FFT"), {gradient}), points});
}

// So is a real transform's, once the frequencies that also stand for their mirror images count
// twice.
void RealFftGradient(BackwardCall& call, Transform transform) {
  const GradientOps op(call);
  const Ref<Handle>& input = call.inputs[0];
  const Ref<Handle>& lengths = call.inputs[1];
  const Ref<Handle>& spectrum = transform.is_inverse ? input : call.outputs[0];
  const DType dtype = spectrum->dtype();
  const Ref<Handle> size = op.Last(lengths);
  const Ref<Handle> doubled =
      op("Range", {op.Int(0), op("AddV2", {size, op("Sign", {size})}), op.Int(2)});
  const Ref<Handle> has_mirror =
      op("Sign", {op("Mul", {op("Sign", {doubled}), op("Sub", {size, doubled})})});
  const Ref<Handle> weights = op("RealDiv", {op.Cast(op("AddV2", {has_mirror, op.Int(1)}), dtype),
                                             op.Cast(op("Prod", {lengths, op.Int(0)}), dtype)});
  const auto opposite = [&](const Ref<Handle>& x) {
    return op(transform.Opposite().Name("RFFT"), {x, lengths},
              {{transform.is_inverse ? "Tcomplex" : "Treal", input->dtype()}});
  };
  const Ref<Handle>& gradient = call.output_gradients[0];
  const Ref<Handle> used = transform.is_inverse ? op("Mul", {opposite(gradient), weights})
                                                : opposite(op("RealDiv", {gradient, weights}));
  const Ref<Handle> cropped = op("Sub", {op("Shape", {input}), op("Shape", {used})});
  call.input_gradients[0] =
      op("Pad", {used, op("Pack", {op("ZerosLike", {cropped}), cropped}, {{"axis", int64_t{1}}})});
}

void RealFftShape(ShapeContext& op, Transform transform) {
  PartialShape shape = op.shape(0);
  for (int i = 0; i < transform.axes; ++i) {
    const Size length = op.input(1).Element(i);
    const bool is_halved = !transform.is_inverse && i + 1 == transform.axes && !length.Is(0);
    shape = WithSize(shape, i - transform.axes, is_halved ? length / 2 + 1 : length);
  }
  op.Return(shape);
}

}  // namespace

void DefineFourierOps(OpRegistry& registry) {
  for (int axes = 1; axes <= 3; ++axes) {
    for (const bool is_inverse : {false, true}) {
      const Transform transform{axes, is_inverse};
      registry.Define(transform.Name("FFT"))
          .Type("Tcomplex", kComplexTypes, DType::kC64)
          .Input("input: Tcomplex [...s]")
          .Output("output: Tcomplex [...s]")
          .HostGradient(
              CheckedGradient([=](BackwardCall& call) { ComplexFftGradient(call, transform); }))
          .RunOnHost(Checked([=](HostCall& call) { ComplexFft(call, transform); }));
      registry.Define(transform.Name("RFFT"))
          .Type("Treal", {DType::kF32, DType::kF64}, DType::kF32)
          .Type("Tcomplex", kComplexTypes, DType::kC64)
          .Input(is_inverse ? "input: Tcomplex" : "input: Treal")
          .Input("fft_length: i32")
          .Output(is_inverse ? "output: Treal" : "output: Tcomplex")
          .Shapes([=](ShapeContext& op) { RealFftShape(op, transform); })
          .HostGradient(
              CheckedGradient([=](BackwardCall& call) { RealFftGradient(call, transform); }))
          .RunOnHost(Checked([=](HostCall& call) { RealFft(call, transform); }));
    }
  }
}

}  // namespace keen
