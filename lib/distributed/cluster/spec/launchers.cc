#include "lib/distributed/cluster/spec/launchers.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/support/status.h"
#include "llvm/Support/JSON.h"

namespace keen::cluster {
namespace {

using Names = std::vector<std::string>;

constexpr int kDefaultPort = 29'400;
// LLVM's parser recurses, and TF_CONFIG has a list or an object for each job and little else.
constexpr int kMaxJsonContainers = 1000;

struct Launcher {
  const char* rank;
  const char* size;
  const char* local_size;
};

// Open MPI; MPICH and Intel MPI; srun. mpirun comes first, since it may run inside a Slurm job.
constexpr std::array<Launcher, 3> kLaunchers = {{
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE"},
    {"PMI_RANK", "PMI_SIZE", "MPI_LOCALNRANKS"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_STEP_TASKS_PER_NODE"},
}};

absl::string_view Variable(const char* name) {
  const char* value = secure_getenv(name);
  return value != nullptr ? value : "";
}

absl::StatusOr<int> Number(absl::string_view name, absl::string_view text, int limit) {
  if (int number = 0; absl::SimpleAtoi(text, &number) && number >= 0 && number <= limit)
    return number;
  return InvalidArgument(name, " has \"", text, "\"; expected a number from 0 to ", limit);
}

// Tasks that a launcher starts can use keys and barriers.
absl::StatusOr<ClusterSpec> Finish(proto::ServerDef def, const std::string& job, int index) {
  def.set_job_name(job);
  def.set_task_index(index);
  def.set_protocol("grpc");
  def.mutable_default_session_config()
      ->mutable_experimental()
      ->mutable_coordination_config()
      ->set_service_type("standalone");
  return ClusterSpec::From(std::move(def));
}

void AddTask(proto::JobDef& job, int index, const std::string& address) {
  proto::JobDef::Task& task = *job.add_tasks();
  task.set_key(index);
  task.set_value(address);
}

// A job is a list of addresses, or an object that has them by index.
absl::Status ReadJob(const llvm::json::Value& tasks, proto::JobDef& job) {
  const auto add = [&](int index, const llvm::json::Value& value) {
    const std::optional<llvm::StringRef> address = value.getAsString();
    if (!address)
      return InvalidArgument("task ", index, " of job ", job.name(), " is not a string");
    AddTask(job, index, address->str());
    return absl::OkStatus();
  };
  if (const llvm::json::Array* list = tasks.getAsArray()) {
    for (int index = 0; index < list->size(); ++index)
      KEEN_RETURN_IF_ERROR(add(index, (*list)[index]));
    return absl::OkStatus();
  }
  const llvm::json::Object* sparse = tasks.getAsObject();
  if (sparse == nullptr) return InvalidArgument("job ", job.name(), " is not a list of addresses");
  for (const auto& [key, address] : *sparse) {
    KEEN_ASSIGN_OR_RETURN(const int index, Number("job " + job.name(), key.str(), INT_MAX));
    KEEN_RETURN_IF_ERROR(add(index, address));
  }
  return absl::OkStatus();
}

// Appends to each name the numbers of "1,03-05".
absl::StatusOr<Names> WithNumbers(const Names& names, absl::string_view ranges) {
  Names longer;
  for (const std::string& name : names) {
    for (absl::string_view range : absl::StrSplit(ranges, ',')) {
      const std::pair<absl::string_view, absl::string_view> ends =
          absl::StrSplit(range, absl::MaxSplits('-', 1));
      KEEN_ASSIGN_OR_RETURN(const int first, Number("the node list", ends.first, INT_MAX - 1));
      KEEN_ASSIGN_OR_RETURN(
          const int last,
          Number("the node list", ends.second.empty() ? ends.first : ends.second, INT_MAX - 1));
      if (last < first || longer.size() + (last - first) >= kMaxTasks)
        return InvalidArgument("the node list has ", range, "; expected 1 to ", kMaxTasks,
                               " nodes");
      for (int number = first; number <= last; ++number)
        longer.push_back(
            absl::StrFormat("%s%0*d", name, static_cast<int>(ends.first.size()), number));
    }
  }
  return longer;
}

// Slurm's "a,b[1,03-05]c".
absl::StatusOr<Names> ExpandNodes(absl::string_view list) {
  Names nodes;
  Names current = {""};
  for (size_t at = 0; at <= list.size() && nodes.size() <= kMaxTasks; ++at) {
    if (at == list.size() || list[at] == ',') {
      nodes.insert(nodes.end(), current.begin(), current.end());
      current = {""};
    } else if (const size_t end = list[at] == '[' ? list.find(']', at) : list.npos;
               end != list.npos) {
      KEEN_ASSIGN_OR_RETURN(current, WithNumbers(current, list.substr(at + 1, end - at - 1)));
      at = end;
    } else {
      for (std::string& name : current) name += list[at];
    }
  }
  return nodes;
}

// The host of each rank, in Slurm's default layout. The counts read "2(x3),1".
absl::StatusOr<Names> SlurmHosts() {
  constexpr char kCounts[] = "SLURM_STEP_TASKS_PER_NODE";
  KEEN_ASSIGN_OR_RETURN(const Names nodes, ExpandNodes(Variable("SLURM_STEP_NODELIST")));
  Names hosts;
  size_t node = 0;
  for (absl::string_view entry : absl::StrSplit(Variable(kCounts), ',')) {
    const std::pair<absl::string_view, absl::string_view> parts = absl::StrSplit(entry, "(x");
    KEEN_ASSIGN_OR_RETURN(const int count, Number(kCounts, parts.first, kMaxTasks));
    KEEN_ASSIGN_OR_RETURN(int times,
                          parts.second.empty()
                              ? 1
                              : Number(kCounts, absl::StripSuffix(parts.second, ")"), kMaxTasks));
    for (; times > 0 && node < nodes.size() && hosts.size() <= kMaxTasks; --times)
      hosts.insert(hosts.end(), count, nodes[node++]);
  }
  return hosts;
}

absl::StatusOr<Names> HostsOf(const Launcher& launcher, int size) {
  if (const absl::string_view given = Variable("KEEN_CLUSTER_HOSTS"); !given.empty())
    return Names(absl::StrSplit(given, ','));
  if (Variable(launcher.local_size) == absl::StrCat(size)) return Names(size, "127.0.0.1");
  if (Variable("SLURM_PROCID") == Variable(launcher.rank)) return SlurmHosts();
  return absl::FailedPreconditionError(
      "mpirun does not say where the other ranks are; list a host for each in KEEN_CLUSTER_HOSTS");
}

absl::StatusOr<ClusterSpec> SpecFrom(const Launcher& launcher) {
  KEEN_ASSIGN_OR_RETURN(const int size, Number(launcher.size, Variable(launcher.size), kMaxTasks));
  KEEN_ASSIGN_OR_RETURN(const int rank, Number(launcher.rank, Variable(launcher.rank), size - 1));
  const absl::string_view port = Variable("KEEN_CLUSTER_PORT");
  KEEN_ASSIGN_OR_RETURN(const int first_port,
                        port.empty() ? kDefaultPort : Number("KEEN_CLUSTER_PORT", port, 65535));
  KEEN_ASSIGN_OR_RETURN(const Names hosts, HostsOf(launcher, size));
  if (hosts.size() != size)
    return InvalidArgument(launcher.size, " is ", size, ", but there are hosts for ", hosts.size());
  proto::ServerDef def;
  proto::JobDef& job = *def.mutable_cluster()->add_job();
  job.set_name("worker");
  std::map<std::string, int> ports_taken;
  for (int i = 0; i < size; ++i)
    AddTask(job, i, Address{hosts[i], first_port + ports_taken[hosts[i]]++}.ToString());
  return Finish(std::move(def), "worker", rank);
}

}  // namespace

absl::StatusOr<ClusterSpec> SpecFromJson(absl::string_view text) {
  if (std::ranges::count(text, '[') + std::ranges::count(text, '{') > kMaxJsonContainers)
    return InvalidArgument("the JSON has over ", kMaxJsonContainers,
                           " brackets, which is the limit");
  absl::ConsumePrefix(&text, "\xEF\xBB\xBF");
  llvm::Expected<llvm::json::Value> parsed = llvm::json::parse({text.data(), text.size()});
  if (!parsed) return InvalidArgument("not JSON: ", llvm::toString(parsed.takeError()));
  const llvm::json::Object* root = parsed->getAsObject();
  const llvm::json::Object* cluster = root != nullptr ? root->getObject("cluster") : nullptr;
  const llvm::json::Object* task = root != nullptr ? root->getObject("task") : nullptr;
  const std::optional<llvm::StringRef> type =
      task != nullptr ? task->getString("type") : std::nullopt;
  if (cluster == nullptr || !type) {
    return InvalidArgument(
        R"(expected {"cluster": {JOB: ["host:port", ...]}, "task": {"type": JOB, "index": N}})");
  }
  const llvm::json::Value* given = task->get("index");
  const std::string index_text = given == nullptr       ? "0"
                                 : given->getAsString() ? given->getAsString().value_or("").str()
                                                        : llvm::formatv("{0}", *given).str();
  KEEN_ASSIGN_OR_RETURN(const int index, Number("the task's index", index_text, INT_MAX));
  proto::ServerDef def;
  for (const auto& [name, tasks] : *cluster) {
    proto::JobDef& job = *def.mutable_cluster()->add_job();
    job.set_name(name.str());
    KEEN_RETURN_IF_ERROR(ReadJob(tasks, job));
  }
  return Finish(std::move(def), type->str(), index);
}

absl::StatusOr<ClusterSpec> SpecFromEnvironment() {
  if (const absl::string_view config = Variable("TF_CONFIG"); !config.empty()) {
    absl::StatusOr<ClusterSpec> spec = SpecFromJson(config);
    KEEN_RETURN_IF_ERROR(WithContext("TF_CONFIG", spec.status()));
    return spec;
  }
  for (const Launcher& launcher : kLaunchers) {
    if (!Variable(launcher.size).empty()) return SpecFrom(launcher);
  }
  return absl::NotFoundError(
      "TF_CONFIG is not set, and neither mpirun nor srun started this process");
}

}  // namespace keen::cluster
