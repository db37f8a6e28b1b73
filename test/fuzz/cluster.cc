// Messages to a task that is a worker and a leader. Each is a byte that picks one of its streams, a
// varint with its length, and its bytes. The task can reach no other, and has no op on files.
#include <array>

#include "lib/distributed/cluster/server.h"
#include "lib/distributed/collectives/collective_ops.h"
#include "lib/formats/serialization/varint.h"
#include "lib/formats/text/text_format.h"
#include "lib/graph/functions/control_flow_ops.h"
#include "lib/host_ops/function_ops.h"
#include "lib/host_ops/variables/families.h"
#include "lib/ops/families.h"
#include "lib/support/options.h"
#include "test/fuzz/fuzzer.h"
#include "test/fuzz/memory_streams.h"

namespace keen::fuzz {
namespace {

using namespace cluster;

constexpr int kStreams = 4;
// If the first byte has this bit, the message is a request of the latest session, whose id no input
// could guess.
constexpr uint8_t kInSession = 0x80;
// A request that takes longer is left running while the next ones come.
constexpr Millis kPatience{20};

// An op of each kind. fuzz-c_api has the rest.
const OpRegistry& SomeOps() {
  static const OpRegistry* const ops = [] {
    auto* registry = new OpRegistry;
    ops::DefineBinaryOps(*registry);
    ops::DefineUnaryOps(*registry);
    DefineVariableOps(*registry);
    DefineFunctionOps(*registry);
    DefineControlFlowOps(*registry);
    DefineCollectiveOps(*registry);
    return registry;
  }();
  return *ops;
}

const ClusterSpec& TwoTasks() {
  static const ClusterSpec spec = ClusterSpec::From(ParseText<proto::ServerDef>(R"(
      cluster { job { name: "w" tasks { value: "localhost:1" } tasks { key: 1 value: "localhost:2" } } }
      job_name: "w" protocol: "grpc")")
                                                        .value())
                                      .value();
  return spec;
}

class Client {
 public:
  explicit Client(const KEEN_Listener& listener) : listener_(listener) {}

  void Send(uint8_t header, std::string message) {
    std::optional<KEEN_Stream>& stream = streams_[header % kStreams];
    if (!stream) listener_.Connect(stream.emplace());
    if ((header & kInSession) != 0) message += in_session_.SerializeAsString();
    stream->Send(std::move(message), kPatience);
    for (const std::string& bytes : stream->TakeReplies()) {
      if (proto::Reply reply; reply.ParseFromString(bytes) && !reply.devices().empty())
        in_session_.set_session(reply.id());
    }
  }

  // The server must let go of every stream, or this hangs.
  void Leave(Server& server) {
    for (std::optional<KEEN_Stream>& stream : streams_) {
      if (stream) stream->Cancel();
    }
    server.Stop();
    for (std::optional<KEEN_Stream>& stream : streams_) {
      if (stream) stream->AwaitClosing();
    }
  }

 private:
  const KEEN_Listener& listener_;
  std::array<std::optional<KEEN_Stream>, kStreams> streams_;
  proto::Request in_session_;
};

void Talk(absl::string_view input) {
  // Without a plug-in, a request that would make the task call another fails before any name is
  // looked up or any socket is made.
  Expect(SetOption("KEEN_CLUSTER_PLUGIN", "/dev/null").ok() && SetOption("KEEN_JIT", "never").ok(),
         "the options are set");
  KEEN_Listener listener;
  const auto server = std::make_shared<Server>(
      MemoryPlugin(), &listener, std::make_shared<Roster>(TwoTasks()), Server::Role::kWorker,
      SomeOps(), ContextOptions{.cpu_count = 2, .allows_files = false});
  Expect(server->Start().ok(), "the server starts");
  Client client(listener);
  while (!input.empty()) {
    const auto header = static_cast<uint8_t>(input.front());
    input.remove_prefix(1);
    uint64_t length = 0;
    if (!TakeVarint(input, length)) break;
    const absl::string_view message = input.substr(0, length);
    input.remove_prefix(message.size());
    client.Send(header, std::string(message));
  }
  client.Leave(*server);
}

}  // namespace
}  // namespace keen::fuzz

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  keen::fuzz::Talk({reinterpret_cast<const char*>(data), size});
  return 0;
}
