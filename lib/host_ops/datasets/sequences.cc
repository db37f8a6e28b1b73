// Datasets made of tensors, and those that pick or join the elements of others unchanged.
#include <algorithm>

#include "lib/host_ops/datasets/definition.h"
#include "lib/support/mutex.h"

namespace keen::host_ops::datasets {
namespace {

Dataset Empty() { return {0, nullptr}; }

Dataset FromTensors(const DatasetCall& call) {
  Element element = call.Values("components");
  RequireElement(element, call.attr<std::vector<DType>>("Toutput_types"),
                 call.attr<std::vector<PartialShape>>("output_shapes"));
  return Counted(1, [element = std::move(element)](int64_t) { return element; });
}

Dataset FromSlices(const DatasetCall& call) {
  const Element rows = call.Values("components");
  return Counted(RowCount(rows), [rows](int64_t row) { return RowOf(rows, row); });
}

Dataset Range(const DatasetCall& call) {
  const int64_t start = call.Int("start");
  const int64_t step = call.Int("step");
  const DType dtype = call.attr<std::vector<DType>>("output_types")[0];
  Require(step != 0, "step is 0");
  Require(kRealTypes.Contains(dtype), "a range cannot be of ", dtype);
  const __int128 distance = __int128{call.Int("stop")} - start;
  const auto count =
      std::clamp<__int128>((distance + step - (step > 0 ? 1 : -1)) / step, 0, INT64_MAX);
  Dataset range = Counted(static_cast<int64_t>(count), [=](int64_t position) {
    const auto value = static_cast<int64_t>(start + __int128{position} * step);
    return Element{Unwrap(HostTensor::FromValues<int64_t>({dtype, {}}, {value}))};
  });
  // How tf.data writes a counter.
  if (call.Int("stop") == (step > 0 ? INT64_MAX : INT64_MIN)) range.cardinality = kInfinite;
  return range;
}

Dataset Take(const DatasetCall& call) {
  const DatasetRef input = call.Input();
  const int64_t count = call.Int("count");
  if (count < 0) return *input;
  return {input->cardinality == kInfinite ? count : std::min(input->cardinality, count),
          [elements = Iterator(input), left = count](const CallSite& site) mutable -> MaybeElement {
            if (left == 0) return std::nullopt;
            MaybeElement element = elements.Next(site);
            --left;
            return element;
          }};
}

// The elements at `first`, `first + step`, and so on.
Dataset Strided(const DatasetRef& input, int64_t first, int64_t step) {
  const int64_t count = input->cardinality;
  return {count < 0 ? count : CeilDiv(std::max<int64_t>(count - first, 0), step),
          [elements = Iterator(input), unwanted = first, step](const CallSite& site) mutable {
            MaybeElement element = elements.Next(site);
            while (element && unwanted-- > 0) element = elements.Next(site);
            unwanted = step - 1;
            return element;
          }};
}

Dataset Skip(const DatasetCall& call) {
  const DatasetRef input = call.Input();
  const int64_t count = call.Int("count");
  return count < 0 ? Empty() : Strided(input, count, 1);
}

Dataset Shard(const DatasetCall& call) {
  const int64_t count = call.Int("num_shards", 1);
  const int64_t index = call.Int("index", 0);
  Require(index < count, "index is ", index, "; expected less than num_shards, which is ", count);
  return Strided(call.Input(), index, count);
}

Dataset Concatenate(const DatasetCall& call) {
  const DatasetRef first = call.Input();
  const DatasetRef second = call.Input("another_dataset");
  Require(first->dtypes == second->dtypes, "the two datasets' elements differ in their dtypes");
  return {AddCardinalities(first->cardinality, second->cardinality),
          [head = Iterator(first), tail = Iterator(second)](const CallSite& site) mutable {
            MaybeElement element = head.Next(site);
            return element ? element : tail.Next(site);
          }};
}

Dataset Zip(const DatasetCall& call) {
  std::vector<Iterator> inputs;
  int64_t cardinality = kInfinite;
  for (const HostTensor& tensor : call.Values("input_datasets")) {
    const DatasetRef input = DatasetIn(tensor, "one of input_datasets");
    inputs.emplace_back(input);
    if (input->cardinality == kInfinite) continue;
    cardinality =
        cardinality == kInfinite ? input->cardinality : std::min(cardinality, input->cardinality);
  }
  return {cardinality, [inputs](const CallSite& site) mutable -> MaybeElement {
            Element joined;
            // The others move on when one fails, so that they stay in step.
            absl::Status status;
            for (Iterator& input : inputs) {
              try {
                const MaybeElement part = input.Next(site);
                if (!part && status.ok()) return std::nullopt;
                if (part) joined.insert(joined.end(), part->begin(), part->end());
              } catch (const ops::Failure& failure) {
                status.Update(failure.status);
              }
            }
            RequireOk(status);
            return joined;
          }};
}

// The first pass that reaches the end leaves its elements for those that start later.
class CachingPass {
 public:
  explicit CachingPass(const DatasetRef& input) : input_(input), count_(input->cardinality) {}

  MaybeElement operator()(const CallSite& site) {
    if (std::exchange(is_new_, false)) {
      const std::scoped_lock lock(cache_->mutex);
      stored_ = cache_->elements;
    }
    if (stored_) return position_ < stored_->size() ? (*stored_)[position_++] : MaybeElement();
    MaybeElement element = input_.Next(site);
    if (element) seen_.push_back(*element);
    if (!element || std::ssize(seen_) == count_) {
      position_ = seen_.size();
      const std::scoped_lock lock(cache_->mutex);
      cache_->elements = stored_ = std::make_shared<std::vector<Element>>(std::move(seen_));
    }
    return element;
  }

 private:
  struct Cache {
    Mutex mutex;
    std::shared_ptr<const std::vector<Element>> elements;
  };

  std::shared_ptr<Cache> cache_ = std::make_shared<Cache>();
  Iterator input_;
  int64_t count_;
  bool is_new_ = true;
  std::vector<Element> seen_;
  std::shared_ptr<const std::vector<Element>> stored_;
  size_t position_ = 0;
};

Dataset Cache(const DatasetCall& call) {
  const DatasetRef input = call.Input();
  return {input->cardinality, CachingPass(input)};
}

Dataset IgnoreErrors(const DatasetCall& call) {
  return {kUnknown, [elements = Iterator(call.Input())](const CallSite& site) mutable {
            while (true) {
              try {
                return elements.Next(site);
              } catch (const ops::Failure& failure) {
                // These are not the element's fault, and would come again.
                if (absl::IsCancelled(failure.status) || absl::IsResourceExhausted(failure.status))
                  throw;
              }
            }
          }};
}

Dataset AssertCardinality(const DatasetCall& call) {
  const int64_t count = call.Int("cardinality");
  return {count, [elements = Iterator(call.Input()), count,
                  seen = int64_t{0}](const CallSite& site) mutable {
            MaybeElement element = elements.Next(site);
            if (element) ++seen;
            if (element ? count != kInfinite && seen > count : seen != count) {
              ops::Fail(absl::StatusCode::kFailedPrecondition, "the dataset has ",
                        element ? "at least " : "", seen, " elements; expected a cardinality of ",
                        count);
            }
            return element;
          }};
}

Dataset Unchanged(const DatasetCall& call) { return *call.Input(); }

Dataset Prefetch(const DatasetCall& call) {
  call.Int("buffer_size", -1);
  return Unchanged(call);
}

// Ops that say how TensorFlow is to schedule or rewrite a pipeline, but not what it gives.
void DefineHints(OpRegistry& registry) {
  Definition(registry, "PrefetchDataset", {kInputDataset, "buffer_size: i64 []"})
      .Elements()
      .Attr("slack_period", int64_t{0})
      .Attr("legacy_autotune", true)
      .Attr("buffer_size_min", int64_t{0})
      .Metadata()
      .Makes(Prefetch);
  Definition(registry, "ModelDataset", {kInputDataset})
      .Attr("algorithm", int64_t{0})
      .Attr("cpu_budget", int64_t{0})
      .Attr("ram_budget", int64_t{0})
      .Elements()
      .Makes(Unchanged);
  for (Definition op :
       {Definition(registry, "OptimizeDataset", {kInputDataset, "optimizations: string"}),
        Definition(registry, "OptimizeDatasetV2",
                   {kInputDataset, "optimizations_enabled: string",
                    "optimizations_disabled: string", "optimizations_default: string"})})
    op.Elements().Attr("optimization_configs", std::vector<std::string>()).Makes(Unchanged);
  Definition(registry, "OptionsDataset", {kInputDataset})
      .Attr({.name = "serialized_options", .kind = AttrKind::kString})
      .Elements()
      .Metadata()
      .Makes(Unchanged);
  Definition(registry, "FinalizeDataset", {kInputDataset})
      .Attr("has_captured_ref", false)
      .Elements()
      .Makes(Unchanged);
  for (const auto& [name, setting] :
       {std::pair{"MaxIntraOpParallelismDataset", "max_intra_op_parallelism: i64"},
        {"PrivateThreadPoolDataset", "num_threads: i64"},
        {"RewriteDataset", "rewrite_name: string"}})
    Definition(registry, name, {kInputDataset, setting}).Elements().Makes(Unchanged);
}

void DefineSources(OpRegistry& registry) {
  Definition(registry, "TensorDataset", {"components: Toutput_types"})
      .Stateful()
      .Elements("Toutput_types")
      .Metadata()
      .Makes(FromTensors);
  Definition(registry, "TensorSliceDataset", {"components: Toutput_types"})
      .Stateful()
      .Elements("Toutput_types")
      .Attr("is_files", false)
      .Metadata()
      .Attr("replicate_on_split", false)
      .Makes(FromSlices);
  Definition(registry, "RangeDataset", {"start: i64 []", "stop: i64 []", "step: i64 []"})
      .Stateful()
      .Elements()
      .Metadata()
      .Attr("replicate_on_split", false)
      .Makes(Range);
}

}  // namespace

Dataset Repeated(const DatasetRef& input, int64_t count) {
  if (count == 0 || input->cardinality == 0) return Empty();
  return {count < 0 ? kInfinite : MultiplyCardinality(input->cardinality, count),
          [input, pass = Iterator(input), left = count,
           is_empty = true](const CallSite& site) mutable -> MaybeElement {
            while (true) {
              if (MaybeElement element = pass.Next(site)) {
                is_empty = false;
                return element;
              }
              if (left < 0 ? is_empty : --left == 0) return std::nullopt;
              pass = Iterator(input);
              is_empty = true;
            }
          }};
}

void DefineSequenceOps(OpRegistry& registry) {
  DefineSources(registry);
  DefineHints(registry);
  const auto plain = [&](const char* name, const char* input) {
    return Definition(registry, name, {kInputDataset, input}).Elements().Metadata();
  };
  plain("RepeatDataset", "count: i64 []").Makes([](const DatasetCall& call) {
    return Repeated(call.Input(), call.Int("count"));
  });
  plain("TakeDataset", "count: i64 []").Makes(Take);
  plain("SkipDataset", "count: i64 []").Makes(Skip);
  plain("ConcatenateDataset", "another_dataset: variant").Makes(Concatenate);
  plain("CacheDataset", "filename: string []").Makes(Cache);
  Definition(registry, "CacheDatasetV2", {kInputDataset, "filename: string []", "cache: resource"})
      .Stateful()
      .Elements()
      .Metadata()
      .Makes(Cache);
  Definition(registry, "ShardDataset", {kInputDataset, "num_shards: i64 []", "index: i64 []"})
      .Attr("require_non_empty", false)
      .Elements()
      .Metadata()
      .Makes(Shard);
  Definition(registry, "ZipDataset", {"input_datasets: N * variant"})
      .Elements()
      .Attr({.name = "N", .minimum = 1})
      .Metadata()
      .Makes(Zip);
  Definition(registry, "IgnoreErrorsDataset", {kInputDataset})
      .Elements()
      .Attr("log_warning", false)
      .Makes(IgnoreErrors);
  Definition(registry, "AssertCardinalityDataset", {kInputDataset, "cardinality: i64 []"})
      .Elements()
      .Makes(AssertCardinality);
  Definition(registry, "DatasetCardinality", {kInputDataset})
      .Attr("cardinality_options", std::string())
      .Runs({"cardinality: i64 []"}, [](const DatasetCall& call) {
        call.Return(Unwrap(
            HostTensor::FromValues<int64_t>({DType::kI64, {}}, {call.Input()->cardinality})));
      });
}

}  // namespace keen::host_ops::datasets
