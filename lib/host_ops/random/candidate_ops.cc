// The candidate samplers, which choose the classes that a sampled softmax compares the true ones
// with.
#include <numeric>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "lib/host_ops/checked_call.h"
#include "lib/host_ops/io/files.h"
#include "lib/host_ops/random/random_ops.h"
#include "lib/host_ops/random/streams.h"
#include "lib/support/file.h"
#include "lib/support/system_limits.h"

namespace keen {
namespace {

using namespace host_ops;
using namespace random;

int64_t IntAttr(const HostCall& call, absl::string_view name) {
  return call.signature.attr<int64_t>(name);
}

// A distribution over [0, range_max).
class Classes {
 public:
  virtual ~Classes() = default;
  virtual int64_t Draw(Reader& reader) const = 0;
  virtual float Probability(int64_t id) const = 0;
};

class UniformClasses : public Classes {
 public:
  explicit UniformClasses(const HostCall& call) : range_(IntAttr(call, "range_max")) {}

  int64_t Draw(Reader& reader) const override { return reader.Below<uint64_t>(range_); }
  float Probability(int64_t /*id*/) const override { return 1.0 / range_; }

 private:
  const int64_t range_;
};

// Zipf's law, nearly.
class LogUniformClasses : public Classes {
 public:
  explicit LogUniformClasses(const HostCall& call)
      : range_(IntAttr(call, "range_max")), log_range_(std::log1p(range_)) {}

  int64_t Draw(Reader& reader) const override {
    return (ConvertScalar<int64_t>(std::exp(reader.Uniform<double>() * log_range_)) - 1) % range_;
  }
  float Probability(int64_t id) const override {
    return std::log((id + 2.0) / (id + 1.0)) / log_range_;
  }

 private:
  const int64_t range_;
  const double log_range_;
};

// The last field of each line that is not empty.
std::vector<float> ReadCounts(const std::string& path) {
  const std::string text = Unwrap(ReadWholeFile(path, MachineMemoryBytes() / 8));
  std::vector<float> counts;
  for (const absl::string_view line :
       absl::StrSplit(text, absl::ByAnyChar("\r\n"), absl::SkipEmpty())) {
    Require(absl::SimpleAtof(line.substr(line.rfind(',') + 1), &counts.emplace_back()), "entry ",
            counts.size(), " of ", path, " does not end with a number");
  }
  return counts;
}

// Reserved ids come first, and weigh nothing. A shard has every `num_shards`th of each kind.
std::vector<float> UnigramWeights(const HostCall& call) {
  const auto& file = call.signature.attr<std::string>("vocab_file");
  const auto& unigrams = call.signature.attr<std::vector<float>>("unigrams");
  Require(file.empty() != unigrams.empty(), "expected exactly one of vocab_file and unigrams");
  const std::vector<float> counts = file.empty() ? unigrams : ReadCounts(LocalPath(call, file));
  const int64_t range = IntAttr(call, "range_max");
  const int64_t shards = IntAttr(call, "num_shards");
  const int64_t shard = IntAttr(call, "shard");
  const int64_t all_reserved = IntAttr(call, "num_reserved_ids");
  const int64_t highest = std::min<size_t>(INT32_MAX, MachineMemoryBytes() / 64);
  Require(range <= highest, "range_max is ", range, "; expected at most ", highest);
  Require(shard < shards, "shard is ", shard, "; expected less than num_shards, which is ", shards);
  const int64_t reserved = all_reserved > shard ? (all_reserved - shard - 1) / shards + 1 : 0;
  Require(reserved <= range, reserved, " ids are reserved, but range_max is ", range);

  const auto distortion = call.signature.attr<float>("distortion");
  std::vector<float> weights(reserved);
  for (int64_t i = 0; i < std::ssize(counts); ++i) {
    if ((reserved + i) % shards == shard) weights.push_back(std::pow(counts[i], distortion));
  }
  Require(std::ssize(weights) == range, "there are ", weights.size(),
          " ids with the reserved ones, but range_max is ", range);
  return weights;
}

// Walker's alias method: each id has a slot of equal size, and gives what it cannot fill to one
// other.
class UnigramClasses : public Classes {
 public:
  explicit UnigramClasses(const HostCall& call)
      : weights_(UnigramWeights(call)),
        total_(std::accumulate(weights_.begin(), weights_.end(), 0.0F)),
        slots_(weights_.size()) {
    const double total = std::accumulate(weights_.begin(), weights_.end(), 0.0);
    std::vector<double> shares(weights_.size());
    std::vector<int32_t> light;
    std::vector<int32_t> heavy;
    const auto file = [&](int32_t id) { (shares[id] < 1 ? light : heavy).push_back(id); };
    for (int32_t id = 0; id < std::ssize(shares); ++id) {
      shares[id] = weights_[id] * static_cast<float>(shares.size()) / total;
      file(id);
    }
    while (!light.empty() && !heavy.empty()) {
      const int32_t owner = light.back();
      const int32_t alias = heavy.back();
      light.pop_back();
      heavy.pop_back();
      slots_[owner] = {static_cast<float>(shares[owner]), alias};
      shares[alias] -= 1 - shares[owner];
      file(alias);
    }
  }

  int64_t Draw(Reader& reader) const override {
    const auto height = reader.Uniform<float>();
    const int64_t id = reader.Below<uint32_t>(slots_.size());
    return height < slots_[id].own_share ? id : slots_[id].alias;
  }
  float Probability(int64_t id) const override { return weights_[id] / total_; }

 private:
  struct Slot {
    float own_share = 1;
    int32_t alias = 0;
  };

  const std::vector<float> weights_;
  const float total_;
  std::vector<Slot> slots_;
};

HostTensor TrueClasses(const HostCall& call) {
  HostTensor classes = Input(call, 0, 2, 2);
  ops::RequireShape("true_classes", classes.type.shape,
                    {classes.type.shape[0], IntAttr(call, "num_true")});
  return classes;
}

HostTensor TrueClassesBelow(const HostCall& call, int64_t range) {
  HostTensor classes = TrueClasses(call);
  for (const int64_t id : absl::Span(classes.data<int64_t>(), classes.type.element_count()))
    Require(id >= 0 && id < range, "a true class is ", id, "; expected one in [0, ", range, ")");
  return classes;
}

// Returns the number of draws.
int64_t DrawCandidates(const Classes& classes, Reader reader, bool unique,
                       absl::Span<int64_t> candidates) {
  const int64_t most_draws = (1 << 24) + 1024 * std::ssize(candidates);
  absl::flat_hash_set<int64_t> seen;
  int64_t draws = 0;
  for (size_t found = 0; found < candidates.size(); ++draws) {
    Require(draws < most_draws, draws, " draws gave only ", found,
            " distinct classes, but num_sampled is ", candidates.size());
    candidates[found] = classes.Draw(reader);
    found += !unique || seen.insert(candidates[found]).second;
  }
  return draws;
}

void ReturnCandidates(HostCall& call, const Classes& classes, const HostStream& stream) {
  const int64_t range = IntAttr(call, "range_max");
  const int64_t count = IntAttr(call, "num_sampled");
  const bool unique = call.signature.attr<bool>("unique");
  Require(!unique || count <= range, "num_sampled is ", count, ", but there are only ", range,
          " distinct classes");
  const HostTensor true_classes = TrueClassesBelow(call, range);
  const HostTensor sampled = Allocate(DType::kI64, {count});
  const int64_t draws =
      DrawCandidates(classes, Reader(stream), unique, absl::Span(sampled.data<int64_t>(), count));
  call.Return(sampled);
  for (const HostTensor* ids : {&true_classes, &sampled}) {
    HostTensor expected = Allocate(DType::kF32, ids->type.shape);
    for (int64_t i = 0; i < ids->type.element_count(); ++i) {
      // With repeats left out, a count is the chance of being drawn at least once.
      const float p = classes.Probability(ids->data<int64_t>()[i]);
      expected.data<float>()[i] = draws == count ? p * count : -std::expm1(draws * std::log1p(-p));
    }
    call.Return(std::move(expected));
  }
}

template <typename Kind>
absl::Status SampleCandidates(HostCall& call, const HostStream& stream) {
  // A node makes its distribution once.
  struct Cache {
    Mutex mutex;
    std::optional<Kind> classes;
  };
  return Checked([&](HostCall& /*call*/) {
    const std::shared_ptr<Cache> cache = StateOfNode<Cache>(call);
    {
      const std::scoped_lock lock(cache->mutex);
      if (!cache->classes) cache->classes.emplace(call);
    }
    ReturnCandidates(call, *cache->classes, stream);
  })(call);
}

uint64_t PerCandidate(const HostCall& call) { return 2 * PerElement(call); }

void ReturnAllClasses(HostCall& call) {
  const int64_t count = IntAttr(call, "num_sampled");
  const HostTensor true_classes = TrueClassesBelow(call, count);
  const HostTensor sampled = Allocate(DType::kI64, {count});
  std::iota(sampled.data<int64_t>(), sampled.data<int64_t>() + count, int64_t{0});
  call.Return(sampled);
  for (const HostTensor* ids : {&true_classes, &sampled}) {
    HostTensor expected = Allocate(DType::kF32, ids->type.shape);
    std::fill_n(expected.data<float>(), ids->type.element_count(), 1);
    call.Return(std::move(expected));
  }
}

// A class that was sampled more than once counts at its last position.
void ComputeAccidentalHits(HostCall& call) {
  const HostTensor true_classes = TrueClasses(call);
  const HostTensor sampled = Input(call, 1, 1, 1);
  RequireCountFits(true_classes.type.shape[0], DType::kI32);
  absl::flat_hash_map<int64_t, int64_t> position_of;
  for (int64_t i = 0; i < sampled.type.shape[0]; ++i) position_of[sampled.data<int64_t>()[i]] = i;
  std::vector<int64_t> rows;
  std::vector<int64_t> positions;
  for (int64_t i = 0; i < true_classes.type.element_count(); ++i) {
    const auto found = position_of.find(true_classes.data<int64_t>()[i]);
    if (found == position_of.end()) continue;
    rows.push_back(i / true_classes.type.shape[1]);
    positions.push_back(found->second);
  }
  HostTensor weights = Allocate(DType::kF32, {std::ssize(rows)});
  std::fill_n(weights.data<float>(), rows.size(), std::numeric_limits<float>::lowest());
  call.Return(IntegerVector(DType::kI32, rows));
  call.Return(IntegerVector(DType::kI64, positions));
  call.Return(std::move(weights));
}

}  // namespace

void DefineCandidateOps(OpRegistry& registry) {
  const auto define = [&](absl::string_view name) {
    return registry.Define(name)
        .Stateful()
        .Attr({.name = "num_true", .minimum = 1})
        .Attr({.name = "num_sampled", .minimum = 1})
        .Attr({.name = "unique", .kind = AttrKind::kBool})
        .Input("true_classes: i64 [batch, ?]")
        .Output("sampled_candidates: i64 [num_sampled]")
        .Output("true_expected_count: f32 [batch, num_true]")
        .Output("sampled_expected_count: f32 [num_sampled]")
        .NoGradient();
  };
  const auto with_range = [&](absl::string_view name) {
    return define(name).Attr({.name = "range_max", .minimum = 1});
  };
  const auto finish = [](OpDefBuilder op, const Sampler& sampler) {
    TakingSeedAttrs(op).RunOnHost(HostOnlyFunction{WithGenerator(sampler, PerCandidate)});
  };
  TakingSeedAttrs(define("AllCandidateSampler")).RunOnHost(Checked(ReturnAllClasses));
  finish(with_range("UniformCandidateSampler"), SampleCandidates<UniformClasses>);
  finish(with_range("LogUniformCandidateSampler"), SampleCandidates<LogUniformClasses>);
  finish(with_range("FixedUnigramCandidateSampler")
             .Attr("vocab_file", std::string())
             .Attr("distortion", 1.0F)
             .Attr("num_reserved_ids", int64_t{0})
             .Attr({.name = "num_shards", .default_value = int64_t{1}, .minimum = 1})
             .Attr({.name = "shard", .default_value = int64_t{0}, .minimum = 0})
             .Attr("unigrams", std::vector<float>()),
         SampleCandidates<UnigramClasses>);
  TakingSeedAttrs(registry.Define("ComputeAccidentalHits").Attr({.name = "num_true"}))
      .Input("true_classes: i64 [?, ?]")
      .Input("sampled_candidates: i64 [?]")
      .Output("indices: i32 [?]")
      .Output("ids: i64 [?]")
      .Output("weights: f32 [?]")
      .NoGradient()
      .RunOnHost(Checked(ComputeAccidentalHits));
}

}  // namespace keen
