// Non-maximum suppression: picks boxes by score, passing over those that overlap one picked before.
#include <algorithm>
#include <cmath>
#include <queue>

#include "lib/host_ops/checked_call.h"
#include "lib/host_ops/families.h"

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

  float IntersectionOverUnion(const Box& other) const {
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

struct Limits {
  int64_t count;
  float overlap;
  float score;
  float sigma;  // If positive, an overlap lowers a box's score and never removes the box outright.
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

Picks Suppress(const HostTensor& boxes, const HostTensor& scores, const Limits& limits) {
  const auto rounded = [&](float x) {
    return scores.type.dtype == DType::kF16 ? static_cast<float>(Float16(x)) : x;
  };
  std::vector<Candidate> candidates;
  for (int64_t i = 0; i < scores.type.shape[0]; ++i) {
    if (const auto score = scores.At<float>(i); score > limits.score)
      candidates.push_back({score, i});
  }
  std::priority_queue queue(std::less<>(), std::move(candidates));
  const float decay = limits.sigma > 0 ? rounded(-0.5F / limits.sigma) : 0;
  Picks picks;
  std::vector<Box> picked;
  while (!queue.empty() && std::ssize(picked) < limits.count) {
    const Candidate best = queue.top();
    queue.pop();
    const Box box(boxes, best.index);
    float score = best.score;
    // The latest picks have the nearest scores, and are the likeliest to overlap.
    for (size_t i = picked.size(); i-- > best.picks_seen && score > limits.score;) {
      const float overlap = rounded(box.IntersectionOverUnion(picked[i]));
      if (overlap == 0) continue;
      if (limits.sigma > 0) {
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

// Each version has the inputs and outputs of the one before, and some more.
void NonMaxSuppression(HostCall& call, int version) {
  const HostTensor boxes = Input(call, 0, 2, 2);
  const HostTensor scores = Input(call, 1);
  ops::RequireShape("boxes", boxes.type.shape, {boxes.type.shape[0], 4});
  ops::RequireShape("scores", scores.type.shape, {boxes.type.shape[0]});
  RequireCountFits(boxes.type.shape[0], DType::kI32);
  const auto number = [&](size_t position, float fallback) {
    return position < call.inputs.size() ? Input(call, position, 0, 0).At<float>(0) : fallback;
  };
  const Limits limits{Unwrap(call.IntegerInput(2)), number(3, 0),
                      number(4, std::numeric_limits<float>::lowest()), number(5, 0)};
  Require(limits.count >= 0, "max_output_size is ", limits.count, "; expected at least 0");
  Require(limits.overlap >= 0 && limits.overlap <= 1, "iou_threshold is ", limits.overlap,
          "; expected it in [0, 1]");
  Require(limits.sigma >= 0, "soft_nms_sigma is ", limits.sigma, "; expected at least 0");

  const Picks picks = Suppress(boxes, scores, limits);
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

}  // namespace

void DefineSuppressionOps(OpRegistry& registry) {
  constexpr DTypeSet kTypes = {DType::kF16, DType::kF32};
  for (int version = 2; version <= 5; ++version) {
    OpDefBuilder op = registry.Define(absl::StrCat("NonMaxSuppressionV", version));
    op.Type("T", kTypes, DType::kF32)
        .Input("boxes: T")
        .Input("scores: T")
        .Input("max_output_size: i32");
    op.Output("selected_indices: i32");
    if (version == 5) {
      op.Input("iou_threshold: T").Input("score_threshold: T").Input("soft_nms_sigma: T");
      op.Output("selected_scores: T");
    } else {
      op.Type("T_threshold", kTypes, DType::kF32).Input("iou_threshold: T_threshold");
      if (version >= 3) op.Input("score_threshold: T_threshold");
    }
    if (version >= 4) op.Attr("pad_to_max_output_size", false).Output("valid_outputs: i32");
    op.NoGradient().RunOnHost(Checked([=](HostCall& call) { NonMaxSuppression(call, version); }));
  }
}

}  // namespace keen
