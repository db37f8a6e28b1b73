// Collectives on Gloo's TCP transport.
#include <gloo/allgather.h>
#include <gloo/allreduce.h>
#include <gloo/alltoall.h>
#include <gloo/broadcast.h>
#include <gloo/rendezvous/context.h>
#include <gloo/transport/tcp/device.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "lib/cluster_plugin/support.h"

struct KEEN_Ring {
  std::shared_ptr<gloo::rendezvous::Context> context;
  std::once_flag close_once;
};

namespace keen::plugin {
namespace {

using std::chrono::milliseconds;

class Table : public gloo::rendezvous::Store {
 public:
  explicit Table(const KEEN_RingOptions& options) : options_(options) {}

  void set(const std::string& key, const std::vector<char>& data) override {
    if (options_.set(options_.table, key.c_str(), data.data(), data.size()) == 0)
      throw gloo::IoException("cannot publish " + key);
  }
  std::vector<char> get(const std::string& key) override {
    size_t size = 0;
    const auto* data = static_cast<const char*>(options_.get(options_.table, key.c_str(), &size));
    if (data == nullptr) throw gloo::IoException("cannot learn " + key);
    return {data, data + size};
  }
  // A get follows, and waits.
  void wait(const std::vector<std::string>& /*keys*/) override {}
  using Store::wait;

 private:
  const KEEN_RingOptions& options_;
};

// A device has a thread, which all rings on its address share.
std::shared_ptr<gloo::transport::Device> DeviceOn(const char* host) {
  static std::mutex mutex;
  static auto& devices = *new std::map<std::string, std::shared_ptr<gloo::transport::Device>>;
  const std::scoped_lock lock(mutex);
  std::shared_ptr<gloo::transport::Device>& device = devices[host];
  const ScopedNoSignals no_signals;
  if (!device) device = gloo::transport::tcp::CreateDevice(gloo::transport::tcp::attr(host));
  return device;
}

void Report(const std::exception& error, KEEN_PluginStatus* status) {
  std::string text = error.what();
  // Gloo starts with its own file and line.
  if (const size_t end = text.find("] "); text.starts_with('[') && end != std::string::npos)
    text.erase(0, end + 2);
  const bool is_late =
      text.find("imed out") != std::string::npos || text.find("imeout") != std::string::npos;
  Fail(status, is_late ? TF_DEADLINE_EXCEEDED : TF_UNAVAILABLE, text);
}

KEEN_Ring* Join(const KEEN_RingOptions* options, KEEN_PluginStatus* status) {
  const ScopedNoSignals no_sigpipe(/*only_sigpipe=*/true);
  try {
    auto ring = std::make_unique<KEEN_Ring>();
    ring->context = std::make_shared<gloo::rendezvous::Context>(options->rank, options->size);
    ring->context->setTimeout(milliseconds(options->timeout_ms));
    Table table(*options);
    std::shared_ptr<gloo::transport::Device> device = DeviceOn(options->host);
    ring->context->connectFullMesh(table, device);
    return ring.release();
  } catch (const std::exception& error) {
    Report(error, status);
    return nullptr;
  }
}

template <typename Options>
Options Prepare(const KEEN_Ring& ring, const KEEN_RingOp& op) {
  Options options(ring.context);
  options.setTag(op.tag);
  options.setTimeout(milliseconds(op.timeout_ms));
  return options;
}

// `T` only gives the width.
template <typename T>
void RunAs(const KEEN_Ring& ring, const KEEN_RingOp& op) {
  // Gloo does not write to inputs.
  T* const input = static_cast<T*>(const_cast<void*>(op.input));
  T* const output = static_cast<T*>(op.output);
  if (op.kind == KEEN_RING_ALL_REDUCE) {
    auto options = Prepare<gloo::AllreduceOptions>(ring, op);
    options.setInput(input, op.count);
    options.setOutput(output, op.count);
    options.setReduceFunction([&](void* result, const void* a, const void* b, size_t count) {
      op.combine(op.argument, a, b, result, count);
    });
    gloo::allreduce(options);
  } else if (op.kind == KEEN_RING_ALL_GATHER) {
    auto options = Prepare<gloo::AllgatherOptions>(ring, op);
    options.setInput(input, op.count);
    options.setOutput(output, op.count * ring.context->size);
    gloo::allgather(options);
  } else if (op.kind == KEEN_RING_ALL_TO_ALL) {
    auto options = Prepare<gloo::AlltoallOptions>(ring, op);
    options.setInput(input, op.count);
    options.setOutput(output, op.count);
    gloo::alltoall(options);
  } else {
    auto options = Prepare<gloo::BroadcastOptions>(ring, op);
    options.setRoot(op.root);
    if (input != nullptr) std::copy_n(input, op.count, output);
    options.setOutput(output, op.count);
    gloo::broadcast(options);
  }
}

void Run(KEEN_Ring* ring, const KEEN_RingOp* op, KEEN_PluginStatus* status) {
  const ScopedNoSignals no_sigpipe(/*only_sigpipe=*/true);
  try {
    const auto run = op->element_bytes == 8   ? RunAs<uint64_t>
                     : op->element_bytes == 4 ? RunAs<uint32_t>
                     : op->element_bytes == 2 ? RunAs<uint16_t>
                                              : RunAs<uint8_t>;
    run(*ring, *op);
  } catch (const std::exception& error) {
    Report(error, status);
    // Members that wait for this one then fail at once.
    std::call_once(ring->close_once, [&] { ring->context->closeConnections(); });
  }
}

}  // namespace

void AddGlooRings(KEEN_ClusterPlugin& plugin) {
  plugin.join_ring = Join;
  plugin.run_on_ring = Run;
  plugin.close_ring = [](KEEN_Ring* ring) { delete ring; };
}

}  // namespace keen::plugin
