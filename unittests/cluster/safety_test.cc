// Whom a worker serves, and what it lets them do.
#include <arpa/inet.h>

#include <filesystem>
#include <fstream>

#include "unittests/cluster/support.h"
#include "unittests/data/strings.h"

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

TEST(Safety, MutualTlsAdmitsOnlyTheRightCertificate) {
  const Identity right("right");
  const Identity wrong("wrong");
  Cluster cluster(2);
  cluster.Spawn(1, {"--tls-ca=" + right.certificate, "--tls-cert=" + right.certificate,
                    "--tls-key=" + right.key});
  const Context context;
  const auto connect = [&](const Identity& trusted, const Identity& own, int64_t timeout_ms) {
    const ScopedOption authority("KEEN_TLS_CA", trusted.certificate.c_str());
    const ScopedOption certificate("KEEN_TLS_CERT", own.certificate.c_str());
    const ScopedOption key("KEEN_TLS_KEY", own.key.c_str());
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
