#include "lib/host_ops/random/generators.h"

#include <random>

#include "lib/host_ops/strings/murmur.h"
#include "lib/runtime/eager/replica.h"

namespace keen::random {
namespace {

// A state is this tag, the key and the size of `unseeded_calls_`. A hash and a position follow for
// each entry of that map, and then for each node.
constexpr uint64_t kStateTag = 0x31676e526e65654b;  // "KeenRng1"
constexpr int64_t kHeaderSize = 3;

}  // namespace

HostStream UnpredictableStream() {
  static const uint64_t key = [] {
    std::random_device device;
    return JoinWords<uint64_t>(device(), device());
  }();
  static std::atomic<uint64_t> calls = 0;
  return {key, 0, calls++};
}

std::shared_ptr<Generator> Generators::OfNode(absl::string_view node) {
  const uint64_t hash = host_ops::MurmurHash(node);
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<Generator>& generator = nodes_[hash];
  if (!generator) generator = std::make_shared<Generator>();
  return generator;
}

HostStream Generators::NextStream(const CallSite& site, const Device& device) {
  const uint64_t replica =
      site.replica == nullptr
          ? 0
          : host_ops::MurmurHash(absl::StrCat(device.name, " ", site.replica->twin));
  const std::scoped_lock lock(mutex_);
  return {key_ ^ replica, 0, unseeded_calls_[replica]++};
}

void Generators::SetSeed(int64_t seed) {
  const std::scoped_lock lock(mutex_);
  // Scrambled, so that no op whose own seed is the same number draws the same values.
  key_ = StreamOfSeeds<uint64_t>(seed, kStateTag).key;
  unseeded_calls_.clear();
  nodes_.clear();
}

absl::StatusOr<HostTensor> Generators::State() {
  const std::scoped_lock lock(mutex_);
  std::vector<uint64_t> words = {kStateTag, key_, unseeded_calls_.size()};
  for (const auto& [hash, calls] : unseeded_calls_) words.insert(words.end(), {hash, calls});
  for (const auto& [hash, node] : nodes_) words.insert(words.end(), {hash, node->position.load()});
  return HostTensor::FromValues<uint64_t>({DType::kI64, {std::ssize(words)}}, words);
}

absl::Status Generators::SetState(const HostTensor& state) {
  const int64_t size = state.type.element_count();
  if (state.type.dtype != DType::kI64 || state.type.rank() != 1 || size < kHeaderSize ||
      (size - kHeaderSize) % 2 != 0 || state.At<uint64_t>(0) != kStateTag ||
      state.At<uint64_t>(2) > static_cast<uint64_t>(size - kHeaderSize) / 2) {
    return InvalidArgument("SetRandomState: the tensor, of type ", ToString(state.type),
                           ", holds no random state; expected one that RandomState gave");
  }
  std::map<uint64_t, uint64_t> unseeded_calls;
  std::map<uint64_t, std::shared_ptr<Generator>> nodes;
  const int64_t first_node = kHeaderSize + 2 * state.At<int64_t>(2);
  for (int64_t i = kHeaderSize; i < first_node; i += 2)
    unseeded_calls[state.At<uint64_t>(i)] = state.At<uint64_t>(i + 1);
  for (int64_t i = first_node; i < size; i += 2) {
    const auto& node = nodes[state.At<uint64_t>(i)] = std::make_shared<Generator>();
    node->position = state.At<uint64_t>(i + 1);
  }
  const std::scoped_lock lock(mutex_);
  key_ = state.At<uint64_t>(1);
  unseeded_calls_.swap(unseeded_calls);
  nodes_.swap(nodes);
  return absl::OkStatus();
}

void Generators::OnClearCaches() {
  const std::scoped_lock lock(mutex_);
  nodes_.clear();
}

}  // namespace keen::random
