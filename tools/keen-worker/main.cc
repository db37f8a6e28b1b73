// Serves one task of a cluster until it is told to stop.
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <memory>
#include <string>

#include "keen/cluster.h"
#include "keen/cpp/error.hpp"
#include "keen/options.h"
#include "lib/formats/protos/config.pb.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "tensorflow/c/c_api.h"

namespace {

namespace cl = llvm::cl;
using keen::Checked;

struct Flags {
  cl::OptionCategory category{
      "Without --cluster, the task is the one that TF_CONFIG, mpirun or srun names"};
  cl::cat own{category};
  cl::list<std::string> cluster{"cluster", cl::value_desc("JOB=HOST:PORT,..."), own,
                                cl::desc("A job and its tasks' addresses; once for each job")};
  cl::opt<std::string> job{"job", cl::init("worker"), own, cl::desc("This task's job (worker)")};
  cl::opt<int> task{"task", cl::init(0), own, cl::desc("This task's index (0)")};
  cl::opt<int> cpus{"cpu-devices", cl::init(1), own, cl::desc("How many CPU devices it has (1)")};
  cl::opt<std::string> authority{"tls-ca", cl::value_desc("PEM"), own,
                                 cl::desc("Sets KEEN_TLS_CA")};
  cl::opt<std::string> certificate{"tls-cert", cl::value_desc("PEM"), own,
                                   cl::desc("Sets KEEN_TLS_CERT")};
  cl::opt<std::string> key{"tls-key", cl::value_desc("PEM"), own, cl::desc("Sets KEEN_TLS_KEY")};
  cl::opt<bool> insecure{"insecure", own, cl::desc("Listen beyond loopback without TLS")};
  cl::opt<bool> files{"allow-files", own,
                      cl::desc("Let clients read and write this machine's files")};
};

void SetOptions(const Flags& flags) {
  for (const auto& [name, value] :
       {std::pair<const char*, std::string>{"KEEN_TLS_CA", flags.authority},
        {"KEEN_TLS_CERT", flags.certificate},
        {"KEEN_TLS_KEY", flags.key},
        {"KEEN_CLUSTER_INSECURE", flags.insecure ? "1" : ""},
        {"KEEN_WORKER_FILES", flags.files ? "1" : ""},
        {"KEEN_CLUSTER_LOG", "1"}}) {
    if (!value.empty()) Checked(KEEN_SetOption, name, value.c_str());
  }
}

// The flags, as TF_CONFIG would have them.
std::string ClusterAsJson(const Flags& flags) {
  llvm::json::Object jobs;
  for (const std::string& entry : flags.cluster) {
    const auto [job, list] = llvm::StringRef(entry).split('=');
    llvm::json::Array addresses;
    for (const llvm::StringRef address : llvm::split(list, ','))
      addresses.push_back(llvm::json::fixUTF8(address.trim()));
    if (list.empty() || !jobs.try_emplace(llvm::json::fixUTF8(job), std::move(addresses)).second)
      throw keen::Error(
          TF_INVALID_ARGUMENT,
          "--cluster is \"" + entry + "\"; expected JOB=HOST:PORT,... once for each job");
  }
  llvm::json::Object task{{"type", llvm::json::fixUTF8(flags.job)},
                          {"index", flags.task.getValue()}};
  return llvm::formatv("{0}", llvm::json::Value(llvm::json::Object{{"cluster", std::move(jobs)},
                                                                   {"task", std::move(task)}}));
}

keen::proto::ServerDef ServerDefOf(const Flags& flags) {
  if (flags.cluster.empty() && flags.job.getNumOccurrences() + flags.task.getNumOccurrences() != 0)
    throw keen::Error(TF_INVALID_ARGUMENT, "--job and --task need --cluster");
  const std::unique_ptr<TF_Buffer, void (*)(TF_Buffer*)> bytes(
      flags.cluster.empty()
          ? Checked(KEEN_ServerDefFromEnvironment, nullptr, nullptr)
          : Checked(KEEN_ServerDefFromJson, ClusterAsJson(flags).c_str(), nullptr, nullptr),
      TF_DeleteBuffer);
  keen::proto::ServerDef def;
  def.ParseFromArray(bytes->data, static_cast<int>(bytes->length));
  auto& count = *def.mutable_default_session_config()->add_device_count();
  count.set_key("CPU");
  count.set_value(flags.cpus);
  return def;
}

}  // namespace

int main(int argc, char** argv) try {
  Flags flags;
  cl::HideUnrelatedOptions(flags.category);
  cl::ParseCommandLineOptions(argc, argv, "Serves one task of a Keen cluster\n");
  sigset_t stop;
  sigemptyset(&stop);
  sigaddset(&stop, SIGTERM);
  sigaddset(&stop, SIGINT);
  pthread_sigmask(SIG_BLOCK, &stop, nullptr);

  SetOptions(flags);
  const keen::proto::ServerDef def = ServerDefOf(flags);
  const std::string bytes = def.SerializeAsString();
  TF_Server* server = Checked(TF_NewServer, bytes.data(), bytes.size());
  Checked(TF_ServerStart, server);
  std::fprintf(stderr, "keen-worker: task %d of job %s serves %s\n", def.task_index(),
               def.job_name().c_str(), TF_ServerTarget(server));

  int signal = 0;
  sigwait(&stop, &signal);
  TF_DeleteServer(server);
  std::fprintf(stderr, "keen-worker: stopped by %s\n", signal == SIGTERM ? "SIGTERM" : "SIGINT");
  // A client's kernel may still be running, and must not see statics destroyed.
  static_cast<void>(std::fflush(nullptr));
  _exit(0);
} catch (const std::exception& error) {
  std::fprintf(stderr, "keen-worker: %s\n", error.what());
  return 1;
}
