#include "lib/distributed/cluster/client/function_sync.h"

#include <algorithm>

#include "lib/formats/protos/graph.pb.h"
#include "lib/ops/named_attrs.h"

namespace keen::cluster {
namespace {

void AddNames(const proto::AttrValue& attr, std::set<std::string>& names) {
  const auto add = [&](const proto::NameAttrList& function) {
    names.insert(function.name());
    for (const auto& [name, value] : function.attr()) AddNames(value, names);
  };
  if (attr.has_func()) add(attr.func());
  std::ranges::for_each(attr.list().func(), add);
}

void AddNames(const AttrValue& attr, std::vector<std::string>& names) {
  const auto add = [&](const FunctionRef& function) {
    names.push_back(function->name);
    for (const auto& [name, value] : function->attrs) AddNames(value, names);
  };
  if (const auto* function = std::get_if<FunctionRef>(&attr)) add(*function);
  if (const auto* list = std::get_if<std::vector<FunctionRef>>(&attr))
    std::ranges::for_each(*list, add);
}

}  // namespace

std::vector<FunctionSync::Outline*> FunctionSync::Reach(const FunctionTable& functions,
                                                        const OpCall& call) {
  const auto drop_if_outdated = [&](const auto& entry) {
    if (entry.second.function == functions.Find(entry.first)) return false;
    if (entry.second.is_sent) outdated_.push_back(entry.first);
    return true;
  };
  if (outlines_.size() > 2 * count_after_pruning_) {
    std::erase_if(outlines_, drop_if_outdated);
    count_after_pruning_ = outlines_.size();
  }
  std::vector<std::string> names = {call.op->name};
  for (const AttrValue& attr : call.attrs) AddNames(attr, names);
  for (const AttrDef& attr : call.op->attrs) AddNames(attr.default_value, names);
  std::vector<Outline*> reached;
  std::set<std::string> seen;
  while (!names.empty()) {
    const std::string name = std::move(names.back());
    names.pop_back();
    if (!seen.insert(name).second) continue;
    if (const auto old = outlines_.find(name); old != outlines_.end() && drop_if_outdated(*old))
      outlines_.erase(old);
    const std::shared_ptr<const Function> function = functions.Find(name);
    if (!function) continue;
    Outline& outline = *reached.emplace_back(&outlines_[name]);
    if (proto::FunctionDef definition;
        !outline.function && definition.ParseFromString(function->definition)) {
      outline.function = function;
      for (const auto& attr : definition.signature().attr())
        AddNames(attr.default_value(), outline.callees);
      for (const proto::NodeDef& node : definition.node_def()) {
        outline.callees.insert(node.op());
        outline.devices.insert(node.device());
        for (const auto& [attr, value] : node.attr()) AddNames(value, outline.callees);
      }
    }
    names.insert(names.end(), outline.callees.begin(), outline.callees.end());
  }
  return reached;
}

bool FunctionSync::NamesOtherDevice(const FunctionTable& functions, const OpCall& call,
                                    const Device& device) {
  return std::ranges::any_of(Reach(functions, call), [&](const Outline* outline) {
    return !outline->function ||
           std::ranges::any_of(outline->devices, [&](const std::string& name) {
             return !DeviceSpec::Parse(name).value_or(DeviceSpec()).Matches(device.spec);
           });
  });
}

absl::StatusOr<bool> FunctionSync::Update(const FunctionTable& functions, const OpCall& call,
                                          proto::Batch& batch, Attachments& attachments) {
  const std::vector<Outline*> reached = Reach(functions, call);
  if (outdated_.empty() && std::ranges::all_of(reached, &Outline::is_sent)) return false;
  for (const Outline* outline : reached) {
    if (outline->is_sent || !outline->function) continue;
    const std::string& definition = outline->function->definition;
    KEEN_ASSIGN_OR_RETURN(const HostTensor bytes,
                          HostTensor::Allocate({DType::kU8, {std::ssize(definition)}}));
    std::ranges::copy(definition, bytes.data());
    KEEN_RETURN_IF_ERROR(attachments.Add(bytes, *batch.add_added_functions()));
  }
  for (Outline* outline : reached) outline->is_sent = outline->function != nullptr;
  for (std::string& name : std::exchange(outdated_, {}))
    batch.add_removed_functions(std::move(name));
  return true;
}

}  // namespace keen::cluster
