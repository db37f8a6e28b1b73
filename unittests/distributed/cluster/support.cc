#include "unittests/distributed/cluster/support.h"

#include <fcntl.h>

#include <array>

#include "examples/cluster_training/local_tasks.h"

namespace keen::test {
namespace {

std::vector<char*> Pointers(const Names& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(),
                         [](const std::string& text) { return const_cast<char*>(text.c_str()); });
  return pointers;
}

}  // namespace

std::string BuildDir() { return KEEN_BUILD_DIR; }

Process::Process(const Names& arguments, const Names& environment, const Names& launcher) {
  Names command = launcher;
  command.push_back(BuildDir() + "/bin/keen-worker");
  command.insert(command.end(), arguments.begin(), arguments.end());
  Names variables = environment;
  for (char* const* variable = environ; *variable != nullptr; ++variable)
    variables.emplace_back(*variable);
  const std::vector<char*> argv = Pointers(command);
  const std::vector<char*> envp = Pointers(variables);
  std::array<int, 2> ends{};
  EXPECT_EQ(pipe2(ends.data(), O_CLOEXEC), 0);
  id_ = fork();
  if (id_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(ends[1], STDERR_FILENO);
    execve(argv[0], argv.data(), envp.data());
    _exit(127);
  }
  close(ends[1]);
  log_ = ends[0];
  EXPECT_TRUE(Logs(" serves grpc://")) << logged_;
}

Process::~Process() {
  End(SIGKILL);
  EXPECT_FALSE(Logs("Sanitizer")) << logged_;
  close(log_);
}

void Process::Signal(int signal) const {
  if (id_ > 0) kill(id_, signal);
}

int Process::End(int signal) {
  Signal(signal);
  int status = -1;
  if (id_ > 0) waitpid(std::exchange(id_, 0), &status, 0);
  return status;
}

bool Process::Logs(const std::string& text) {
  while (logged_.find(text) == std::string::npos) {
    std::array<char, 65536> part{};
    const ssize_t size = read(log_, part.data(), part.size());
    if (size <= 0) return false;
    logged_.append(part.data(), size);
  }
  return true;
}

Cluster::Cluster(int size, std::string job) : job(std::move(job)), addresses(size) {
  std::ranges::generate(addresses, local_tasks::ReserveAddress);
}

std::string Cluster::Task(int index) const {
  return "/job:" + job + "/replica:0/task:" + std::to_string(index);
}

std::string Cluster::Device(int index, int cpu) const {
  return Task(index) + "/device:CPU:" + std::to_string(cpu);
}

std::string Cluster::Def(int index) const {
  proto::ServerDef def;
  proto::JobDef& tasks = *def.mutable_cluster()->add_job();
  tasks.set_name(job);
  for (const std::string& address : addresses) {
    proto::JobDef::Task& task = *tasks.add_tasks();
    task.set_key(tasks.tasks_size() - 1);
    task.set_value(address);
  }
  def.set_job_name(job);
  def.set_task_index(index);
  def.set_protocol("grpc");
  if (ports.contains(index)) def.set_port(ports.at(index));
  *def.mutable_default_session_config() = config;
  return def.SerializeAsString();
}

void Cluster::Serve(int index) {
  const std::string def = Def(index);
  servers.erase(index);
  servers[index] = Server(TF_NewServer(def.data(), def.size(), ExpectOk()));
  TF_ServerStart(servers[index], ExpectOk());
}

Process& Cluster::Spawn(int index, const Names& flags, const Names& launcher) {
  std::string list = "--cluster=" + job;
  for (const std::string& address : addresses)
    list += (&address == addresses.data() ? "=" : ",") + address;
  Names arguments = {list, "--job=" + job, "--task=" + std::to_string(index)};
  arguments.insert(arguments.end(), flags.begin(), flags.end());
  processes.erase(index);
  return *(processes[index] = std::make_shared<Process>(arguments, Names(), launcher));
}

Status Cluster::TryConnect(TFE_Context* context, int64_t timeout_ms) const {
  const std::string def = Def(0);
  Status status;
  TFE_ContextSetServerDefWithTimeout(context, 0, def.data(), def.size(), timeout_ms, status, false);
  return status;
}

Status Cluster::Update(TFE_Context* context) const {
  const std::string def = Def(0);
  Status status;
  TFE_ContextUpdateServerDef(context, 0, def.data(), def.size(), status);
  return status;
}

void Cluster::EnableCollectives(TFE_Context* context, int index) const {
  const std::string def = Def(index);
  TFE_EnableCollectiveOps(context, def.data(), def.size(), ExpectOk());
}

Op Member(TFE_Context* context, const char* op, const Handle& value, int size, int instance) {
  return {context, op, {value, Scalar(size), Scalar(size), Scalar(instance)}};
}

Op AllReduce(TFE_Context* context, const Handle& value, int size, int instance) {
  return Member(context, "CollectiveReduceV2", value, size, instance)
      .String("merge_op", "Add")
      .String("final_op", "Id");
}

}  // namespace keen::test
