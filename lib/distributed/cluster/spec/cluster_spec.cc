#include "lib/distributed/cluster/spec/cluster_spec.h"

#include <algorithm>
#include <tuple>

#include "absl/strings/escaping.h"
#include "lib/support/status.h"

namespace keen::cluster {
namespace {

auto Order(const Task& task) { return std::tie(task.spec.job, task.spec.task); }

absl::Status AddTasks(const proto::JobDef& job, std::vector<Task>& tasks) {
  const absl::StatusOr<DeviceSpec> named = DeviceSpec::Parse("/job:" + job.name());
  if (!named.ok() || named->job != job.name() || job.name().size() > 255) {
    return InvalidArgument("a job is called \"", absl::CHexEscape(job.name().substr(0, 255)),
                           "\"; expected a letter, and then letters, digits and _");
  }
  for (const proto::JobDef::Task& entry : job.tasks()) {
    if (entry.key() < 0)
      return InvalidArgument("job ", job.name(), " has a task ", entry.key(),
                             "; expected 0 or more");
    if (tasks.size() == kMaxTasks)
      return InvalidArgument("the cluster has over ", kMaxTasks, " tasks, which is the limit");
    Task& task = tasks.emplace_back(DeviceSpec{job.name(), 0, entry.key()});
    task.name = task.spec.ToString();
    const absl::StatusOr<Address> address = Address::Parse(entry.value());
    KEEN_RETURN_IF_ERROR(WithContext(task.name, address.status()));
    task.address = *address;
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> LeaderOf(const ClusterSpec& spec, absl::string_view field,
                                     const std::string& name) {
  if (name.empty()) return spec.tasks.front().name;
  const absl::StatusOr<const Task*> task = spec.Find(name);
  KEEN_RETURN_IF_ERROR(WithContext(field, task.status()));
  return (*task)->name;
}

}  // namespace

absl::StatusOr<ClusterSpec> ClusterSpec::From(proto::ServerDef definition) {
  if (definition.protocol() != "grpc") {
    return Error(absl::StatusCode::kNotFound, "the ServerDef's protocol is \"",
                 absl::CHexEscape(definition.protocol().substr(0, 64)), "\"; expected \"grpc\"");
  }
  ClusterSpec spec{std::move(definition)};
  const proto::ServerDef& def = spec.definition;
  for (const proto::JobDef& job : def.cluster().job())
    KEEN_RETURN_IF_ERROR(AddTasks(job, spec.tasks));
  std::ranges::sort(spec.tasks, {}, Order);
  if (const auto twice = std::ranges::adjacent_find(spec.tasks, {}, Order);
      twice != spec.tasks.end())
    return InvalidArgument("the cluster has ", twice->name, " twice");

  const std::string own = DeviceSpec{def.job_name(), 0, def.task_index()}.ToString();
  spec.own = std::ranges::find(spec.tasks, own, &Task::name) - spec.tasks.begin();
  if (spec.own == spec.tasks.size()) {
    return Error(absl::StatusCode::kInternal, "the ServerDef is for task ", def.task_index(),
                 " of job \"", absl::CHexEscape(def.job_name().substr(0, 255)),
                 "\", which is not in its cluster");
  }
  if (def.port() < 0 || def.port() > 65535)
    return InvalidArgument("the ServerDef's port is ", def.port(), "; expected 0 to 65535");
  KEEN_ASSIGN_OR_RETURN(spec.collective_leader,
                        LeaderOf(spec, "collective_group_leader",
                                 spec.config().experimental().collective_group_leader()));
  KEEN_ASSIGN_OR_RETURN(spec.coordination_leader,
                        LeaderOf(spec, "service_leader", spec.coordination().service_leader()));
  return spec;
}

absl::StatusOr<const Task*> ClusterSpec::Find(absl::string_view name) const {
  KEEN_ASSIGN_OR_RETURN(const DeviceSpec wanted, DeviceSpec::Parse(name));
  const auto key = std::tie(wanted.job, wanted.task);
  const auto found = std::ranges::lower_bound(tasks, key, {}, Order);
  if (found != tasks.end() && Order(*found) == key && wanted.replica.value_or(0) == 0)
    return &*found;
  return InvalidArgument("\"", name, "\" is no task of the cluster, which has ", tasks.front().name,
                         " to ", tasks.back().name);
}

}  // namespace keen::cluster
