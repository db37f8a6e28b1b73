// Datasets that call a function on each element. The parallel ones give their elements in order.
#include <algorithm>

#include "lib/host_ops/datasets/definition.h"
#include "lib/support/system_limits.h"

namespace keen::host_ops::datasets {
namespace {

// A dataset of what `step` makes of each element. A function ends it by failing with OUT_OF_RANGE,
// unless the op promises as many elements as its input has.
template <typename Step>
Dataset OneForEach(const DatasetCall& call, Step step) {
  const DatasetRef input = call.Input();
  const bool is_whole = call.attr<bool>("preserve_cardinality");
  return {is_whole ? input->cardinality : kUnknown,
          [is_whole, step = std::move(step),
           elements = Iterator(input)](const CallSite& site) mutable -> MaybeElement {
            MaybeElement element = elements.Next(site);
            if (!element) return std::nullopt;
            try {
              return step(site, *std::move(element));
            } catch (const ops::Failure& failure) {
              if (!absl::IsOutOfRange(failure.status)) throw;
              Require(!is_whole, "the function gave OUT_OF_RANGE: ", failure.status.message());
              return std::nullopt;
            }
          }};
}

Dataset Scan(const DatasetCall& call) {
  return OneForEach(call, [function = call.Function(), state = call.Values("initial_state")](
                              const CallSite& site, Element element) mutable {
    element.insert(element.begin(), state.begin(), state.end());
    Element results = function(site, std::move(element));
    Require(results.size() > state.size(), "the function has ", results.size(),
            " results; expected the ", state.size(), " of the state and then an element");
    std::move(results.begin(), results.begin() + state.size(), state.begin());
    results.erase(results.begin(), results.begin() + state.size());
    return results;
  });
}

Dataset Filter(const DatasetCall& call) {
  return {kUnknown, [elements = Iterator(call.Input()),
                     predicate = call.Function("predicate")](const CallSite& site) mutable {
            MaybeElement element = elements.Next(site);
            while (element && !predicate.Holds(site, *element)) element = elements.Next(site);
            return element;
          }};
}

Dataset TakeWhile(const DatasetCall& call) {
  return {kUnknown, [elements = Iterator(call.Input()),
                     predicate = call.Function("predicate")](const CallSite& site) mutable {
            const MaybeElement element = elements.Next(site);
            return element && predicate.Holds(site, *element) ? element : std::nullopt;
          }};
}

// Takes a block from each of some datasets in turn. One that ends gives its place to the next.
class InterleavingPass {
 public:
  InterleavingPass(const DatasetCall& call, int64_t cycle_length, int64_t block_length)
      : input_(call.Input()),
        function_(call.Function()),
        cycle_length_(cycle_length),
        block_length_(block_length) {}

  MaybeElement operator()(const CallSite& site) {
    while (true) {
      if (place_ == cycle_.size()) cycle_.emplace_back();
      std::optional<Iterator>& current = cycle_[place_];
      if (!current) {
        if (MaybeElement source = input_.Next(site)) {
          current.emplace(function_.MakeDataset(site, *std::move(source)));
        } else if (!Drop()) {
          return std::nullopt;
        }
        continue;
      }
      MaybeElement element = current->Next(site);
      if (!element) current.reset();
      if (!element || ++taken_ == block_length_) {
        taken_ = 0;
        place_ = (place_ + 1) % cycle_length_;
      }
      if (element) return element;
    }
  }

 private:
  // Takes a place that nothing is left to fill out of the cycle. False if it was the last.
  bool Drop() {
    cycle_.erase(cycle_.begin() + static_cast<ptrdiff_t>(place_));
    cycle_length_ = cycle_.size();
    if (place_ == cycle_length_) place_ = 0;
    return !cycle_.empty();
  }

  Iterator input_;
  BoundFunction function_;
  size_t cycle_length_;
  int64_t block_length_;
  std::vector<std::optional<Iterator>> cycle_;
  size_t place_ = 0;
  int64_t taken_ = 0;
};

Dataset FlatMap(const DatasetCall& call) {
  return {kUnknown, InterleavingPass(call, 1, INT64_MAX)};
}

Dataset Interleave(const DatasetCall& call) {
  const int64_t usual_length =
      std::min<int64_t>(call.Tunable("num_parallel_calls").value_or(INT64_MAX), AvailableCpus());
  return {kUnknown, InterleavingPass(call, call.Tunable("cycle_length").value_or(usual_length),
                                     call.Int("block_length", 1))};
}

Element Reduce(const DatasetCall& call) {
  const BoundFunction function = call.Function();
  Iterator elements(call.Input());
  Element state = call.Values("initial_state");
  while (const MaybeElement element = elements.Next(call.site())) {
    state.insert(state.end(), element->begin(), element->end());
    state = function(call.site(), std::move(state));
  }
  return state;
}

void DefineMaps(OpRegistry& registry) {
  const auto define = [&](const char* name, std::vector<const char*> inputs) {
    return Definition(registry, name, std::move(inputs))
        .Function()
        .Captures()
        .Elements()
        .Attr("use_inter_op_parallelism", true);
  };
  define("MapDataset", {kInputDataset, kCaptures})
      .Attr("preserve_cardinality", false)
      .Attr("force_synchronous", false)
      .Metadata()
      .Makes(Mapped);
  define("ParallelMapDataset", {kInputDataset, kCaptures, "num_parallel_calls: i32"})
      .Attr("sloppy", false)
      .Attr("preserve_cardinality", false)
      .Metadata()
      .Makes(Mapped);
  define("ParallelMapDatasetV2", {kInputDataset, kCaptures, "num_parallel_calls: i64"})
      .Attr("deterministic", std::string("default"))
      .Attr("preserve_cardinality", false)
      .Attr("use_unbounded_threadpool", false)
      .Metadata()
      .Makes(Mapped);
}

void DefineInterleaves(OpRegistry& registry) {
  const auto define = [&](const char* name, std::vector<const char*> inputs) {
    inputs.insert(inputs.begin(),
                  {kInputDataset, kCaptures, "cycle_length: i64", "block_length: i64"});
    return Definition(registry, name, std::move(inputs)).Function();
  };
  constexpr const char* kCalls = "num_parallel_calls: i64";
  define("InterleaveDataset", {}).Captures().Elements().Metadata().Makes(Interleave);
  define("ParallelInterleaveDatasetV2", {kCalls})
      .Captures()
      .Elements()
      .Attr("sloppy", false)
      .Metadata()
      .Makes(Interleave);
  constexpr const char* kOutputs = "buffer_output_elements: i64";
  constexpr const char* kInputs = "prefetch_input_elements: i64";
  define("ParallelInterleaveDataset", {"sloppy: bool", kOutputs, kInputs})
      .Captures()
      .Elements()
      .Metadata()
      .Makes(Interleave);
  for (Definition op : {define("LegacyParallelInterleaveDatasetV2", {kOutputs, kInputs}),
                        define("ParallelInterleaveDatasetV3", {kCalls}),
                        define("ParallelInterleaveDatasetV4", {kOutputs, kInputs, kCalls})})
    op.Attr("deterministic", std::string("default"))
        .Captures()
        .Elements()
        .Metadata()
        .Makes(Interleave);
}

}  // namespace

Dataset Mapped(const DatasetCall& call) {
  call.Tunable("num_parallel_calls");
  return OneForEach(call, call.Function());
}

void DefineMappingOps(OpRegistry& registry) {
  DefineMaps(registry);
  DefineInterleaves(registry);
  const auto plain = [&](const char* name, const char* function) {
    return Definition(registry, name, {kInputDataset, kCaptures})
        .Function(function)
        .Captures()
        .Elements()
        .Metadata();
  };
  plain("FilterDataset", "predicate").Makes(Filter);
  plain("TakeWhileDataset", "predicate").Makes(TakeWhile);
  plain("FlatMapDataset", "f").Makes(FlatMap);
  const auto with_state = [&](const char* name) {
    return Definition(registry, name, {kInputDataset, "initial_state: Tstate", kCaptures})
        .Function()
        .Types("Tstate")
        .Captures()
        .Elements();
  };
  with_state("ScanDataset")
      .Attr("preserve_cardinality", false)
      .Attr("use_default_device", true)
      .Metadata()
      .Makes(Scan);
  with_state("ReduceDataset").Attr("use_inter_op_parallelism", true).Metadata().Gives(Reduce);
}

}  // namespace keen::host_ops::datasets
