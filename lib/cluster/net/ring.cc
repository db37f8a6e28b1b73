#include "lib/cluster/net/ring.h"

#include "lib/base/status.h"
#include "lib/cluster/net/plugin_loader.h"

namespace keen::cluster {
namespace {

// The leader's keys for one ring.
struct Table {
  // `value` is both sent and received.
  bool Ask(proto::KeyRequest::Kind kind, const char* key) {
    status = CatchExceptions([&]() -> absl::Status {
      proto::Request request;
      proto::KeyRequest& asked = *request.mutable_key();
      asked.set_kind(kind);
      asked.set_key(absl::StrCat(id, "/", key));
      asked.set_value(std::exchange(value, {}));
      asked.set_timeout_ms(Patience().count());
      asked.set_is_for_ring(true);
      KEEN_ASSIGN_OR_RETURN(const proto::Reply reply, leader.Ask(request));
      value = reply.value();
      return absl::OkStatus();
    });
    return status.ok();
  }

  static int Set(void* table, const char* key, const void* value, size_t size) {
    Table& self = *static_cast<Table*>(table);
    self.value.assign(static_cast<const char*>(value), size);
    return self.Ask(proto::KeyRequest::INSERT, key) ? 1 : 0;
  }

  static const void* Get(void* table, const char* key, size_t* size) {
    Table& self = *static_cast<Table*>(table);
    self.value.clear();
    if (!self.Ask(proto::KeyRequest::GET, key)) return nullptr;
    *size = self.value.size();
    return self.value.data();
  }

  Peer& leader;
  uint64_t id;
  std::string value;
  absl::Status status;
};

}  // namespace

absl::StatusOr<std::shared_ptr<Ring>> Ring::Join(Peer& leader, const std::string& host, uint64_t id,
                                                 int rank, int size) {
  KEEN_ASSIGN_OR_RETURN(const KEEN_ClusterPlugin* plugin, Plugin());
  Table table{leader, id};
  // Gloo waits five times as long for a connection as it is told to.
  const KEEN_RingOptions options{KEEN_RING_OPTIONS_SIZE, host.c_str(), rank,       size,
                                 Patience().count() / 5, &table,       Table::Set, Table::Get};
  PluginStatus status;
  KEEN_Ring* ring = plugin->join_ring(&options, &status);
  KEEN_RETURN_IF_ERROR(table.status);
  KEEN_RETURN_IF_ERROR(status.ToStatus());
  return std::make_shared<Ring>(*plugin, ring, id, rank, size);
}

absl::Status Ring::Run(const KEEN_RingOp& op) {
  PluginStatus status;
  plugin_.run_on_ring(ring_, &op, &status);
  return status.ToStatus();
}

}  // namespace keen::cluster
