// The CTC loss: minus the logarithm of the probability of all paths that spell a sequence's labels.
#include <algorithm>

#include "lib/host_ops/families.h"
#include "lib/host_ops/sequences/ctc_logits.h"

namespace keen {
namespace {

using namespace host_ops;
using Labels = std::vector<int32_t>;

// From the sparse matrix that inputs 1 and 2 hold.
std::vector<Labels> ReadLabels(const HostCall& call, int64_t batch) {
  const HostTensor indices = Input(call, 1);
  const HostTensor values = Input(call, 2, 1, 1);
  ops::RequireShape("labels_indices", indices.type.shape, {values.type.shape[0], 2});
  std::vector<Labels> labels(batch);
  DimSpan previous;
  for (int64_t i = 0; i < values.type.shape[0]; ++i) {
    const DimSpan index(indices.data<int64_t>() + 2 * i, 2);
    Require(index[0] >= 0 && index[0] < batch && index[1] >= 0, "labels_indices[", i, "] is ",
            index, "; expected a sequence in [0, ", batch, ") and a position of at least 0");
    Require(previous < index, "labels_indices[", i, "] is ", index, ", after ", previous,
            "; expected increasing indices");
    labels[index[0]].push_back(values.data<int32_t>()[i]);
    previous = index;
  }
  return labels;
}

// The states that a path goes through: the labels, with a blank before and after each. A label that
// is the blank or no class is padding, which only more padding may follow.
Labels StatesOf(Labels labels, int32_t blank, int64_t classes, bool collapses) {
  if (collapses) labels.erase(std::ranges::unique(labels).begin(), labels.end());
  Labels states = {blank};
  bool has_ended = false;
  for (const int32_t label : labels) {
    Require(label >= 0, "a label is ", label, "; expected at least 0");
    const bool is_padding = label == blank || label >= classes;
    Require(is_padding || !has_ended, "the label ", label, " follows one that is the blank, ",
            blank, ", or is not below ", classes);
    has_ended = is_padding;
    if (!is_padding) states.insert(states.end(), {label, blank});
  }
  return states;
}

// The forward-backward algorithm for one sequence, on logarithms of probabilities.
class Lattice {
 public:
  Lattice(const CtcLogits& logits, int64_t sequence, const Labels& states, bool merges)
      : logits_(logits),
        sequence_(sequence),
        states_(states),
        merges_(merges),
        steps_(logits.length(sequence)),
        size_(std::ssize(states)),
        normalizers_(steps_),
        reaching_(Allocate(DType::kF64, {steps_, size_})) {}

  // Fills in the sequence's rows of `gradient`, and returns its loss.
  template <typename T>
  double Solve(T* gradient) {
    std::vector<double> row(logits_.classes());
    for (int64_t t = 0; t < steps_; ++t) {
      normalizers_[t] = logits_.ReadSoftmax(sequence_, t, absl::MakeSpan(row));
      std::ranges::copy(row, gradient + logits_.Offset(sequence_, t));
    }
    const double total = Forward();
    if (total == kLogZero) return -total;
    std::vector<double> leaving(size_, kLogZero);
    std::fill(leaving.begin() + First(steps_ - 1), leaving.end(), 0);
    std::ranges::fill(row, 0);
    for (int64_t t = steps_; t-- > 0;) {
      for (int64_t s = First(t); s < End(t); ++s)
        row[states_[s]] += std::exp(Reaching(t)[s] + leaving[s] - total);
      T* out = gradient + logits_.Offset(sequence_, t);
      for (int64_t s = First(t); s < End(t); ++s)
        out[states_[s]] -= static_cast<T>(std::exchange(row[states_[s]], 0));
      if (t > 0) StepBack(t, leaving);
    }
    return -total;
  }

 private:
  // A path moves at most two states a step, so only these are on one from the start to the end.
  int64_t First(int64_t t) const { return std::max<int64_t>(0, size_ - 2 * (steps_ - t)); }
  int64_t End(int64_t t) const { return std::min(size_, 2 * (t + 1)); }
  bool MayStay(int64_t s) const { return merges_ || s % 2 == 0; }
  // Over the blank between `s` and the label after it.
  bool MaySkip(int64_t s) const {
    return s % 2 == 1 && s + 2 < size_ && !(merges_ && states_[s] == states_[s + 2]);
  }
  double Emission(int64_t t, int64_t s) const {
    return logits_.At(sequence_, t, states_[s]) - normalizers_[t];
  }
  double* Reaching(int64_t t) const { return reaching_.data<double>() + t * size_; }

  double Forward() const {
    std::fill_n(Reaching(0), steps_ * size_, kLogZero);
    for (int64_t s = 0; s < End(0); ++s) Reaching(0)[s] = Emission(0, s);
    for (int64_t t = 1; t < steps_; ++t) {
      const double* before = Reaching(t - 1);
      for (int64_t s = First(t); s < End(t); ++s) {
        double sum = MayStay(s) ? before[s] : kLogZero;
        if (s >= 1) sum = LogSum(sum, before[s - 1]);
        if (s >= 2 && MaySkip(s - 2)) sum = LogSum(sum, before[s - 2]);
        Reaching(t)[s] = sum + Emission(t, s);
      }
    }
    const double* last = Reaching(steps_ - 1);
    return LogSum(last[size_ - 1], size_ > 1 ? last[size_ - 2] : kLogZero);
  }

  // `leaving` is of the rest of a path from each state: after step `t`, and then after the one
  // before.
  void StepBack(int64_t t, std::vector<double>& leaving) const {
    for (int64_t s = First(t); s < End(t); ++s) leaving[s] += Emission(t, s);
    for (int64_t s = First(t - 1); s < End(t - 1); ++s) {
      double sum = MayStay(s) ? leaving[s] : kLogZero;
      if (s + 1 < size_) sum = LogSum(sum, leaving[s + 1]);
      leaving[s] = MaySkip(s) ? LogSum(sum, leaving[s + 2]) : sum;
    }
  }

  const CtcLogits& logits_;
  int64_t sequence_;
  const Labels& states_;
  bool merges_;
  int64_t steps_;
  int64_t size_;
  std::vector<double> normalizers_;
  HostTensor reaching_;  // [step, state]: of all the ways to get there
};

void CtcLoss(HostCall& call, bool is_blank_first) {
  const Signature& op = call.signature;
  const CtcLogits logits(call, absl::StatusCode::kInvalidArgument);
  const auto blank = static_cast<int32_t>(is_blank_first ? 0 : logits.classes() - 1);
  std::vector<Labels> states = ReadLabels(call, logits.batch());
  for (int64_t i = 0; i < logits.batch(); ++i) {
    const int64_t length = logits.length(i);
    const bool fits = std::ssize(states[i]) <= length;
    Require(length >= 0, "sequence_length[", i, "] is ", length, "; expected at least 0");
    Require(fits || op.attr<bool>("ignore_longer_outputs_than_inputs"), "sequence ", i, " has ",
            states[i].size(), " labels but only ", length, " steps");
    states[i] = StatesOf(std::move(states[i]), blank, logits.classes(),
                         op.attr<bool>("preprocess_collapse_repeated"));
    if (!fits || length == 0) states[i].clear();
  }

  const DType dtype = logits.type().dtype;
  std::vector<double> losses(logits.batch());
  const HostTensor gradient = Zeros(dtype, logits.type().shape);
  logits.ForEachSequence(/*cost=*/50, [&](int64_t i) {
    if (states[i].empty()) return;
    Lattice lattice(logits, i, states[i], op.attr<bool>("ctc_merge_repeated"));
    losses[i] = dtype == DType::kF32 ? lattice.Solve(gradient.data<float>())
                                     : lattice.Solve(gradient.data<double>());
  });
  call.Return(Unwrap(HostTensor::FromValues<double>({dtype, {logits.batch()}}, losses)));
  call.Return(gradient);
}

void CtcLossGradient(BackwardCall& call) {
  const GradientOps op(call);
  const Ref<Handle> slopes = op("PreventGradient", {call.outputs[1]},
                                {{"message", std::string("CTCLoss has no second derivative")}});
  call.input_gradients[0] =
      op("Mul", {op("ExpandDims", {op.OutputGradient(0), op.Int(1)}), slopes});
}

}  // namespace

// The blank is the last class, and in version 2 the first.
void DefineCtcLossOps(OpRegistry& registry) {
  for (const bool is_v2 : {false, true}) {
    OpDefBuilder op = registry.Define(is_v2 ? "CTCLossV2" : "CTCLoss")
                          .Attr("preprocess_collapse_repeated", false)
                          .Attr("ctc_merge_repeated", true)
                          .Attr("ignore_longer_outputs_than_inputs", false);
    if (!is_v2) op.Type("T", {DType::kF32, DType::kF64}, DType::kF32);
    const absl::string_view type = is_v2 ? "f32" : "T";
    op.Input(absl::StrCat("inputs: ", type, " [steps, batch, classes]"))
        .Input("labels_indices: i64 [count, 2]")
        .Input("labels_values: i32 [count]")
        .Input("sequence_length: i32 [batch]")
        .Output(absl::StrCat("loss: ", type, " [batch]"))
        .Output(absl::StrCat("gradient: ", type, " [steps, batch, classes]"))
        .HostGradient(CheckedGradient(CtcLossGradient))
        .RunOnHost(Checked([=](HostCall& call) { CtcLoss(call, is_v2); }));
  }
}

}  // namespace keen
