// Shuffled datasets. For given seeds, they have TensorFlow's order.
#include <deque>

#include "lib/host_ops/datasets/definition.h"
#include "lib/host_ops/random/generators.h"

namespace keen::host_ops::datasets {
namespace {

using random::HostStream;

// Gives a stream to each pass over a dataset. Any thread may use it.
class SeedGenerator : public HostObject {
 public:
  // Two seeds of 0 ask for a stream of the context's.
  SeedGenerator(const CallSite& site, uint64_t seed, uint64_t seed2, bool reshuffles)
      : stream_(seed == 0 && seed2 == 0
                    ? site.context->state<random::Generators>().NextStream(site, *site.outer_device)
                    : HostStream{seed, 0, seed2}),
        reshuffles_(reshuffles) {}

  HostStream NextStream() {
    if (!reshuffles_) return stream_;
    const std::scoped_lock lock(mutex_);
    return {seeds_.Word(), 0, seeds_.Word()};
  }

 private:
  const HostStream stream_;
  const bool reshuffles_;
  Mutex mutex_;
  random::Reader seeds_{stream_};
};

std::shared_ptr<SeedGenerator> GeneratorOf(const DatasetCall& call) {
  if (call.has_input("seed_generator")) {
    const HostTensor handle = call.Scalar("seed_generator");
    if (auto given = std::dynamic_pointer_cast<SeedGenerator>(handle.buffer->object()))
      return given;
  }
  if (!call.has_input("seed")) return std::make_shared<SeedGenerator>(call.site(), 0, 0, true);
  return std::make_shared<SeedGenerator>(call.site(), call.Int("seed"), call.Int("seed2"),
                                         call.attr<bool>("reshuffle_each_iteration"));
}

// Gives one of the next `capacity` elements at random.
struct ShufflingPass {
  MaybeElement operator()(const CallSite& site) {
    if (!choices) choices.emplace(generator->NextStream());
    while (std::ssize(buffer) < capacity) {
      MaybeElement element = input.Next(site);
      if (!element) break;
      buffer.push_back(*std::move(element));
    }
    if (buffer.empty()) return std::nullopt;
    std::swap(buffer.front(), buffer[choices->Word() % buffer.size()]);
    Element chosen = std::move(buffer.front());
    buffer.pop_front();
    return chosen;
  }

  Iterator input;
  int64_t capacity;
  std::shared_ptr<SeedGenerator> generator;
  std::optional<random::Reader> choices;
  std::deque<Element> buffer;
};

Dataset Shuffle(const DatasetCall& call) {
  const DatasetRef input = call.Input();
  // A buffer as large as the dataset, whose size is not known.
  const int64_t capacity =
      call.Int("buffer_size") == kUnknown ? INT64_MAX : call.Int("buffer_size", 1);
  return {input->cardinality, ShufflingPass{Iterator(input), capacity, GeneratorOf(call)}};
}

Dataset ShuffleAndRepeat(const DatasetCall& call) {
  const int64_t count = call.Tunable("count").value_or(kInfinite);
  return Repeated(std::make_shared<Dataset>(Shuffle(call)), count);
}

// The dataset that takes such a handle keeps its state itself.
void MakeDummy(const DatasetCall& call) {
  call.Return({{DType::kResource, {}}, Buffer::Hold(std::make_shared<HostObject>())});
}

void MakeGenerator(const DatasetCall& call) {
  const auto generator = std::make_shared<SeedGenerator>(call.site(), call.Int("seed"),
                                                         call.Int("seed2"), call.Flag("reshuffle"));
  call.Return({{DType::kResource, {}}, Buffer::Hold(generator)});
  call.Return(Deleter());
}

}  // namespace

void DefineShuffleOps(OpRegistry& registry) {
  constexpr const char* kSize = "buffer_size: i64 []";
  constexpr const char* kSeed = "seed: i64 []";
  constexpr const char* kSeed2 = "seed2: i64 []";
  constexpr const char* kCount = "count: i64 []";
  constexpr const char* kGenerator = "seed_generator: resource []";
  const auto finish = [](Definition op, Dataset (*make)(const DatasetCall&)) {
    op.Attr("reshuffle_each_iteration", true).Elements().Metadata().Makes(make);
  };
  finish(Definition(registry, "ShuffleDataset", {kInputDataset, kSize, kSeed, kSeed2}), Shuffle);
  Definition(registry, "ShuffleDatasetV2", {kInputDataset, kSize, kGenerator})
      .Stateful()
      .Elements()
      .Metadata()
      .Makes(Shuffle);
  finish(Definition(registry, "ShuffleDatasetV3", {kInputDataset, kSize, kSeed, kSeed2, kGenerator})
             .Stateful(),
         Shuffle);
  Definition(registry, "ShuffleAndRepeatDataset", {kInputDataset, kSize, kSeed, kSeed2, kCount})
      .Elements()
      .Attr("reshuffle_each_iteration", true)
      .Metadata()
      .Makes(ShuffleAndRepeat);
  finish(Definition(registry, "ShuffleAndRepeatDatasetV2",
                    {kInputDataset, kSize, kSeed, kSeed2, kCount, kGenerator})
             .Stateful(),
         ShuffleAndRepeat);

  for (const char* name : {"DummySeedGenerator", "DummyMemoryCache"})
    Definition(registry, name, {}).Stateful().Runs({"handle: resource []"}, MakeDummy);
  Definition(registry, "AnonymousSeedGenerator", {kSeed, kSeed2, "reshuffle: bool"})
      .Stateful()
      .Runs({"handle: resource []", "deleter: variant []"}, MakeGenerator);
  // A generator lives as long as its handles and its datasets do.
  Definition(registry, "DeleteSeedGenerator", {"handle: resource", "deleter: variant"})
      .Stateful()
      .Runs({}, [](const DatasetCall&) {});
}

}  // namespace keen::host_ops::datasets
