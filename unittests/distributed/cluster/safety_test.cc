// Whom a worker serves, and what it lets them do.
#include <arpa/inet.h>

#include <filesystem>
#include <fstream>

#include "unittests/distributed/cluster/support.h"
#include "unittests/distributed/cluster/wiretap.h"
#include "unittests/host_ops/strings.h"

namespace keen::test {
namespace {

// A certificate for 127.0.0.1 that is its own authority.
struct Identity {
  explicit Identity(const std::string& name)
      : certificate(testing::TempDir() + name + std::to_string(getpid()) + ".pem"),
        key(certificate + ".key") {
    setenv("CERTIFICATE", certificate.c_str(), 1);
    // NOLINTNEXTLINE(bugprone-command-processor): the command is a constant.
    EXPECT_EQ(
        std::system(
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 "
            "-subj /CN=keen -addext subjectAltName=IP:127.0.0.1 -out \"$CERTIFICATE\" "
            "-keyout \"$CERTIFICATE.key\" 2>/dev/null"),
        0);
  }
  Identity(const Identity&) = delete;
  Identity& operator=(const Identity&) = delete;
  ~Identity() {
    unlink(certificate.c_str());
    unlink(key.c_str());
  }

  std::string certificate;
  std::string key;
};

struct ScopedTls {
  ScopedTls(const Identity& trusted, const Identity& own)
      : authority("KEEN_TLS_CA", trusted.certificate.c_str()),
        certificate("KEEN_TLS_CERT", own.certificate.c_str()),
        key("KEEN_TLS_KEY", own.key.c_str()) {}

  ScopedOption authority;
  ScopedOption certificate;
  ScopedOption key;
};

int PortOf(const std::string& address) { return std::stoi(address.substr(address.rfind(':') + 1)); }

// A cluster with a wiretap before each task.
class Eavesdropping : public testing::Test {
 protected:
  static constexpr int kSize = 3;
  static constexpr int kLargeCount = 200'000;

  Eavesdropping() {
    for (int task = 0; task < kSize; ++task) {
      cluster.ports[task] = PortOf(hidden_.addresses[task]);
      taps_.emplace_back(PortOf(cluster.addresses[task]), cluster.ports[task]);
      known_ports_.insert({cluster.ports[task], PortOf(cluster.addresses[task])});
    }
  }

  // Its bytes spell "keenkeen...".
  static Handle Secret(int count) { return Repeat<int32_t>(0x6e65656b, count); }

  // Small values go through the leader, and large ones from member to member.
  bool HearsCollectives() {
    std::vector<Context> contexts;
    for (int task = 0; task < kSize; ++task)
      cluster.EnableCollectives(contexts.emplace_back(), task);
    InThreads(kSize, [&](int task) {
      for (const int count : {4 * kSize, kLargeCount * kSize}) {
        const Handle secret = Secret(count);
        for (Op op : {Member(contexts[task], "CollectiveReduceV2", secret, kSize)
                          .String("merge_op", "Max")
                          .String("final_op", "Id"),
                      Member(contexts[task], "CollectiveAllToAllV2", secret, kSize)})
          EXPECT_EQ(op.Run().values<int32_t>(), secret.values<int32_t>());
      }
    });
    return HasHeardTheSecret();
  }

  bool HearsRemoteOps() {
    for (int task = 1; task < kSize; ++task) cluster.Serve(task);
    const Context context;
    cluster.Connect(context);
    const Handle secret = Secret(kLargeCount);
    EXPECT_EQ(Op(context, "Identity", {secret}).On(cluster.Device(1)).Run().values<int32_t>(),
              secret.values<int32_t>());
    return HasHeardTheSecret();
  }

  Cluster cluster{kSize};

 private:
  bool HasHeardTheSecret() {
    for (const auto& [own, peer] : OpenSockets()) {
      EXPECT_TRUE(earlier_.contains({own, peer}) || known_ports_.contains(own) ||
                  known_ports_.contains(peer))
          << "a socket from port " << own << " to " << peer << " is not a task's";
    }
    std::string heard;
    for (Wiretap& tap : taps_) heard += tap.heard();
    EXPECT_GT(heard.size(), 2 * sizeof(int32_t) * kLargeCount);
    return heard.find("keenkeen") != std::string::npos;
  }

  const Cluster hidden_{kSize};
  const std::set<std::pair<int, int>> earlier_ = OpenSockets();
  std::set<int> known_ports_;
  std::list<Wiretap> taps_;
};

TEST_F(Eavesdropping, WorksOnCollectivesWithoutTls) { EXPECT_TRUE(HearsCollectives()); }

TEST_F(Eavesdropping, FailsOnCollectivesUnderTls) {
  const Identity identity("own");
  const ScopedTls tls(identity, identity);
  EXPECT_FALSE(HearsCollectives());
}

TEST_F(Eavesdropping, FailsOnRemoteOpsUnderTls) {
  const Identity identity("own");
  const ScopedTls tls(identity, identity);
  EXPECT_FALSE(HearsRemoteOps());
}

TEST(Safety, WithoutTlsAnotherUsersProcessIsRefused) {
  if (geteuid() != 0) GTEST_SKIP() << "only root can start a process of another user";
  // The capability lets it read the build, wherever that is.
  const Names as_nobody = {"/usr/bin/setpriv", "--reuid=65534", "--pdeathsig=KILL",
                           "--inh-caps=+dac_override", "--ambient-caps=+dac_override"};
  Cluster cluster(2);
  cluster.Spawn(1, {}, as_nobody);
  EXPECT_THAT(cluster.TryConnect(Context()),
              Fails(TF_PERMISSION_DENIED, "a task of user 0 refuses a process of user 65534"));

  const ScopedOption trusting("KEEN_CLUSTER_INSECURE", "1");
  EXPECT_THAT(cluster.TryConnect(Context()),
              Fails(TF_PERMISSION_DENIED, "a task of user 65534 refuses a process of user 0"));

  Names as_trusting_nobody = as_nobody;
  as_trusting_nobody.insert(as_trusting_nobody.end(), {"env", "KEEN_CLUSTER_INSECURE=1"});
  cluster.Spawn(1, {}, as_trusting_nobody);
  const Context context;
  cluster.Connect(context);
  EXPECT_THAT(Op(context, "Neg", {Scalar(1.F)}).On(cluster.Device(1)).Run().values(),
              ElementsAre(-1));
}

TEST(Safety, ATaskWhoseNameMeansLoopbackToItselfIsReachedAtAnotherAddress) {
  Cluster cluster(2);
  Cluster as_it_sees_itself = cluster;
  // The resolver takes this name for 127.0.1.1, as it does a Debian machine's own.
  as_it_sees_itself.addresses[1] = "0x7f000101:" + std::to_string(PortOf(cluster.addresses[1]));
  as_it_sees_itself.Serve(1);
  EXPECT_THAT(as_it_sees_itself.TryConnect(Context()), IsOk());
  EXPECT_THAT(cluster.TryConnect(Context(), 300), HasCode(TF_DEADLINE_EXCEEDED));

  const Identity identity("own");
  const ScopedTls tls(identity, identity);
  as_it_sees_itself.Serve(1);
  EXPECT_THAT(cluster.TryConnect(Context()), IsOk());
}

TEST(Safety, MutualTlsAdmitsOnlyTheRightCertificate) {
  const Identity right("right");
  const Identity wrong("wrong");
  Cluster cluster(2);
  cluster.Spawn(1, {"--tls-ca=" + right.certificate, "--tls-cert=" + right.certificate,
                    "--tls-key=" + right.key});
  const Context context;
  const auto connect = [&](const Identity& trusted, const Identity& own, int64_t timeout_ms) {
    const ScopedTls tls(trusted, own);
    return cluster.TryConnect(context, timeout_ms);
  };
  EXPECT_THAT(cluster.TryConnect(context, 300), HasCode(TF_DEADLINE_EXCEEDED));
  EXPECT_THAT(connect(right, wrong, 300), HasCode(TF_DEADLINE_EXCEEDED));
  EXPECT_THAT(connect(wrong, right, 300), HasCode(TF_DEADLINE_EXCEEDED));

  // TLS 1.2 fails in the handshake, where the exit status shows it.
  setenv("WORKER", cluster.addresses[1].c_str(), 1);
  setenv("CERTIFICATE", right.certificate.c_str(), 1);
  const auto handshake = [](const std::string& flags) {
    // NOLINTNEXTLINE(bugprone-command-processor): the parts are constants.
    return std::system(("openssl s_client -tls1_2 -alpn h2 -connect \"$WORKER\" " + flags +
                        " </dev/null >/dev/null 2>&1")
                           .c_str());
  };
  EXPECT_NE(handshake(""), 0);
  EXPECT_EQ(handshake(R"(-cert "$CERTIFICATE" -key "$CERTIFICATE.key")"), 0);

  EXPECT_THAT(connect(right, right, 0), IsOk());
  EXPECT_THAT(Op(context, "Neg", {Scalar(1.F)}).On(cluster.Device(1)).Run().values(),
              ElementsAre(-1));
}

TEST(Safety, AServerListensOnlyOnItsAddress) {
  Cluster cluster(2);
  cluster.Serve(1);
  const std::string port = cluster.addresses[1].substr(cluster.addresses[1].find(':'));
  // It could not bind a port that the first had taken on all addresses.
  cluster.addresses[0] = "127.0.0.2" + port;
  cluster.Serve(0);
  cluster.addresses[0] = "0.0.0.0" + port;
  EXPECT_THAT(cluster.TryConnect(Context()),
              Fails(TF_FAILED_PRECONDITION, "KEEN_CLUSTER_INSECURE"));
}

TEST(Safety, FilesAreRefusedUnlessAllowed) {
  Cluster cluster(3);
  cluster.Serve(1);
  cluster.Spawn(2, {"--allow-files"});
  const Context context;
  cluster.Connect(context);
  const std::string path = testing::TempDir() + "written" + std::to_string(getpid());
  const auto outcome = [&](int task, Op op) {
    op.On(cluster.Device(task)).Try();
    return WaitForAll(context);
  };
  const auto write = [&] { return Op(context, "WriteFile", {Text(path), Text("x")}); };
  const auto is_denied = Fails(TF_PERMISSION_DENIED, "KEEN_WORKER_FILES");
  EXPECT_THAT(outcome(1, write()), is_denied);
  EXPECT_THAT(
      outcome(1, Op(context, "PrintV2", {Text("x")}).String("output_stream", "file://" + path)),
      is_denied);
  EXPECT_FALSE(std::filesystem::exists(path));
  EXPECT_THAT(outcome(2, write()), IsOk());
  EXPECT_THAT(outcome(1, Op(context, "ReadFile", {Text(path)})), is_denied);
  EXPECT_TRUE(std::filesystem::remove(path));
}

}  // namespace
}  // namespace keen::test
