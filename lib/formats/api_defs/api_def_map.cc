#include "lib/formats/api_defs/api_def_map.h"

#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/formats/text/text_format.h"
#include "lib/support/status.h"

namespace keen {
namespace {

using google::protobuf::RepeatedPtrField;
using proto::ApiDef;

// Each line of a block becomes a quoted string on a line of its own, so that errors keep their line
// numbers. The parser joins strings that follow each other.
std::string QuoteBlocks(absl::string_view text) {
  std::string quoted;
  std::optional<absl::string_view> closer;
  const char* separator = "";
  for (absl::string_view line : absl::StrSplit(text, '\n')) {
    line = absl::StripSuffix(line, "\r");
    const std::pair<absl::string_view, absl::string_view> field =
        absl::StrSplit(line, absl::MaxSplits(':', 1));
    absl::string_view value = absl::StripLeadingAsciiWhitespace(field.second);
    if (closer && !absl::ConsumePrefix(&line, *closer)) {
      absl::StrAppend(&quoted, "\"", std::exchange(separator, "\\n"), absl::CEscape(line), "\"");
    } else if (!closer && absl::ConsumePrefix(&value, "<<")) {
      absl::StrAppend(&quoted, field.first, ": \"\"");
      closer = value;
      separator = "";
    } else {
      absl::StrAppend(&quoted, line);
      closer.reset();
    }
    quoted += '\n';
  }
  return quoted;
}

template <typename Source, typename Part>
Part& AddPart(const Source& source, RepeatedPtrField<Part>& parts) {
  Part& part = *parts.Add();
  part.set_name(source.name());
  part.set_rename_to(source.name());
  part.set_description(source.description());
  return part;
}

ApiDef PlainApiDef(const proto::OpDef& op) {
  ApiDef def;
  def.set_graph_op_name(op.name());
  def.set_visibility(ApiDef::VISIBLE);
  def.add_endpoint()->set_name(op.name());
  def.set_summary(op.summary());
  def.set_description(op.description());
  for (const auto& input : op.input_arg())
    def.add_arg_order(AddPart(input, *def.mutable_in_arg()).name());
  for (const auto& output : op.output_arg()) AddPart(output, *def.mutable_out_arg());
  for (const auto& attr : op.attr()) {
    ApiDef::Attr& part = AddPart(attr, *def.mutable_attr());
    if (attr.has_default_value()) *part.mutable_default_value() = attr.default_value();
  }
  return def;
}

template <typename Part>
absl::Status Overlay(absl::string_view kind, const RepeatedPtrField<Part>& changes,
                     RepeatedPtrField<Part>& parts) {
  for (const Part& change : changes) {
    const auto part = std::find_if(parts.begin(), parts.end(), [&](const Part& candidate) {
      return candidate.name() == change.name();
    });
    if (part == parts.end()) {
      return Error(absl::StatusCode::kFailedPrecondition, "has no ", kind, " \"", change.name(),
                   "\"");
    }
    if constexpr (std::is_same_v<Part, ApiDef::Attr>) {
      if (change.has_default_value()) part->clear_default_value();
    }
    part->MergeFrom(change);
  }
  return absl::OkStatus();
}

absl::Status Overlay(const ApiDef& change, ApiDef& def) {
  KEEN_RETURN_IF_ERROR(Overlay("input", change.in_arg(), *def.mutable_in_arg()));
  KEEN_RETURN_IF_ERROR(Overlay("output", change.out_arg(), *def.mutable_out_arg()));
  KEEN_RETURN_IF_ERROR(Overlay("attribute", change.attr(), *def.mutable_attr()));
  if (const auto& order = change.arg_order(); !order.empty()) {
    if (std::multiset(order.begin(), order.end()) !=
        std::multiset(def.arg_order().begin(), def.arg_order().end())) {
      return Error(absl::StatusCode::kFailedPrecondition, "arg_order is ",
                   absl::StrJoin(order, ", "), "; expected an order of ",
                   absl::StrJoin(def.arg_order(), ", "));
    }
    *def.mutable_arg_order() = order;
  }
  if (change.visibility() != ApiDef::DEFAULT_VISIBILITY) def.set_visibility(change.visibility());
  if (!change.endpoint().empty()) *def.mutable_endpoint() = change.endpoint();
  if (!change.summary().empty()) def.set_summary(change.summary());
  std::string& description = *def.mutable_description();
  if (!change.description().empty()) description = change.description();
  if (!change.description_prefix().empty())
    description.insert(0, change.description_prefix() + "\n");
  if (!change.description_suffix().empty()) description += "\n" + change.description_suffix();
  return absl::OkStatus();
}

template <typename Visitor>
void ForEachPart(ApiDef& def, Visitor visit) {
  for (ApiDef::Arg& input : *def.mutable_in_arg()) visit(input);
  for (ApiDef::Arg& output : *def.mutable_out_arg()) visit(output);
  for (ApiDef::Attr& attr : *def.mutable_attr()) visit(attr);
}

void UseNewNames(ApiDef& def) {
  std::vector<std::pair<std::string, std::string>> renames;
  const auto add = [&](const std::string& from, const std::string& to) {
    if (from != to) renames.emplace_back("`" + from + "`", "`" + to + "`");
  };
  add(def.graph_op_name(), def.endpoint(0).name());
  ForEachPart(def, [&](const auto& part) { add(part.name(), part.rename_to()); });
  absl::StrReplaceAll(renames, def.mutable_summary());
  absl::StrReplaceAll(renames, def.mutable_description());
  ForEachPart(def, [&](auto& part) { absl::StrReplaceAll(renames, part.mutable_description()); });
}

}  // namespace

ApiDefMap::ApiDefMap(const proto::OpList& ops) {
  for (const proto::OpDef& op : ops.op()) defs_[op.name()] = PlainApiDef(op);
}

absl::Status ApiDefMap::Put(absl::string_view text) {
  KEEN_ASSIGN_OR_RETURN(const auto changes, ParseText<proto::ApiDefs>(QuoteBlocks(text)));
  absl::flat_hash_map<std::string, ApiDef> changed;
  for (const ApiDef& change : changes.op()) {
    const auto known = defs_.find(change.graph_op_name());
    if (known == defs_.end()) continue;
    ApiDef& def = changed.insert(*known).first->second;
    KEEN_RETURN_IF_ERROR(WithContext(known->first, Overlay(change, def)));
  }
  for (auto& [name, def] : changed) defs_[name] = std::move(def);
  return absl::OkStatus();
}

std::optional<ApiDef> ApiDefMap::Get(absl::string_view op_name) const {
  const auto found = defs_.find(op_name);
  if (found == defs_.end()) return std::nullopt;
  ApiDef def = found->second;
  UseNewNames(def);
  return def;
}

}  // namespace keen
