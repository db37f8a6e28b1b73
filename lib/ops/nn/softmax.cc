// Softmax and the losses built on it. All the reductions of an op run over the last axis of one
// shape, so that they fuse into one kernel.
#include "lib/ops/families.h"
#include "lib/ops/value_checks.h"

namespace keen::ops {
namespace {

// The steps that the ops share. Those that an op does not use never reach its program.
class SoftmaxTerms {
 public:
  explicit SoftmaxTerms(Value logits)
      : shifted_(logits - StopGradient(Max(logits, -1, kKeepDims))),
        exponentials_(Exp(shifted_)),
        total_(Sum(exponentials_, -1, kKeepDims)) {}

  Value Probabilities() const { return exponentials_ * (1 / total_); }
  Value LogProbabilities() const { return shifted_ - Log(total_); }
  Value Surprisals() const { return Log(total_) - shifted_; }

 private:
  Value shifted_;
  Value exponentials_;
  Value total_;
};

SoftmaxTerms TermsOf(Value logits) {
  RequireRank("logits", logits.shape(), 1, kMaxRank);
  return SoftmaxTerms(logits);
}

void CrossEntropy(OpContext& op) {
  const Dims shape = BroadcastShapes(op.input(0).shape(), op.input(1).shape());
  RequireRank("the broadcast of features and labels", shape, 2, 2);
  const SoftmaxTerms terms(Broadcast(Widen(op.input(0)), shape));
  const Value labels = Widen(op.input(1));
  op.Return(Sum(labels * terms.Surprisals(), -1));
  op.Return(terms.Probabilities() - labels);
}

void SparseCrossEntropy(OpContext& op) {
  const Value logits = Widen(op.input(0));
  RequireRank("features", logits.shape(), 2, 2);
  RequireShape("labels", op.input(1).shape(), {logits.size(0)});
  const int64_t classes = logits.size(1);
  Require(classes > 0, "features has shape ", logits.shape(), "; expected at least one class");
  CheckIndices(op, 1, classes);

  const Value labels = Convert(op.input(1), IndexTypeFor(classes));
  const Value is_label =
      op.builder().Iota({labels.dtype(), logits.type().shape}, 1) == ExpandDims(labels, 1);
  const SoftmaxTerms terms(logits);
  op.Return(Sum(Select(is_label, terms.Surprisals(), 0), -1));
  op.Return(terms.Probabilities() - Convert(is_label, logits.dtype()));
}

// The gradient of the logits, from that of their softmax `p`.
Value SoftmaxGrad(Value g, Value p) { return (g - Sum(g * p, -1, kKeepDims)) * p; }

Value LogSoftmaxGrad(Value g, Value log_p) { return g - Sum(g, -1, kKeepDims) * Exp(log_p); }

// The second output is the derivative of the first. Its own gradient arises in second derivatives.
void LogitsGradient(GradientContext& op) {
  const Value backprop = op.output(1);
  Value gradient = ExpandDims(op.gradient(0), 1) * backprop;
  if (op.has_gradient(1)) {
    const SoftmaxTerms terms(Broadcast(op.input(0), backprop.shape()));
    gradient = gradient + SoftmaxGrad(op.gradient(1), terms.Probabilities());
  }
  op.SetGradient(0, gradient);
}

void CrossEntropyGradient(GradientContext& op) {
  LogitsGradient(op);
  const SoftmaxTerms terms(Broadcast(op.input(0), op.output(1).shape()));
  const Value gradient = ExpandDims(op.gradient(0), 1) * terms.Surprisals();
  op.SetGradient(1, op.has_gradient(1) ? gradient - op.gradient(1) : gradient);
}

void CrossEntropyShapes(ShapeContext& op) {
  const auto matrix = [&](int argument) {
    return op.shape(argument).has_rank ? op.shape(argument) : OfRank(2);
  };
  const PartialShape shape = Unwrap(Broadcasted(matrix(0), matrix(1)));
  op.Return(Subshape(shape, 0, 1));
  op.Return(shape);
}

}  // namespace

void DefineSoftmaxOps(OpRegistry& registry) {
  const auto normalization = [&](absl::string_view name, absl::string_view output) {
    return registry.Define(name)
        .Type("T", kFloatTypes)
        .Input("logits: T")
        .Output(output)
        .Shapes(LikeFirstInput);
  };
  normalization("Softmax", "softmax: T")
      .Gradient(FromOutput(SoftmaxGrad))
      .Expand(WideUnary([](Value logits) { return TermsOf(logits).Probabilities(); }));
  normalization("LogSoftmax", "logsoftmax: T")
      .Gradient(FromOutput(LogSoftmaxGrad))
      .Expand(WideUnary([](Value logits) { return TermsOf(logits).LogProbabilities(); }));

  const auto loss = [&](absl::string_view name) {
    return registry.Define(name)
        .Type("T", kFloatTypes)
        .Output("loss: T [n]")
        .Output("backprop: T [n, classes]");
  };
  loss("SoftmaxCrossEntropyWithLogits")
      .Input("features: T")
      .Input("labels: T")
      .Shapes(CrossEntropyShapes)
      .Gradient(CrossEntropyGradient)
      .Expand(CrossEntropy);
  loss("SparseSoftmaxCrossEntropyWithLogits")
      .Type("Tlabels", kIndexTypes, DType::kI64)
      .Input("features: T [n, classes]")
      .Input("labels: Tlabels [n]")
      .Gradient(LogitsGradient)
      .Expand(SparseCrossEntropy);
}

}  // namespace keen::ops
