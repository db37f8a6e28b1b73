// Non-maximum suppression: picks boxes by score, passing over those that overlap one picked before.
#include <algorithm>
#include <cmath>
#include <queue>

#include "lib/host_ops/checked_call.h"
#include "lib/host_ops/families.h"
#include "lib/ops/shapes/shape_context.h"
#include "lib/support/thread_pool.h"

namespace keen {
namespace {

using namespace host_ops;

class Box {
 public:
  // A row holds any two opposite corners.
  Box(const HostTensor& boxes, int64_t row) {
    for (int axis = 0; axis < 2; ++axis) {
      const auto a = boxes.At<float>(4 * row + axis);
      const auto b = boxes.At<float>(4 * row + axis + 2);
      low_[axis] = std::min(a, b);
      high_[axis] = std::max(a, b);
      area_ *= high_[axis] - low_[axis];
    }
  }

  // The intersection over the union.
  float OverlapWith(const Box& other) const {
    if (area_ <= 0 || other.area_ <= 0) return 0;
    float shared = 1;
    for (int axis = 0; axis < 2; ++axis) {
      shared *= std::max(
          std::min(high_[axis], other.high_[axis]) - std::max(low_[axis], other.low_[axis]), 0.0F);
    }
    return shared / (area_ + other.area_ - shared);
  }

 private:
  std::array<float, 2> low_;
  std::array<float, 2> high_;
  float area_ = 1;
};

// A box that is known only by its row in a matrix of overlaps.
struct TabledBox {
  float OverlapWith(const TabledBox& other) const { return overlaps[other.index]; }

  const float* overlaps;
  int64_t index;
};

struct Limits {
  int64_t count;
  float overlap;
  float score;
  float sigma =
      0;  // If positive, an overlap lowers a box's score and never removes the box outright.
};

struct Picks {
  std::vector<int64_t> indices;
  std::vector<float> scores;
};

struct Candidate {
  bool operator<(const Candidate& other) const {
    return score != other.score ? score < other.score : index > other.index;
  }

  float score;
  int64_t index;
  size_t picks_seen = 0;  // those that its score already allows for
};

// Of `count` boxes, whose scores are `stride` apart.
std::vector<Candidate> Candidates(const HostTensor& scores, const Limits& limits, int64_t count,
                                  int64_t first = 0, int64_t stride = 1) {
  std::vector<Candidate> candidates;
  for (int64_t i = 0; i < count; ++i) {
    if (const auto score = scores.At<float>(first + i * stride); score > limits.score)
      candidates.push_back({score, i});
  }
  return candidates;
}

// `box_at` gives the box of an index. Each step is rounded to `dtype`.
template <typename BoxAt>
Picks Suppress(std::vector<Candidate> candidates, const BoxAt& box_at, const Limits& limits,
               DType dtype = DType::kF32) {
  const auto rounded = [&](float x) {
    return dtype == DType::kF16 ? static_cast<float>(Float16(x)) : x;
  };
  std::priority_queue queue(std::less<>(), std::move(candidates));
  const float decay = limits.sigma > 0 ? rounded(-0.5F / limits.sigma) : 0;
  Picks picks;
  std::vector<decltype(box_at(0))> picked;
  while (!queue.empty() && std::ssize(picked) < limits.count) {
    const Candidate best = queue.top();
    queue.pop();
    const auto box = box_at(best.index);
    float score = best.score;
    // The latest picks have the nearest scores, and are the likeliest to overlap.
    for (size_t i = picked.size(); i-- > best.picks_seen && score > limits.score;) {
      const float overlap = rounded(box.OverlapWith(picked[i]));
      if (limits.sigma > 0) {
        if (overlap == 0) continue;
        score = rounded(score * rounded(std::exp(rounded(rounded(decay * overlap) * overlap))));
      } else if (overlap > limits.overlap) {
        score = limits.score;
      } else if (std::isnan(overlap)) {
        score = 0;
      }
    }
    if (score == best.score) {
      picked.push_back(box);
      picks.indices.push_back(best.index);
      picks.scores.push_back(score);
    } else if (score > limits.score) {
      queue.push({score, best.index, picked.size()});
    }
  }
  return picks;
}

float Number(const HostCall& call, int position) {
  return Input(call, position, 0, 0).At<float>(0);
}

int64_t CountInput(const HostCall& call, int position, int64_t least) {
  const int64_t count = Unwrap(call.IntegerInput(position));
  Require(count >= least, call.signature.op->inputs[position].name, " is ", count,
          "; expected at least ", least);
  return count;
}

float IouThreshold(float threshold) {
  Require(threshold >= 0 && threshold <= 1, "iou_threshold is ", threshold,
          "; expected it in [0, 1]");
  return threshold;
}

// Each version has the inputs and outputs of the one before, and some more.
void NonMaxSuppression(HostCall& call, int version) {
  const HostTensor boxes = Input(call, 0, 2, 2);
  const HostTensor scores = Input(call, 1);
  ops::RequireShape("boxes", boxes.type.shape, {boxes.type.shape[0], 4});
  ops::RequireShape("scores", scores.type.shape, {boxes.type.shape[0]});
  RequireCountFits(boxes.type.shape[0], DType::kI32);
  const auto number = [&](size_t position, float fallback) {
    return position < call.inputs.size() ? Number(call, position) : fallback;
  };
  const Limits limits{
      CountInput(call, 2, 0),
      IouThreshold(version == 1 ? call.signature.attr<float>("iou_threshold") : Number(call, 3)),
      number(4, std::numeric_limits<float>::lowest()), number(5, 0)};
  Require(limits.sigma >= 0, "soft_nms_sigma is ", limits.sigma, "; expected at least 0");

  const Picks picks = Suppress(
      Candidates(scores, limits, scores.type.shape[0]), [&](int64_t i) { return Box(boxes, i); },
      limits, scores.type.dtype);
  const int64_t count = std::ssize(picks.indices);
  const bool pads = version >= 4 && call.signature.attr<bool>("pad_to_max_output_size");
  const auto give = [&](DType dtype, const auto& values) {
    const HostTensor result = Zeros(dtype, {pads ? limits.count : count});
    for (int64_t i = 0; i < count; ++i) {
      const uint64_t bits = BitsOf(dtype, values[i]);
      std::memcpy(result.data() + i * ByteWidth(dtype), &bits, ByteWidth(dtype));
    }
    call.Return(result);
  };
  give(DType::kI32, picks.indices);
  if (version >= 5) give(scores.type.dtype, picks.scores);
  if (version >= 4)
    call.Return(Unwrap(HostTensor::FromValues<int64_t>({DType::kI32, {}}, {count})));
}

void PaddedShapes(ShapeContext& op) {
  if (!op.attr<bool>("pad_to_max_output_size")) return;
  for (size_t i = 1; i < op.outputs().size(); ++i) op.Return(OfSizes({op.Int(2)}));
}

void SuppressWithOverlaps(HostCall& call) {
  const HostTensor overlaps = Input(call, 0, 2, 2);
  const HostTensor scores = Input(call, 1);
  const int64_t count = overlaps.type.shape[0];
  ops::RequireShape("overlaps", overlaps.type.shape, {count, count});
  ops::RequireShape("scores", scores.type.shape, {count});
  const Limits limits{CountInput(call, 2, 0), Number(call, 3), Number(call, 4)};
  const auto box_at = [&](int64_t i) { return TabledBox{overlaps.data<float>() + i * count, i}; };
  call.Return(IntegerVector(DType::kI32,
                            Suppress(Candidates(scores, limits, count), box_at, limits).indices));
}

// Suppresses within each class of each image, and keeps the best of an image's classes.
class CombinedSuppression {
 public:
  explicit CombinedSuppression(HostCall& call)
      : call_(call), boxes_(Input(call, 0, 4, 4)), scores_(Input(call, 1, 3, 3)) {
    const int64_t kinds = boxes_.type.shape[2] == 1 ? 1 : classes();
    ops::RequireShape("boxes", boxes_.type.shape, {batch(), count(), kinds, 4});
    const int64_t per_class = CountInput(call, 2, 1);
    total_ = CountInput(call, 3, 1);
    if (call.signature.attr<bool>("pad_per_class"))
      total_ = std::min(total_, ops::MultiplySizes(per_class, classes()));
    limits_ = {std::min(per_class, total_), IouThreshold(Number(call, 4)), Number(call, 5)};
  }

  void Run() {
    const HostTensor boxes = Zeros(DType::kF32, {batch(), total_, 4});
    const HostTensor scores = Zeros(DType::kF32, {batch(), total_});
    const HostTensor labels = Zeros(DType::kF32, {batch(), total_});
    const HostTensor counts = Zeros(DType::kI32, {batch()});
    const bool clips = call_.signature.attr<bool>("clip_boxes");
    for (int64_t image = 0; image < batch() && scores_.type.element_count() > 0; ++image) {
      int64_t at = image * total_;
      for (const auto& [score, label, row] : Detect(image)) {
        for (int i = 0; i < 4; ++i) {
          const float edge = boxes_.data<float>()[4 * row + i];
          boxes.data<float>()[4 * at + i] = clips ? std::clamp(edge, 0.0F, 1.0F) : edge;
        }
        scores.data<float>()[at] = score;
        labels.data<float>()[at++] = static_cast<float>(label);
      }
      SetIndex(counts, image, at - image * total_);
    }
    for (const HostTensor& result : {boxes, scores, labels, counts}) call_.Return(result);
  }

 private:
  struct Detection {
    bool operator<(const Detection& other) const {
      return std::tie(other.score, label, row) < std::tie(score, other.label, other.row);
    }

    float score;
    int64_t label;
    int64_t row;  // of all the boxes
  };

  int64_t batch() const { return scores_.type.shape[0]; }
  int64_t count() const { return scores_.type.shape[1]; }
  int64_t classes() const { return scores_.type.shape[2]; }

  std::vector<Detection> DetectClass(int64_t image, int64_t label) const {
    const int64_t kinds = boxes_.type.shape[2];
    const auto row = [&](int64_t i) { return (image * count() + i) * kinds + label % kinds; };
    const Picks picks = Suppress(
        Candidates(scores_, limits_, count(), image * count() * classes() + label, classes()),
        [&](int64_t i) { return Box(boxes_, row(i)); }, limits_);
    std::vector<Detection> detections;
    detections.reserve(picks.indices.size());
    for (size_t i = 0; i < picks.indices.size(); ++i)
      detections.push_back({picks.scores[i], label, row(picks.indices[i])});
    return detections;
  }

  // Best first.
  std::vector<Detection> Detect(int64_t image) const {
    std::vector<std::vector<Detection>> by_class(classes());
    const double work = 20.0 * count();
    ParallelFor(classes(), GrainFor(work), ThreadsFor(call_, work * classes(), classes()),
                [&](int64_t begin, int64_t end, int /*thread*/) {
                  for (int64_t label = begin; label < end; ++label)
                    by_class[label] = DetectClass(image, label);
                });
    std::vector<Detection> all;
    for (const std::vector<Detection>& some : by_class)
      all.insert(all.end(), some.begin(), some.end());
    const int64_t kept = std::min(total_, std::ssize(all));
    std::partial_sort(all.begin(), all.begin() + kept, all.end());
    all.resize(kept);
    return all;
  }

  HostCall& call_;
  HostTensor boxes_;
  HostTensor scores_;
  int64_t total_;
  Limits limits_{};
};

void CombinedShapes(ShapeContext& op) {
  const Size total =
      op.attr<bool>("pad_per_class") ? Least(op.Int(3), op.Int(2) * op.size(1, 2)) : op.Int(3);
  op.Return(OfSizes({Size(), total, 4}));
  op.Return(OfSizes({Size(), total}));
  op.Return(OfSizes({Size(), total}));
}

void DefineVersion(OpRegistry& registry, int version) {
  constexpr DTypeSet kTypes = {DType::kF16, DType::kF32};
  OpDefBuilder op = registry.Define(version == 1 ? "NonMaxSuppression"
                                                 : absl::StrCat("NonMaxSuppressionV", version));
  if (version == 1) {
    op.Attr("iou_threshold", 0.5F).Input("boxes: f32 [n, 4]").Input("scores: f32 [n]");
  } else {
    op.Type("T", kTypes, DType::kF32).Input("boxes: T [n, 4]").Input("scores: T [n]");
  }
  op.Input("max_output_size: i32 []").Output("selected_indices: i32 [?]");
  if (version == 5) {
    op.Input("iou_threshold: T []").Input("score_threshold: T []").Input("soft_nms_sigma: T []");
    op.Output("selected_scores: T [?]");
  } else if (version >= 2) {
    op.Type("T_threshold", kTypes, DType::kF32).Input("iou_threshold: T_threshold []");
    if (version >= 3) op.Input("score_threshold: T_threshold []");
  }
  if (version >= 4)
    op.Attr("pad_to_max_output_size", false).Output("valid_outputs: i32 []").Shapes(PaddedShapes);
  op.NoGradient().RunOnHost(Checked([=](HostCall& call) { NonMaxSuppression(call, version); }));
}

}  // namespace

void DefineSuppressionOps(OpRegistry& registry) {
  for (int version = 1; version <= 5; ++version) DefineVersion(registry, version);
  registry.Define("NonMaxSuppressionWithOverlaps")
      .Input("overlaps: f32 [n, n]")
      .Input("scores: f32 [n]")
      .Input("max_output_size: i32 []")
      .Input("overlap_threshold: f32 []")
      .Input("score_threshold: f32 []")
      .Output("selected_indices: i32 [?]")
      .NoGradient()
      .RunOnHost(Checked(SuppressWithOverlaps));
  registry.Define("CombinedNonMaxSuppression")
      .Attr("pad_per_class", false)
      .Attr("clip_boxes", true)
      .Input("boxes: f32 [batch, n, ?, 4]")
      .Input("scores: f32 [batch, n, ?]")
      .Input("max_output_size_per_class: i32 []")
      .Input("max_total_size: i32 []")
      .Input("iou_threshold: f32 []")
      .Input("score_threshold: f32 []")
      .Output("nmsed_boxes: f32 [batch, ?, 4]")
      .Output("nmsed_scores: f32 [batch, ?]")
      .Output("nmsed_classes: f32 [batch, ?]")
      .Output("valid_detections: i32 [batch]")
      .Shapes(CombinedShapes)
      .NoGradient()
      .RunOnHost(Checked([](HostCall& call) { CombinedSuppression(call).Run(); }));
}

}  // namespace keen
