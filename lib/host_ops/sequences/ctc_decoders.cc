// Turning the logits of a CTC model into labels: by the best class of each step, or by a search.
#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "lib/host_ops/families.h"
#include "lib/host_ops/sequences/ctc_logits.h"

namespace keen {
namespace {

using namespace host_ops;

struct Path {
  std::vector<int32_t> labels;
  double score = 0;
};

// `paths` is [batch][count]. Returns a sparse matrix for each rank, list by list, and the scores.
void ReturnPaths(HostCall& call, const std::vector<std::vector<Path>>& paths) {
  const int64_t batch = std::ssize(paths);
  const int64_t count = std::ssize(paths[0]);
  std::vector<HostTensor> results(3 * count);
  std::vector<double> scores(batch * count);
  for (int64_t rank = 0; rank < count; ++rank) {
    std::vector<int64_t> indices;
    std::vector<int64_t> values;
    int64_t longest = 0;
    for (int64_t sequence = 0; sequence < batch; ++sequence) {
      const auto& [labels, score] = paths[sequence][rank];
      for (int64_t i = 0; i < std::ssize(labels); ++i) indices.insert(indices.end(), {sequence, i});
      values.insert(values.end(), labels.begin(), labels.end());
      longest = std::max(longest, std::ssize(labels));
      scores[sequence * count + rank] = score;
    }
    results[rank] = IntegerVector(DType::kI64, indices);
    results[rank].type.shape = {std::ssize(values), 2};
    results[count + rank] = IntegerVector(DType::kI64, values);
    results[2 * count + rank] = IntegerVector(DType::kI64, {batch, longest});
  }
  for (HostTensor& result : results) call.Return(std::move(result));
  call.Return(
      Unwrap(HostTensor::FromValues<double>({call.inputs[0]->type.dtype, {batch, count}}, scores)));
}

// As in TensorFlow, the score is minus the sum of the chosen logits.
void DecodeGreedily(HostCall& call) {
  const CtcLogits logits(call, absl::StatusCode::kFailedPrecondition);
  const bool merges = call.signature.attr<bool>("merge_repeated");
  auto blank = call.signature.attr<int64_t>("blank_index");
  Require(blank >= -logits.classes() && blank < logits.classes(), "blank_index is ", blank,
          "; expected ", -logits.classes(), " to ", logits.classes() - 1);
  if (blank < 0) blank += logits.classes();
  std::vector paths(logits.batch(), std::vector<Path>(1));
  logits.ForEachSequence(/*cost=*/2, [&](int64_t sequence) {
    Path& path = paths[sequence][0];
    std::vector<double> row(logits.classes());
    int32_t previous = -1;
    for (int64_t step = 0; step < logits.length(sequence); ++step) {
      logits.Read(sequence, step, absl::MakeSpan(row));
      const auto best = static_cast<int32_t>(std::ranges::max_element(row) - row.begin());
      if (best != blank && !(merges && best == previous)) path.labels.push_back(best);
      path.score -= row[best];
      previous = best;
    }
  });
  ReturnPaths(call, paths);
}

// Keeps the likeliest prefixes, which are nodes of a tree. A wider beam would find other paths, so
// it prunes exactly where TensorFlow does. The last class is the blank.
class BeamSearch {
 public:
  explicit BeamSearch(int64_t width) : width_(width) {
    prefixes_.push_back({.now = {.total = 0, .blank = 0}});
    Enter(0);
  }

  // `scores` are the logarithms of the step's probabilities.
  void Step(absl::Span<const double> scores) {
    const std::vector<Entry> old_beam = TakeBeam();
    std::vector<std::pair<int64_t, int64_t>> links;  // from parent to child
    for (const Entry& entry : old_beam) {
      Prefix& prefix = prefixes_[entry.prefix];
      prefix.before = prefix.now;
      links.emplace_back(prefix.parent, entry.prefix);
    }
    std::ranges::sort(links);
    for (const Entry& entry : old_beam) Continue(entry.prefix, scores);
    std::vector<int64_t> old_children(scores.size() - 1, kNone);  // by label
    for (const Entry& entry : old_beam) {
      if (!Admits(prefixes_[entry.prefix].before.total)) continue;
      const auto own =
          std::ranges::equal_range(links, entry.prefix, {}, &std::pair<int64_t, int64_t>::first);
      for (const auto& [parent, child] : own) old_children[prefixes_[child].label] = child;
      Extend(entry.prefix, scores, old_children);
    }
  }

  // At most `count`, best first.
  std::vector<Path> Finish(size_t count, bool merges) {
    std::vector<Path> paths;
    for (const Entry& entry : TakeBeam()) {
      if (paths.size() == count) break;
      std::vector<int32_t> labels;
      for (int64_t i = entry.prefix; i != 0; i = prefixes_[i].parent)
        labels.push_back(prefixes_[i].label);
      if (merges) labels.erase(std::ranges::unique(labels).begin(), labels.end());
      std::ranges::reverse(labels);
      paths.push_back({std::move(labels), entry.score});
    }
    return paths;
  }

 private:
  static constexpr int kNone = -1;

  // Of the paths that spell a prefix: all, those that end in a blank, and the others.
  struct Scores {
    double total = kLogZero;
    double blank = kLogZero;
    double label = kLogZero;
  };

  struct Prefix {
    bool is_in_beam() const { return now.total != kLogZero; }
    // Of the paths up to the last step to which `next` adds a label.
    double ReadyFor(int32_t next) const { return next == label ? before.blank : before.total; }

    int64_t parent = kNone;
    int32_t label = kNone;
    Scores before;
    Scores now;
  };

  struct Entry {
    bool operator<(const Entry& other) const {
      return score != other.score ? score > other.score : prefix < other.prefix;
    }

    double score;
    int64_t prefix;
  };

  // Best first.
  std::vector<Entry> TakeBeam() {
    std::sort_heap(beam_.begin(), beam_.end());
    return std::exchange(beam_, {});
  }

  bool is_full() const { return std::ssize(beam_) == width_; }
  bool Admits(double score) const { return score > (is_full() ? beam_[0].score : kLogZero); }

  void Enter(int64_t prefix) {
    if (is_full()) {
      prefixes_[beam_[0].prefix].now = {};
      std::pop_heap(beam_.begin(), beam_.end());
      beam_.pop_back();
    }
    beam_.push_back({prefixes_[prefix].now.total, prefix});
    std::push_heap(beam_.begin(), beam_.end());
  }

  void Continue(int64_t index, absl::Span<const double> scores) {
    Prefix& prefix = prefixes_[index];
    Scores& now = prefix.now;
    if (prefix.parent != kNone) {
      const Prefix& parent = prefixes_[prefix.parent];
      if (parent.is_in_beam()) now.label = LogSum(now.label, parent.ReadyFor(prefix.label));
      now.label += scores[prefix.label];
    }
    now.blank = prefix.before.total + scores.back();
    now.total = LogSum(now.blank, now.label);
    Enter(index);
  }

  // Tries every label after `parent`, and clears `old_children`.
  void Extend(int64_t parent, absl::Span<const double> scores, std::vector<int64_t>& old_children) {
    const Prefix from = prefixes_[parent];
    for (int32_t label = 0; label < std::ssize(old_children); ++label) {
      const int64_t old = std::exchange(old_children[label], kNone);
      if (old != kNone && prefixes_[old].is_in_beam()) continue;
      const double score = scores[label] + from.ReadyFor(label);
      if (Admits(score)) {
        const auto [child, is_new] = children_.try_emplace({parent, label}, prefixes_.size());
        if (is_new) prefixes_.push_back({.parent = parent, .label = label});
        prefixes_[child->second].now = {.total = score, .label = score};
        Enter(child->second);
      } else if (old != kNone) {
        prefixes_[old].before = {};
      }
    }
  }

  int64_t width_;
  std::vector<Prefix> prefixes_;  // The first is the empty one.
  absl::flat_hash_map<std::pair<int64_t, int32_t>, int64_t> children_;
  std::vector<Entry> beam_;  // a heap, whose top is the worst
};

void DecodeByBeamSearch(HostCall& call) {
  const CtcLogits logits(call, absl::StatusCode::kFailedPrecondition);
  const auto width = call.signature.attr<int64_t>("beam_width");
  const auto count = call.signature.attr<int64_t>("top_paths");
  Require(count <= width, "top_paths is ", count, "; expected at most beam_width, ", width);
  std::vector<std::vector<Path>> paths(logits.batch());
  logits.ForEachSequence(/*cost=*/20.0 + 4.0 * width, [&](int64_t sequence) {
    BeamSearch search(width);
    std::vector<double> row(logits.classes());
    for (int64_t step = 0; step < logits.length(sequence); ++step) {
      const double normalizer = logits.ReadSoftmax(sequence, step, absl::MakeSpan(row));
      logits.Read(sequence, step, absl::MakeSpan(row));
      for (double& logit : row) logit -= normalizer;
      search.Step(row);
    }
    paths[sequence] = search.Finish(count, call.signature.attr<bool>("merge_repeated"));
    Require(std::ssize(paths[sequence]) == count, "top_paths is ", count, ", but sequence ",
            sequence, " has only ", paths[sequence].size(), " paths");
  });
  ReturnPaths(call, paths);
}

OpDefBuilder TakingLogits(OpDefBuilder op) {
  return op.Type("T", {DType::kF32, DType::kF64}, DType::kF32)
      .Input("inputs: T [?, batch, ?]")
      .Input("sequence_length: i32 [batch]")
      .NoGradient();
}

}  // namespace

void DefineCtcDecoderOps(OpRegistry& registry) {
  TakingLogits(registry.Define("CTCGreedyDecoder")
                   .Attr("merge_repeated", false)
                   .Attr("blank_index", int64_t{-1}))
      .Output("decoded_indices: i64 [?, 2]")
      .Output("decoded_values: i64 [?]")
      .Output("decoded_shape: i64 [2]")
      .Output("log_probability: T [batch, 1]")
      .RunOnHost(Checked(DecodeGreedily));
  TakingLogits(registry.Define("CTCBeamSearchDecoder")
                   .Attr({.name = "beam_width", .minimum = 1})
                   .Count("top_paths", 1)
                   .Attr("merge_repeated", true))
      .Output("decoded_indices: top_paths * i64 [?, 2]")
      .Output("decoded_values: top_paths * i64 [?]")
      .Output("decoded_shape: top_paths * i64 [2]")
      .Output("log_probability: T [batch, top_paths]")
      .RunOnHost(Checked(DecodeByBeamSearch));
}

}  // namespace keen
