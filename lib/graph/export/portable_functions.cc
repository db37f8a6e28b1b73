#include "lib/graph/export/portable_functions.h"

#include <map>
#include <set>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "lib/formats/serialization/wire.h"
#include "lib/graph/export/model.h"

namespace keen::saved_model {
namespace {

constexpr int kMaxDepth = 100;

absl::string_view SourceOf(absl::string_view input) {
  return absl::StripPrefix(input.substr(0, input.find(':')), "^");
}

// An Identity keeps the edges that order the nodes around it.
void DropSharding(proto::NodeDef& node) {
  if (node.op() != "_Shard" && node.op() != "_ShardVariable") return;
  if (node.op() == "_ShardVariable")
    (*node.mutable_attr())["T"].set_type(static_cast<int>(DType::kResource));
  node.set_op("Identity");
  node.mutable_attr()->erase("mesh");
  node.mutable_attr()->erase("sharding");
}

// SymbolicGradient is TensorFlow's too, but can differentiate few ops there. A VarHandleOp in a
// body names a variable of the context, which is not saved.
bool IsPortable(const OpDef& op) {
  return !op.name.starts_with('_') && op.name != "SymbolicGradient" && op.name != "VarHandleOp";
}

class Copier {
 public:
  Copier(const OpRegistry& ops, const Functions& callees, proto::FunctionDefLibrary& library)
      : ops_(ops), library_(library) {
    for (const auto& callee : callees) callees_[callee->op.name] = callee.get();
  }

  // Returns the new name.
  absl::StatusOr<std::string> Copy(proto::FunctionDef def, int depth) {
    Prune(def);
    for (proto::NodeDef& node : *def.mutable_node_def()) KEEN_RETURN_IF_ERROR(Rewrite(node, depth));
    // The name may be odd, or that of an op that only TensorFlow has.
    std::string name = absl::StrCat("__inference_", ToIdentifier(def.signature().name()), "_",
                                    library_.function_size());
    def.mutable_signature()->set_name(name);
    *library_.add_function() = std::move(def);
    return name;
  }

  const std::set<std::string>& refused() const { return refused_; }

 private:
  bool MayHaveEffects(const proto::NodeDef& node) const {
    const OpDef* op = FindBuiltinOp(ops_, node.op());
    return op == nullptr || op->has_effects || op->may_block;
  }

  void Prune(proto::FunctionDef& def) const {
    absl::flat_hash_map<absl::string_view, const proto::NodeDef*> nodes;
    std::vector<absl::string_view> unvisited;
    for (const proto::NodeDef& node : def.node_def()) {
      nodes[node.name()] = &node;
      if (MayHaveEffects(node)) unvisited.emplace_back(node.name());
    }
    for (const auto* results : {&def.ret(), &def.control_ret()}) {
      for (const auto& [name, source] : *results) unvisited.push_back(SourceOf(source));
    }
    absl::flat_hash_set<std::string> needed;
    while (!unvisited.empty()) {
      const auto node = nodes.find(unvisited.back());
      unvisited.pop_back();
      if (node == nodes.end() || !needed.emplace(node->first).second) continue;
      for (const std::string& input : node->second->input()) unvisited.push_back(SourceOf(input));
    }
    auto& all = *def.mutable_node_def();
    all.erase(std::remove_if(all.begin(), all.end(),
                             [&](const auto& node) { return !needed.contains(node.name()); }),
              all.end());
  }

  absl::Status Rewrite(proto::NodeDef& node, int depth) {
    node.clear_device();
    DropSharding(node);
    const OpDef* op = FindBuiltinOp(ops_, node.op());
    if (op == nullptr) return Rename(*node.mutable_op(), depth);
    if (!IsPortable(*op)) {
      refused_.insert(op->name);
      return absl::OkStatus();
    }
    for (const AttrDef& attr : op->attrs) {
      const auto value = node.mutable_attr()->find(attr.name);
      if (attr.kind != AttrKind::kFunction || value == node.mutable_attr()->end()) continue;
      if (!attr.is_list) {
        KEEN_RETURN_IF_ERROR(RenameInAttr(*op, *value->second.mutable_func(), depth));
        continue;
      }
      for (proto::NameAttrList& function : *value->second.mutable_list()->mutable_func())
        KEEN_RETURN_IF_ERROR(RenameInAttr(*op, function, depth));
    }
    return absl::OkStatus();
  }

  absl::Status RenameInAttr(const OpDef& op, proto::NameAttrList& function, int depth) {
    // Control flow names an adapter instead, whose call passes the captures.
    if (const auto callee = callees_.find(function.name()); !op.name.ends_with("PartitionedCall") &&
                                                            callee != callees_.end() &&
                                                            !CapturesOf(*callee->second).empty()) {
      return Error(absl::StatusCode::kUnimplemented, op.name, " is given the function \"",
                   function.name(), "\", whose captures cannot be exported from there");
    }
    return Rename(*function.mutable_name(), depth);
  }

  absl::Status Rename(std::string& name, int depth) {
    const auto callee = callees_.find(name);
    if (callee == callees_.end())
      return Error(absl::StatusCode::kNotFound, "there is no function called \"", name, "\"");
    if (depth == kMaxDepth) {
      return Error(absl::StatusCode::kUnimplemented, "function \"", name,
                   "\" calls itself, or calls nest over ", kMaxDepth, " deep");
    }
    if (!new_names_.contains(name)) {
      KEEN_ASSIGN_OR_RETURN(auto def, Parse<proto::FunctionDef>(callee->second->definition));
      KEEN_ASSIGN_OR_RETURN(std::string new_name, Copy(std::move(def), depth + 1));
      new_names_[name] = std::move(new_name);
    }
    name = new_names_[name];
    return absl::OkStatus();
  }

  const OpRegistry& ops_;
  proto::FunctionDefLibrary& library_;
  std::map<std::string, const Function*> callees_;
  std::map<std::string, std::string> new_names_;
  std::set<std::string> refused_;
};

}  // namespace

absl::StatusOr<std::string> AddPortableFunctions(const OpRegistry& ops,
                                                 const TracedFunction& function,
                                                 proto::FunctionDefLibrary& library) {
  Copier copier(ops, function.callees, library);
  KEEN_ASSIGN_OR_RETURN(std::string name, copier.Copy(function.def, 0));
  if (copier.refused().empty()) return name;
  const std::string names = absl::StrJoin(copier.refused(), ", ");
  return Error(
      absl::StatusCode::kUnimplemented, "TensorFlow could not run these ops: ", names,
      absl::StrContains(names, "Gradient") ? "; a tape's gradients cannot be exported" : "");
}

}  // namespace keen::saved_model
