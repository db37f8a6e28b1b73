#include <cstdlib>

#include "gmock/gmock.h"
#include "lib/distributed/cluster/spec/launchers.h"
#include "lib/formats/text/text_format.h"

namespace keen::cluster {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Variables = std::vector<std::pair<const char*, const char*>>;

std::vector<std::string> AddressesOf(const absl::StatusOr<ClusterSpec>& spec) {
  if (!spec.ok()) return {spec.status().ToString()};
  std::vector<std::string> addresses;
  for (const Task& task : spec->tasks)
    addresses.push_back((&task == &spec->self() ? "*" : "") + task.address.ToString());
  return addresses;
}

std::vector<std::string> Under(const Variables& variables) {
  for (const auto& [name, value] : variables) setenv(name, value, 1);
  const absl::StatusOr<ClusterSpec> spec = SpecFromEnvironment();
  for (const auto& [name, value] : variables) unsetenv(name);
  return AddressesOf(spec);
}

TEST(Address, TakesHostsAndPortsOnly) {
  for (const char* good : {"a-b.c:1", "127.0.0.1:65535", "[::1]:0"})
    EXPECT_EQ(Address::Parse(good).value_or(Address()).ToString(), good);
  for (const char* bad :
       {"", "a", ":1", "a:", "a:65536", "a:-1", "a: 1", "::1:2", "unix:/x:1", "a b:1", "[]:1"})
    EXPECT_FALSE(Address::Parse(bad).ok()) << bad;
}

TEST(Json, HasListsAndSparseJobs) {
  EXPECT_THAT(AddressesOf(SpecFromJson(
                  R"({"cluster": {"worker": {"7": "b:2", "1": "a:1"}, "chief": ["c:3"]},
                                           "task": {"type": "worker", "index": "7"}, "environment": "x"})")),
              ElementsAre("c:3", "a:1", "*b:2"));
}

TEST(Json, FaultsAreNamed) {
  const auto problem = [](const std::string& text) { return AddressesOf(SpecFromJson(text))[0]; };
  EXPECT_THAT(problem("[]"), HasSubstr("expected {\"cluster\""));
  EXPECT_THAT(problem(std::string(100'000, '[')), HasSubstr("limit"));
  EXPECT_THAT(problem(R"({"cluster": {"w": [1]}, "task": {"type": "w"}})"),
              HasSubstr("not a string"));
  EXPECT_THAT(problem(R"({"cluster": {"w/task:1": ["a:1"]}, "task": {"type": "w"}})"),
              HasSubstr("a job is called"));
  EXPECT_THAT(problem(R"({"cluster": {"w": ["a:1"]}, "task": {"type": "w", "index": 0.5}})"),
              HasSubstr("0.5"));
}

TEST(Launchers, MpirunOnOneMachineUsesLoopback) {
  EXPECT_THAT(Under({{"OMPI_COMM_WORLD_RANK", "1"},
                     {"OMPI_COMM_WORLD_SIZE", "2"},
                     {"OMPI_COMM_WORLD_LOCAL_SIZE", "2"}}),
              ElementsAre("127.0.0.1:29400", "*127.0.0.1:29401"));
}

TEST(Launchers, MpirunOnSeveralNeedsTheHosts) {
  Variables variables = {{"PMI_RANK", "0"}, {"PMI_SIZE", "3"}, {"KEEN_CLUSTER_PORT", "50"}};
  EXPECT_THAT(Under(variables), ElementsAre(HasSubstr("KEEN_CLUSTER_HOSTS")));
  variables.emplace_back("KEEN_CLUSTER_HOSTS", "a,b,a");
  EXPECT_THAT(Under(variables), ElementsAre("*a:50", "b:50", "a:51"));
}

TEST(Launchers, SlurmListsAreExpanded) {
  Variables variables = {{"SLURM_PROCID", "4"},
                         {"SLURM_STEP_NUM_TASKS", "6"},
                         {"KEEN_CLUSTER_PORT", "1"},
                         {"SLURM_STEP_NODELIST", "n[09-10,3]x,gpu"},
                         {"SLURM_STEP_TASKS_PER_NODE", "2(x2),1(x2)"}};
  EXPECT_THAT(Under(variables),
              ElementsAre("n09x:1", "n09x:2", "n10x:1", "n10x:2", "*n3x:1", "gpu:1"));
  variables.emplace_back("SLURM_STEP_NODELIST", "n[0-999][0-999]");
  EXPECT_THAT(Under(variables), ElementsAre(HasSubstr("expected 1 to 65536 nodes")));
}

TEST(Text, ReadsTheFormsOfProtobuf) {
  const auto def = ParseText<proto::ServerDef>(R"(# a comment
      cluster: < job { name: "w" 'x' tasks: [{key: 2 value: "a\x3a1"}, {value: "b:2"}] } >,
      job_name: "wx"; task_index: 2 protocol: "grpc"
      default_session_config { graph_options { x: [1, 2.5] } isolate_session_state: true })");
  ASSERT_TRUE(def.ok()) << def.status();
  EXPECT_TRUE(def->default_session_config().isolate_session_state());
  EXPECT_THAT(AddressesOf(ClusterSpec::From(*def)), ElementsAre("b:2", "*a:1"));
}

TEST(Text, KeepsTheBoundsOnTimeAndMemory) {
  const auto def = ParseText<proto::ServerDef>(R"(
      cluster { job { name: "w" tasks { value: "a:1" } } } job_name: "w" protocol: "grpc"
      default_session_config {
        operation_timeout_in_ms: 5000000000
        gpu_options {
          per_process_gpu_memory_fraction: 0.25 experimental { gpu_host_mem_limit_in_mb: 1.5e2 }
        }
        experimental {
          coordination_config { heartbeat_timeout_in_ms: 700 cluster_register_timeout_in_ms: 900 }
        }
      })");
  ASSERT_TRUE(def.ok()) << def.status();
  const proto::ConfigProto& config = def->default_session_config();
  EXPECT_EQ(config.operation_timeout_in_ms(), 5'000'000'000);
  EXPECT_EQ(config.gpu_options().per_process_gpu_memory_fraction(), 0.25);
  EXPECT_EQ(config.gpu_options().experimental().gpu_host_mem_limit_in_mb(), 150);
  EXPECT_EQ(ClusterSpec::From(*def)->silence_timeout().count(), 700);
  EXPECT_EQ(ClusterSpec::From(*def)->start_timeout().count(), 900);
}

TEST(Text, FaultsAreStatuses) {
  std::string deep = "default_session_config {";
  for (int i = 0; i < 100'000; ++i) deep += "a{";
  for (const std::string& bad : {std::string("job: 1"),
                                 {"cluster { job { task {} } }"},
                                 {"task_index: 'a'"},
                                 {"job_name: 'a"},
                                 {"cluster {"},
                                 {"port: 99999999999"},
                                 {"cluster { job: [ }"},
                                 {"job_name: 'a\\"},
                                 deep})
    EXPECT_TRUE(absl::IsInvalidArgument(ParseText<proto::ServerDef>(bad).status()))
        << bad.substr(0, 40);
}

}  // namespace
}  // namespace keen::cluster
