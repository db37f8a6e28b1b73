// Batch normalisation, in its three versions, and its gradient.
#include <algorithm>
#include <array>

#include "lib/ir/verifier.h"
#include "lib/ops/families.h"

namespace keen::ops {
namespace {

// The channels of a call's `x`. Per-channel values have its rank, so that they broadcast against
// it.
class Channels {
 public:
  Channels(const OpContext& op, Value x) : op_(op), shape_(x.rank(), 1) {
    RequireRank("x", x.shape(), 4, 5);
    const int axis = op.attr<std::string>("data_format")[1] == 'C' ? 1 : x.rank() - 1;
    count_ = shape_[axis] = x.size(axis);
    others_ = ReducedShape(Sequence(x.rank()), {axis});
    population_ = static_cast<double>(ProductOfSizes(ReducedShape(x.shape(), {axis})));
  }

  // The number of elements in each channel.
  double population() const { return population_; }
  Value Spread(Value vector) const { return Reshape(Widen(vector), shape_); }
  Value Input(int argument) const {
    RequireShape(op_.input_name(argument), op_.input(argument).shape(), {count_});
    return Spread(op_.input(argument));
  }
  Value Vector(Value per_channel) const { return Reshape(per_channel, {count_}); }
  Value Total(Value x) const { return Sum(x, others_, kKeepDims); }
  Value Average(Value x) const { return Mean(x, others_, kKeepDims); }

 private:
  const OpContext& op_;
  Dims shape_;
  Dims others_;
  int64_t count_;
  double population_;
};

struct Moments {
  Value mean;
  Value variance;
};

Moments MomentsOf(const Channels& channels, Value x) {
  const Value mean = channels.Average(x);
  return {mean, channels.Average(Square(x - mean))};
}

Value InverseDeviation(OpContext& op, Value variance) {
  return 1 / Sqrt(variance + op.builder().Literal(DType::kF32, op.attr<float>("epsilon")));
}

// The statistics that a training call hands on. Its variance is the unbiased one.
Moments RunningMoments(OpContext& op, const Channels& channels, const Moments& batch) {
  const double count = channels.population();
  const Value variance = batch.variance * (count / std::max(count - 1, 1.0));
  const float factor = op.attr<float>("exponential_avg_factor");
  if (factor == 1) return {batch.mean, variance};
  const Value weight = op.builder().Literal(DType::kF32, factor);
  return {(1 - weight) * channels.Input(3) + weight * batch.mean,
          (1 - weight) * channels.Input(4) + weight * variance};
}

void BatchNorm(OpContext& op) {
  const Value x = Widen(op.input(0));
  const Channels channels(op, x);
  for (int argument : {3, 4})
    RequireRank(op.input_name(argument), op.input(argument).shape(), 1, 1);
  const bool is_training = op.attr<bool>("is_training");
  const Moments used =
      is_training ? MomentsOf(channels, x) : Moments{channels.Input(3), channels.Input(4)};
  const Value factor = InverseDeviation(op, used.variance) * channels.Input(1);
  op.Return((x - used.mean) * factor + channels.Input(2));

  const Moments running = is_training ? RunningMoments(op, channels, used) : used;
  for (Value statistic : {running.mean, running.variance, used.mean, used.variance}) {
    op.Return(channels.Vector(statistic));
  }
  if (op.signature().output_dtypes.size() > 5) {
    op.Return(op.builder().Constant({DType::kF32, {}}, 0));
  }
}

// Of x, the scale and the offset, from that of y. `saved` is what the forward call normalised by.
std::array<Value, 3> Gradients(OpContext& op, const Channels& channels, Value g, Value x,
                               Value scale, const Moments& saved) {
  const bool is_training = op.attr<bool>("is_training");
  // In training the moments are functions of x, which the next derivative has to know.
  const Moments batch = MomentsOf(channels, x);
  const auto tied = [&](Value moment, Value formula) {
    return is_training ? DifferentiateAs(moment, formula) : StopGradient(moment);
  };
  const Value centered = x - tied(saved.mean, batch.mean);
  const Value inverse = InverseDeviation(op, tied(saved.variance, batch.variance));
  const Value of_offset = channels.Total(g);
  const Value of_scale = channels.Total(g * centered) * inverse;
  if (is_training) {
    const double count = channels.population();
    g = g - of_offset / count - centered * (of_scale * inverse / count);
  }
  return {g * (scale * inverse), channels.Vector(of_scale), channels.Vector(of_offset)};
}

// As in TensorFlow, no gradient passes through the statistics, in or out.
void BatchNormGradient(GradientContext& op) {
  const Channels channels(op, op.input(0));
  const Moments saved = op.attr<bool>("is_training")
                            ? Moments{channels.Spread(op.output(3)), channels.Spread(op.output(4))}
                            : Moments{channels.Input(3), channels.Input(4)};
  const auto gradients =
      Gradients(op, channels, op.gradient(0), op.input(0), channels.Input(1), saved);
  for (int i = 0; i < gradients.size(); ++i) op.SetGradient(i, gradients[i]);
}

void BatchNormGrad(OpContext& op) {
  RequireSameShape(op, 0, 1);
  const Value x = Widen(op.input(1));
  const Channels channels(op, x);
  for (Value gradient : Gradients(op, channels, Widen(op.input(0)), x, channels.Input(2),
                                  {channels.Input(3), channels.Input(4)})) {
    op.Return(gradient);
  }
  const Value nothing = op.builder().Constant({DType::kF32, {0}}, 0);
  op.Return(nothing);
  op.Return(nothing);
}

// The first output is like `image`, and the `statistics` after it have a number for each channel.
void ReturnImageAndStatistics(ShapeContext& op, const PartialShape& image, Size channels,
                              int statistics) {
  const auto& format = op.attr<std::string>("data_format");
  const PartialShape implied =
      WithSize(OfRank(std::ssize(format)), format[1] == 'C' ? 1 : -1, channels);
  const PartialShape shape = Merge(image, implied).value_or(image);
  op.Return(shape);
  for (int i = 0; i < statistics; ++i)
    op.Return(OfSizes({SizeAt(shape, format[1] == 'C' ? 1 : -1)}));
}

void BatchNormShapes(ShapeContext& op) {
  ReturnImageAndStatistics(op, op.shape(0), SizeAt(Unwrap(Merge(op.shape(1), op.shape(2))), 0), 4);
}

void BatchNormGradShapes(ShapeContext& op) {
  ReturnImageAndStatistics(op, Unwrap(Merge(op.shape(0), op.shape(1))), op.size(2, 0), 2);
  op.ReturnAll(OfSizes({0}));
}

void DefineVersion(OpRegistry& registry, int version) {
  const std::string suffix = version == 1 ? "" : absl::StrCat("V", version);
  // The dtype of the statistics.
  const std::string u = version == 1 ? ": T" : ": U";
  const auto define = [&](absl::string_view name, DTypeSet statistics) {
    OpDefBuilder op = registry.Define(absl::StrCat(name, suffix));
    op.Type("T", version == 1 ? DType::kF32 : kHalfTypes | DType::kF32);
    if (version > 1) op.Type("U", statistics).Lacks("U", statistics - DType::kF32);
    return op.Attr("epsilon", 0.0001F);
  };
  std::vector<std::string> formats = {"NHWC", "NCHW"};
  if (version == 3) formats.insert(formats.end(), {"NDHWC", "NCDHW"});

  OpDefBuilder forward =
      define("FusedBatchNorm", version == 3 ? DTypeSet{DType::kBF16, DType::kF32} : DType::kF32)
          .Attr("exponential_avg_factor", 1.0F)
          .Choice("data_format", formats)
          .Attr("is_training", true)
          .Input("x: T")
          .Output("y: T");
  for (const char* name : {"scale", "offset", "mean", "variance"}) forward.Input(name + u);
  for (const char* name : {"batch_mean", "batch_variance", "reserve_space_1", "reserve_space_2"}) {
    forward.Output(name + u);
  }
  if (version == 3) forward.Output("reserve_space_3: U");
  forward.Gradient(BatchNormGradient).Shapes(BatchNormShapes).Expand(BatchNorm);

  OpDefBuilder backward = define("FusedBatchNormGrad", DType::kF32)
                              .Choice("data_format", formats)
                              .Attr("is_training", true)
                              .Input("y_backprop: T")
                              .Input("x: T")
                              .Input(version == 1 ? "scale: T" : "scale: f32")
                              .Output("x_backprop: T")
                              .Output("scale_backprop" + u)
                              .Output("offset_backprop" + u);
  const auto reserve = [&](int number) { return absl::StrCat("reserve_space_", number, u); };
  const int reserved = version == 3 ? 3 : 2;
  for (int number = 1; number <= reserved; ++number) backward.Input(reserve(number));
  backward.Output(reserve(reserved + 1))
      .Output(reserve(reserved + 2))
      .Shapes(BatchNormGradShapes)
      .Expand(BatchNormGrad);
}

}  // namespace

void DefineBatchNormOps(OpRegistry& registry) {
  for (int version : {1, 2, 3}) DefineVersion(registry, version);
}

}  // namespace keen::ops
