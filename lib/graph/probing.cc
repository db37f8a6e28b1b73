#include "lib/graph/probing.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "absl/strings/match.h"
#include "lib/graph/folding.h"
#include "lib/ops/expansion.h"

namespace keen::graph {
namespace {

constexpr int64_t kBudget = 8192;       // expansions of a small op, for one node
constexpr double kSmallSearch = 1024;   // combinations that are worth trying merely to know more
constexpr size_t kMaxHints = 12;        // of the numbers that the call mentions
constexpr size_t kMaxVariedAlone = 24;  // unknowns
constexpr int64_t kMaxLargeSample = 1 << 20;
constexpr int kMaxUnranked = 2;
constexpr int kLeastTopRank = 5;
constexpr int kMostTopRank = 8;

bool Contains(DimSpan numbers, int64_t number) {
  return std::ranges::find(numbers, number) != numbers.end();
}

int64_t SaturatingProduct(DimSpan numbers) {
  int64_t product = 1;
  for (int64_t number : numbers) {
    if (number > 0 && __builtin_mul_overflow(product, number, &product)) return INT64_MAX;
  }
  return product;
}

// Reduces `agreed` to what it has in common with `other`.
void Intersect(ValueInfo& agreed, const ValueInfo& other) {
  Dims& sizes = agreed.shape.sizes;
  if (!other.value || sizes != other.shape.sizes) {
    agreed.value.reset();
    agreed.unknown_elements.clear();
  } else {
    KeepCommonElements(agreed, *other.value);
  }
  if (!other.shape.has_rank || sizes.size() != other.shape.sizes.size()) agreed.shape = {};
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    if (sizes[axis] != other.shape.sizes[axis]) sizes[axis] = -1;
  }
}

void Intersect(std::vector<ValueInfo>& agreed, const std::vector<ValueInfo>& other) {
  if (agreed.empty()) agreed = other;
  for (size_t i = 0; i < agreed.size(); ++i) Intersect(agreed[i], other[i]);
}

// The numbers that a call mentions, in shapes, constants and attributes. A size that must equal
// another is among them.
struct Hints {
  Hints(const Signature& signature, absl::Span<const ValueInfo> inputs) {
    for (const ValueInfo& input : inputs) {
      rank = std::max<int64_t>(rank, std::ssize(input.shape.sizes));
      has_empty_input |= Contains(input.shape.sizes, 0);
      for (int64_t size : input.shape.sizes) Add(std::max<int64_t>(size, 0));
    }
    for (int position : signature.constant_inputs) AddConstant(inputs[position], inputs[0]);
    for (const AttrValue& attr : signature.attrs) {
      if (const auto* number = std::get_if<int64_t>(&attr)) Add(*number);
      if (const auto* list = std::get_if<Dims>(&attr)) {
        for (int64_t number : *list) Add(number);
        only_compares_sizes &= SaturatingProduct(*list) == 1;
      }
    }
    // A gradient op relates the sizes of another op's inputs and outputs.
    only_compares_sizes &= !absl::StartsWith(signature.op->name, "_");
  }

  void Add(int64_t number) {
    const int64_t size = std::abs(std::max(number, -INT64_MAX));
    total = std::min(kMaxLargeSample, total + std::min(size, kMaxLargeSample));
    if (size == 0 || Contains(numbers, size)) return;
    is_complete &= numbers.size() < kMaxHints;
    if (is_complete) numbers.push_back(size);
  }

  void AddConstant(const ValueInfo& constant, const ValueInfo& first_input) {
    only_compares_sizes &= constant.is_constant() && constant.shape.sizes.empty();
    if (!constant.value || !kIntegerTypes.Contains(constant.dtype)) return;
    Dims elements;
    for (int64_t i = 0; i < constant.value->type.element_count(); ++i) {
      if (constant.IsElementKnown(i)) Add(elements.emplace_back(constant.value->At<int64_t>(i)));
    }
    // If it is a shape, the size that gives the first input as many elements.
    const int64_t count = SaturatingProduct(elements);
    only_compares_sizes &= count <= rank;
    if (elements.size() > 1) Add(count / SaturatingProduct(first_input.shape.sizes));
  }

  Dims numbers;  // distinct and positive
  bool is_complete = true;
  int64_t total = 0;
  int64_t rank = 0;
  bool has_empty_input = false;
  // With no window and no list of sizes, an op has nothing to calculate a size from. If any sizes
  // fit it, then some among `numbers`, 0 and 1 do.
  bool only_compares_sizes = true;
};

// Probes one call whose ranks are all known.
class Prober {
 public:
  Prober(const Signature& signature, absl::Span<const ValueInfo> inputs, int64_t& budget)
      : signature_(signature), inputs_(inputs), hints_(signature, inputs), budget_(budget) {}

  enum class Verdict : uint8_t { kFits, kNoSampleFits, kUndecided };

  Verdict Run() {
    if (!FindUnknowns()) return Verdict::kUndecided;
    ChooseSamples();
    for (int64_t sample : samples_) Try(Dims(unknowns_.size(), sample));
    if (!fit_ && !has_unknown_elements_ && is_rank_wrong_) return Verdict::kNoSampleFits;
    if (!fit_) Enumerate(DimSpan(samples_).subspan(kLargeSamples), /*until_one_fits=*/true);
    if (fit_) VaryEachAlone(Dims(*fit_));

    const bool needs_more = !fit_ || has_unknown_elements_ || IsAnyStuck();
    const bool is_exhaustive = needs_more && hints_.is_complete &&
                               std::pow(samples_.size(), unknowns_.size()) <= kSmallSearch;
    if (is_exhaustive) Enumerate(samples_, /*until_one_fits=*/false);
    if (budget_ < 0) return Verdict::kUndecided;
    if (!fit_) return hints_.is_complete ? Verdict::kNoSampleFits : Verdict::kUndecided;
    ForgetWhatIsDoubtful(is_exhaustive);
    return Verdict::kFits;
  }

  const std::vector<ValueInfo>& outputs() const { return agreed_; }

  // After kNoSampleFits: the error, if it shows that no sizes at all would fit.
  absl::Status DefiniteError() const {
    const bool is_definite = is_rank_wrong_ || is_error_always_same_ || hints_.only_compares_sizes;
    if (!is_definite || has_unknown_elements_ || !absl::IsInvalidArgument(error_)) return {};
    return error_;
  }

 private:
  static constexpr int kLargeSamples = 2;

  struct Unknown {
    int64_t* size;  // if null, it is an element of a constant input
    int constant;
    int64_t element;
    bool has_varied = false;  // among the samples that fit
  };

  bool FindUnknowns() {
    for (const ValueInfo& input : inputs_) operands_.push_back({input.dtype, input.shape.sizes});
    for (TensorType& operand : operands_) {
      for (int64_t& size : operand.shape) {
        if (size < 0) unknowns_.push_back({&size});
      }
    }
    return std::ranges::all_of(signature_.constant_inputs,
                               [&](int position) { return AddConstant(inputs_[position]); });
  }

  bool AddConstant(const ValueInfo& input) {
    if (input.value && input.is_constant()) {
      constants_.push_back(*input.value);
      return true;
    }
    if (!kMachineTypes.Contains(input.dtype) || !CouldBeSizes(DType::kI64, input.shape))
      return false;
    absl::StatusOr<HostTensor> tensor = Complete(input, 0);
    if (!tensor.ok()) return false;
    for (int64_t i = 0; i < tensor->type.element_count(); ++i) {
      if (input.IsElementKnown(i)) continue;
      unknowns_.push_back({nullptr, static_cast<int>(constants_.size()), i});
      has_unknown_elements_ = true;
    }
    constants_.push_back(*std::move(tensor));
    return true;
  }

  // Two sizes beyond the reach of any offset or window, then those that ops treat specially.
  void ChooseSamples() {
    const int64_t large = RoundUp(hints_.total + 2, 24);
    samples_ = {large, 2 * large + 24, 1};
    const auto add = [&](int64_t sample) {
      if (!Contains(samples_, sample)) samples_.push_back(sample);
    };
    for (int64_t number : hints_.numbers) add(number);
    add(0);
    // An element may be an axis.
    for (int64_t axis = -1; has_unknown_elements_ && axis <= hints_.rank; ++axis) add(axis);
  }

  bool Assign(DimSpan values) {
    for (size_t i = 0; i < values.size(); ++i) {
      if (unknowns_[i].size != nullptr) {
        *unknowns_[i].size = values[i];
        continue;
      }
      const HostTensor& tensor = constants_[unknowns_[i].constant];
      VisitMachineType(tensor.type.dtype, [&]<typename Stored>(Stored) {
        tensor.data<Stored>()[unknowns_[i].element] = ConvertScalar<Stored>(values[i]);
      });
    }
    return std::ranges::all_of(operands_, [](const auto& type) { return CheckType(type).ok(); });
  }

  void Try(DimSpan values) {
    budget_ -= 1 + std::ssize(operands_) / 4 + std::ssize(signature_.output_dtypes) / 4;
    if (budget_ < 0 || !Assign(values)) return;
    const absl::StatusOr<Expansion> expansion = Expand(signature_, operands_, constants_);
    if (!expansion.ok()) return NoteError(expansion.status());

    if (!fit_) fit_.emplace(values.begin(), values.end());
    for (size_t i = 0; i < values.size(); ++i) unknowns_[i].has_varied |= values[i] != (*fit_)[i];
    std::vector<ValueInfo> outputs;
    for (const Expansion::Result& result : expansion->results) {
      const TensorType& type = result.type;
      const Source source = result.source;
      ValueInfo& output = outputs.emplace_back(ValueInfo{type.dtype, {true, type.shape}});
      if (source.kind == Source::kLiteral && !has_unknown_elements_ &&
          CouldBeSizes(type.dtype, output.shape)) {
        output.value = HostTensor{type, expansion->literals[source.index].buffer};
      }
    }
    Intersect(agreed_, outputs);
  }

  void NoteError(const absl::Status& status) {
    is_rank_wrong_ =
        (error_.ok() || is_rank_wrong_) && absl::StrContains(status.message(), "expected rank");
    is_error_always_same_ = !error_.ok() && errors_agree_ && status == error_;
    if (error_.ok()) error_ = status;
    errors_agree_ &= status == error_;
  }

  void Enumerate(DimSpan samples, bool until_one_fits) {
    std::vector<size_t> digits(unknowns_.size());
    Dims values(unknowns_.size());
    while (budget_ >= 0 && !(until_one_fits && fit_)) {
      for (size_t i = 0; i < digits.size(); ++i) values[i] = samples[digits[i]];
      Try(values);
      size_t carry = 0;
      while (carry < digits.size() && ++digits[carry] == samples.size()) digits[carry++] = 0;
      if (carry == digits.size()) return;
    }
  }

  void VaryEachAlone(Dims values) {
    for (size_t i = 0; i < std::min(values.size(), kMaxVariedAlone); ++i) {
      const int64_t base = values[i];
      for (int64_t sample : samples_) {
        values[i] = sample;
        if (sample != base) Try(values);
      }
      values[i] = base;
    }
  }

  bool IsAnyStuck() const { return !std::ranges::all_of(unknowns_, &Unknown::has_varied); }

  // An unknown that has kept one value in every sample that fits is pinned to a known size, or else
  // the samples have missed its other values. Then only sizes that the call mentions are safe.
  void ForgetWhatIsDoubtful(bool is_exhaustive) {
    Dims doubtful;
    for (size_t i = 0; fit_ && i < unknowns_.size(); ++i) {
      const bool is_pinned = is_exhaustive && Contains(hints_.numbers, (*fit_)[i]);
      if (!unknowns_[i].has_varied && !is_pinned) doubtful.push_back((*fit_)[i]);
    }
    for (ValueInfo& output : agreed_) {
      for (int64_t& size : output.shape.sizes) {
        const bool is_safe =
            doubtful.empty() || (Contains(hints_.numbers, size) && !Contains(doubtful, size));
        // A window may start beyond every sample.
        if (size == 0 ? !hints_.has_empty_input : !is_safe) size = -1;
      }
      if (!doubtful.empty() || !IsStatic(output.shape)) output = {output.dtype, output.shape};
    }
  }

  const Signature& signature_;
  absl::Span<const ValueInfo> inputs_;
  const Hints hints_;
  int64_t& budget_;
  std::vector<TensorType> operands_;
  std::vector<HostTensor> constants_;
  std::vector<Unknown> unknowns_;
  bool has_unknown_elements_ = false;
  Dims samples_;

  std::optional<Dims> fit_;  // the first values of the unknowns that the op accepted
  std::vector<ValueInfo> agreed_;
  absl::Status error_;  // the first
  bool errors_agree_ = true;
  bool is_error_always_same_ = false;
  bool is_rank_wrong_ = false;
};

// Tries each rank, up to one that is well above those known, for each input that has none.
std::vector<ValueInfo> ProbeRanks(const Signature& signature, std::vector<ValueInfo> inputs,
                                  absl::Span<const int> unranked) {
  const int top = std::max(kLeastTopRank, static_cast<int>(Hints(signature, inputs).rank) + 2);
  if (top > kMostTopRank || unranked.size() > kMaxUnranked) return {};
  int64_t budget = kBudget;
  std::vector<ValueInfo> agreed;
  bool fits_below_top = false;
  for (int trial = 0; trial < std::pow(top + 1, unranked.size()); ++trial) {
    int highest = 0;
    for (int digits = trial; int position : unranked) {
      inputs[position].shape = {true, Dims(digits % (top + 1), -1)};
      highest = std::max(highest, digits % (top + 1));
      digits /= top + 1;
    }
    Prober prober(signature, inputs, budget);
    const Prober::Verdict verdict = prober.Run();
    if (verdict == Prober::Verdict::kUndecided) return {};
    if (verdict == Prober::Verdict::kNoSampleFits) continue;
    fits_below_top |= highest < top;
    Intersect(agreed, prober.outputs());
    if (std::ranges::none_of(agreed, [](const auto& info) { return info.shape.has_rank; })) break;
  }
  return fits_below_top ? agreed : std::vector<ValueInfo>();
}

}  // namespace

absl::StatusOr<std::vector<ValueInfo>> Probe(const Signature& signature,
                                             absl::Span<const ValueInfo> inputs) {
  std::vector<int> unranked;
  for (int i = 0; i < inputs.size(); ++i) {
    if (!inputs[i].shape.has_rank) unranked.push_back(i);
  }
  if (!unranked.empty()) return ProbeRanks(signature, {inputs.begin(), inputs.end()}, unranked);

  int64_t budget = kBudget;
  Prober prober(signature, inputs, budget);
  const Prober::Verdict verdict = prober.Run();
  if (verdict == Prober::Verdict::kFits) return prober.outputs();
  const absl::Status error = prober.DefiniteError();
  if (verdict == Prober::Verdict::kUndecided || error.ok()) return std::vector<ValueInfo>();
  std::string shapes;
  for (const ValueInfo& input : inputs) absl::StrAppend(&shapes, " ", ToString(input.shape));
  return InvalidArgument("no sizes make inputs", shapes, " fit; for example, ", error.message());
}

}  // namespace keen::graph
