// Joining, changing and leaving a cluster, and the life of a server.
#include <csignal>
#include <fstream>

#include "keen/cluster.h"
#include "unittests/distributed/cluster/support.h"

namespace keen::test {
namespace {

float Negated(TFE_Context* context, const std::string& device) {
  return Op(context, "Neg", {Scalar(1.F)}).On(device).Run().values().at(0);
}

TEST(Membership, ABadServerDefLeavesTheContextLocal) {
  const Cluster cluster(1);
  const Context context;
  const auto set = [&](const std::string& def) {
    Status status;
    TFE_ContextSetServerDef(context, 0, def.data(), def.size(), status);
    return status;
  };
  proto::ServerDef no_protocol;
  no_protocol.ParseFromString(cluster.Def(0));
  no_protocol.clear_protocol();
  EXPECT_THAT(set("\xff\xff"), IsInvalid());
  EXPECT_THAT(set(cluster.Def(5)), HasCode(TF_INTERNAL));
  EXPECT_THAT(set(no_protocol.SerializeAsString()), HasCode(TF_NOT_FOUND));
  EXPECT_EQ(TFE_GetContextId(context), 0);
  EXPECT_EQ(Negated(context, Cpu(0)), -1);
}

TEST(Membership, ATaskThatIsNotRunningTimesOut) {
  Cluster cluster(2);
  const Context context;
  EXPECT_THAT(cluster.TryConnect(context, 100), Fails(TF_DEADLINE_EXCEEDED, cluster.Task(1)));
  {
    const ScopedOption timeout("KEEN_CLUSTER_TIMEOUT_MS", "100");
    EXPECT_THAT(cluster.TryConnect(context), HasCode(TF_DEADLINE_EXCEEDED));
  }
  EXPECT_EQ(Negated(context, Cpu(0)), -1);
  auto connected = InBackground([&] { return cluster.TryConnect(context); });
  Linger();
  cluster.Serve(1);
  EXPECT_THAT(connected.get(), IsOk());
}

TEST(Membership, CallsOutsideAClusterFail) {
  const Cluster cluster(1);
  const Context context;
  const Status status;
  EXPECT_THAT(cluster.Update(context), HasCode(TF_FAILED_PRECONDITION));
  EXPECT_FALSE(TFE_ContextCheckAlive(context, cluster.Task(0).c_str(), status));
  EXPECT_THAT(status, HasCode(TF_FAILED_PRECONDITION));
  TFE_CollectiveOpsCheckPeerHealth(context, cluster.Task(0).c_str(), 1, status);
  EXPECT_THAT(status, HasCode(TF_INTERNAL));
  TFE_InsertConfigKeyValue(context, "a", "b", status);
  EXPECT_THAT(status, HasCode(TF_FAILED_PRECONDITION));
  for (const auto& call : std::vector<std::function<void()>>{
           [&] { TFE_ContextSetServerDef(nullptr, 0, "", 0, status); },
           [&] { TFE_EnableCollectiveOps(context, nullptr, 1, status); },
           [&] { TFE_ContextCheckAlive(context, nullptr, status); },
           [&] { TFE_WaitAtBarrier(context, nullptr, 0, status); },
           [&] { TFE_GetServerDef(nullptr, status); },
           [&] { KEEN_ServerDefFromJson(nullptr, nullptr, nullptr, status); },
           [&] { TF_ServerStart(nullptr, status); }}) {
    call();
    EXPECT_THAT(status, IsInvalid());
  }
}

TEST(Membership, EarlierFunctionsAndVariablesKeepWorking) {
  Cluster cluster(2);
  cluster.Serve(1);
  const Context context;
  AddFunction(context, Unary("Minus", "Neg"));
  const Variable old(context, "w");
  old.Assign(Scalar(2.F));
  cluster.Connect(context);
  old.Add(Scalar(1.F));
  const Handle value = Variable(context, "w").Read();
  EXPECT_THAT(Op(context, "Minus", {value}).On(cluster.Device(1)).Run().values(), ElementsAre(-3));
  EXPECT_EQ(context.Run("Neg", {value}).device(), cluster.Device(0));
}

TEST(Membership, ASecondServerDefReplacesTheCluster) {
  Cluster first(2);
  Cluster second(2, "other");
  second.addresses[0] = first.addresses[0];
  first.Serve(1);
  second.Serve(1);
  const Context context;
  first.Connect(context);
  const uint64_t id = TFE_GetContextId(context);
  const Handle old = CopyTo(context, Scalar(1.F), first.Device(1));
  second.Connect(context);
  second.Connect(context);
  EXPECT_NE(TFE_GetContextId(context), id);
  EXPECT_EQ(Negated(context, second.Device(1)), -1);
  EXPECT_THAT(Op(context, "Neg", {Scalar(1.F)}).On(first.Device(1)).Try(), IsInvalid());
  EXPECT_THAT(TryResolve(old), IsInvalid());
}

TEST(Membership, AnUpdateAddsAndRemovesTasks) {
  Cluster large(3);
  Cluster small = large;
  small.addresses.pop_back();
  for (const int task : {1, 2}) large.Serve(task);
  const Context context;
  const std::string def = small.Def(0);
  TFE_InitializeLocalOnlyContext(context, 0, def.data(), def.size(), ExpectOk());
  const uint64_t id = TFE_GetContextId(context);
  EXPECT_THAT(large.Update(context), IsOk());
  const Handle kept = CopyTo(context, Scalar(1.F), large.Device(1));
  const Handle lost = CopyTo(context, Scalar(2.F), large.Device(2));
  EXPECT_THAT(small.Update(context), IsOk());
  EXPECT_EQ(TFE_GetContextId(context), id);
  EXPECT_THAT(kept.values(), ElementsAre(1));
  EXPECT_THAT(TryResolve(lost), Fails(TF_INVALID_ARGUMENT, "removed"));
  EXPECT_THAT(Op(context, "Neg", {kept}).On(large.Device(2)).Try(), IsInvalid());
  EXPECT_THAT(WaitForAll(context), IsOk());
}

TEST(Membership, ClientsShareNamedVariablesUnlessIsolated) {
  Cluster cluster(2);
  cluster.Serve(1);
  Handle orphan;
  {
    const Context writer;
    cluster.Connect(writer);
    Variable(writer, "w", cluster.Device(1)).Assign(Scalar(4.F));
    orphan = CopyTo(writer, Scalar(1.F), cluster.Device(1));
  }
  EXPECT_THAT(TryResolve(orphan), Fails(TF_FAILED_PRECONDITION, "deleted"));
  const Context reader;
  cluster.Connect(reader);
  EXPECT_THAT(Variable(reader, "w", cluster.Device(1)).Read().values(), ElementsAre(4));
  cluster.config.set_isolate_session_state(true);
  cluster.Connect(reader);
  EXPECT_THAT(TryResolve(Variable(reader, "w", cluster.Device(1)).Read()),
              HasCode(TF_FAILED_PRECONDITION));
}

TEST(Membership, DeletingAContextEndsItsRemoteCollective) {
  Cluster cluster(2);
  cluster.Serve(1);
  Context context(1, kAsync);
  cluster.Connect(context);
  const Handle never = AllReduce(context, Scalar(1.F), 2).On(cluster.Device(1)).Run();
  context.reset();
  EXPECT_THAT(TryResolve(never), HasCode(TF_FAILED_PRECONDITION));
}

TEST(Server, StopEndsJoinAndFreesThePort) {
  Cluster cluster(2);
  const std::string def = cluster.Def(1);
  Server(TF_NewServer(def.data(), def.size(), ExpectOk())).reset();
  cluster.Serve(1);
  TF_Server* server = cluster.servers[1];
  EXPECT_EQ(TF_ServerTarget(server), "grpc://" + cluster.addresses[1]);
  const Status status;
  EXPECT_EQ(TF_NewServer(def.data(), def.size(), status), nullptr);
  EXPECT_THAT(status, Says("in use"));

  auto joined = InBackground([&] { TF_ServerJoin(server, ExpectOk()); });
  TF_ServerStop(server, ExpectOk());
  joined.get();
  TF_ServerStart(server, status);
  EXPECT_THAT(status, HasCode(TF_FAILED_PRECONDITION));
  cluster.Serve(1);
  cluster.Connect(Context());
}

TEST(Worker, StartsFromTfConfigAndStopsOnSigterm) {
  const Cluster cluster(2);
  Process worker({}, {R"(TF_CONFIG={"cluster": {"worker": [")" + cluster.addresses[0] + R"(", ")" +
                      cluster.addresses[1] + R"("]}, "task": {"type": "worker", "index": 1}})"});
  const Context context;
  cluster.Connect(context);
  EXPECT_EQ(Negated(context, cluster.Device(1)), -1);
  EXPECT_EQ(worker.End(SIGTERM), 0);
  EXPECT_TRUE(worker.Logs("has come"));
  EXPECT_TRUE(worker.Logs("stopped by SIGTERM"));
}

TEST(Plugin, FlawsAreStatuses) {
  const Cluster cluster(1);
  const auto load = [&](const std::string& path) {
    const ScopedOption plugin("KEEN_CLUSTER_PLUGIN", path.c_str());
    return cluster.TryConnect(Context());
  };
  const std::string folder = BuildDir() + "/unittests/distributed/cluster/";
  EXPECT_THAT(load(folder + "missing.so"), Fails(TF_NOT_FOUND, "missing.so"));
  EXPECT_THAT(load(BuildDir() + "/CMakeCache.txt"), Fails(TF_FAILED_PRECONDITION, "does not load"));
  EXPECT_THAT(load(BuildDir() + "/lib/libkeen.so"),
              Fails(TF_FAILED_PRECONDITION, "has no KEEN_Init"));
  EXPECT_THAT(load(folder + "NO_SIZE.so"),
              Fails(TF_FAILED_PRECONDITION, "KEEN_ClusterPlugin's struct_size 0"));
  EXPECT_THAT(load(folder + "OLD.so"), Fails(TF_FAILED_PRECONDITION, "too old"));
  EXPECT_THAT(load(folder + "NULL_MEMBER.so"), Fails(TF_FAILED_PRECONDITION, "listen null"));
  EXPECT_THAT(load(folder + "REFUSES.so"), Fails(TF_ABORTED, "not today"));
}

}  // namespace
}  // namespace keen::test
