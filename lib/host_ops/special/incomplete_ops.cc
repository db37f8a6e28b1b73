// The ops of the incomplete gamma and beta functions.
#include <array>

#include "lib/host_ops/checked_call.h"
#include "lib/host_ops/families.h"
#include "lib/host_ops/special/incomplete_integrals.h"
#include "lib/host_ops/unbroadcast.h"
#include "lib/ops/shapes/scalar_or_same.h"
#include "lib/support/thread_pool.h"

namespace keen {
namespace {

using namespace host_ops;

// The inputs broadcast.
void MapElements(HostCall& call, Integral integral) {
  constexpr double kCost = 256;
  Dims shape;
  for (const Tensor* input : call.inputs) shape = ops::BroadcastShapes(shape, input->type.shape);
  const HostTensor result = Allocate(call.signature.output_dtypes[0], shape);
  absl::InlinedVector<HostTensor, 3> inputs;
  absl::InlinedVector<int64_t, 3> strides;
  for (const Tensor* input : call.inputs) {
    Tensor spread = *input;
    strides.push_back(input->type.element_count() == 1 ? 0 : 1);
    if (strides.back() != 0 && input->type.shape != shape) {
      const Tensor sizes = Tensor::FromHost(IntegerVector(DType::kI64, shape), call.device);
      spread = Unwrap(call.Apply("BroadcastTo", {input, &sizes}));
    }
    inputs.push_back(Unwrap(spread.Evaluate()));
  }
  const int64_t count = result.type.element_count();
  const auto run = [&]<typename T>(T* results) {
    ParallelFor(count, GrainFor(kCost), ThreadsFor(call, kCost * count),
                [&](int64_t begin, int64_t end, int) {
                  std::array<T, 3> arguments{};
                  for (int64_t i = begin; i < end; ++i) {
                    for (size_t k = 0; k < inputs.size(); ++k)
                      arguments[k] = inputs[k].data<T>()[i * strides[k]];
                    results[i] = Integrate(integral, arguments);
                  }
                });
  };
  if (result.type.dtype == DType::kF32) {
    run(result.data<float>());
  } else {
    run(result.data<double>());
  }
  call.Return(result);
}

void Betainc(HostCall& call) {
  DimSpan shape;
  for (const Tensor* input : call.inputs) {
    if (shape.empty()) shape = input->type.shape;
    Require(input->type.rank() == 0 || input->type.shape == shape, "the inputs have shapes ", shape,
            " and ", input->type.shape, "; expected the same, or scalars");
  }
  MapElements(call, Integral::kBeta);
}

// Of the lower function, if `gradient` is that of its result.
void GammaGradient(BackwardCall& call, const Ref<Handle>& gradient) {
  const GradientOps op(call);
  const Ref<Handle>& a = call.inputs[0];
  const Ref<Handle>& x = call.inputs[1];
  if (call.wanted[0])
    call.input_gradients[0] =
        Unbroadcast(call, op("Mul", {gradient, op("IgammaGradA", {a, x})}), a);
  if (!call.wanted[1]) return;
  const Ref<Handle> log_density = op("Sub", {op("Xlogy", {op("Sub", {a, op("OnesLike", {a})}), x}),
                                             op("AddV2", {x, op("Lgamma", {a})})});
  call.input_gradients[1] = Unbroadcast(call, op("Mul", {gradient, op("Exp", {log_density})}), x);
}

// As in TensorFlow, only `x` has one.
void BetaGradient(BackwardCall& call) {
  const GradientOps op(call);
  const Ref<Handle>& a = call.inputs[0];
  const Ref<Handle>& b = call.inputs[1];
  const Ref<Handle>& x = call.inputs[2];
  const Ref<Handle> one = op.Cast(op.Int(1), x->dtype());
  const Ref<Handle> log_beta = op("Sub", {op("AddV2", {op("Lgamma", {a}), op("Lgamma", {b})}),
                                          op("Lgamma", {op("AddV2", {a, b})})});
  const Ref<Handle> log_powers =
      op("AddV2", {op("Xlogy", {op("Sub", {a, one}), x}),
                   op("Xlog1py", {op("Sub", {b, one}), op("Neg", {x})})});
  const Ref<Handle> density = op("Exp", {op("Sub", {log_powers, log_beta})});
  call.input_gradients[2] = Unbroadcast(call, op("Mul", {call.output_gradients[0], density}), x);
}

}  // namespace

void DefineIncompleteIntegralOps(OpRegistry& registry) {
  constexpr DTypeSet kWideTypes = kFloatTypes - kHalfTypes;
  const auto finish = [](OpDefBuilder op, Integral integral) {
    op.Shapes(BroadcastInputs).RunOnHost(Checked([integral](HostCall& call) {
      MapElements(call, integral);
    }));
  };
  const auto gamma = [&](absl::string_view name, DTypeSet lacking) {
    return registry.Define(name)
        .Type("T", kWideTypes | lacking)
        .Lacks("T", lacking)
        .Input("a: T")
        .Input("x: T")
        .Output("z: T");
  };
  finish(gamma("Igamma", kHalfTypes).HostGradient(CheckedGradient([](BackwardCall& call) {
    GammaGradient(call, call.output_gradients[0]);
  })),
         Integral::kLowerGamma);
  finish(gamma("Igammac", kHalfTypes).HostGradient(CheckedGradient([](BackwardCall& call) {
    GammaGradient(call, GradientOps(call)("Neg", {call.output_gradients[0]}));
  })),
         Integral::kUpperGamma);
  finish(gamma("IgammaGradA", {}), Integral::kLowerGammaSlope);
  finish(registry.Define("RandomGammaGrad")
             .Type("T", kWideTypes)
             .Input("alpha: T")
             .Input("sample: T")
             .Output("output: T"),
         Integral::kGammaSampleSlope);
  registry.Define("Betainc")
      .Type("T", kWideTypes)
      .Input("a: T")
      .Input("b: T")
      .Input("x: T")
      .Output("z: T")
      .Shapes(ScalarOrSameInputs)
      .HostGradient(CheckedGradient(BetaGradient))
      .RunOnHost(Checked(Betainc));
}

}  // namespace keen
