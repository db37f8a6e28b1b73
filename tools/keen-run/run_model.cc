#include <algorithm>
#include <iostream>

#include "absl/strings/escaping.h"
#include "lib/compiler/compiler.h"
#include "lib/support/string_elements.h"
#include "tools/keen-run/commands.h"
#include "tools/keen-run/literal.h"
#include "tools/keen-run/model.h"
#include "tools/keen-run/timing.h"
#include "tools/keen-run/values.h"

namespace keen::tools {
namespace {

using Values = session::Session::Values;

std::string TypeText(const Endpoint& endpoint) {
  return (IsValid(endpoint.dtype) ? Name(endpoint.dtype) : "?") + ToString(endpoint.shape);
}

// A model's names are not to steer the terminal.
std::string Shown(absl::string_view name) { return absl::Utf8SafeCEscape(name); }

std::string KeysOf(const std::vector<Endpoint>& endpoints) {
  return absl::StrJoin(endpoints, ", ",
                       [](std::string* out, const Endpoint& one) { *out += Shown(one.key); });
}

void Describe(const Model& model) {
  for (const auto& [key, signature] : model.signatures()) {
    std::cout << "signature " << Shown(key) << "\n";
    for (const auto& [side, endpoints] :
         {std::pair("input ", &signature.inputs), {"output", &signature.outputs}}) {
      for (const Endpoint& one : *endpoints)
        std::cout << "  " << side << " " << Shown(one.key) << ": " << TypeText(one) << " ("
                  << Shown(session::ToString(one.port)) << ")\n";
    }
    const absl::Status ops = model.CheckOps(signature);
    std::cout << "  " << (ops.ok() ? "Keen has every op that it needs" : Shown(ops.message()))
              << "\n";
  }
}

absl::StatusOr<ModelSignature> ChooseSignature(const Flags& flags, const Model& model) {
  const auto& all = model.signatures();
  auto found = all.find(flags.signature.empty() ? "serving_default" : flags.signature.getValue());
  if (flags.signature.empty() && all.size() == 1) found = all.begin();
  if (found == all.end()) {
    const auto append = [](std::string* out, const auto& entry) { *out += Shown(entry.first); };
    return InvalidArgument("expected --signature to be one of: ", absl::StrJoin(all, ", ", append));
  }
  ModelSignature signature = found->second;
  if (!flags.fetches.empty()) signature.outputs.clear();
  for (const std::string& fetch : flags.fetches) {
    KEEN_ASSIGN_OR_RETURN(signature.outputs.emplace_back(), model.FindTensor(fetch));
  }
  return signature;
}

// An unknown size is 1, unless the text has a list for it.
absl::StatusOr<HostTensor> ReadValue(const std::string& text, const Endpoint& input,
                                     bool is_one_of_many) {
  if (input.dtype == DType::kString ? NamesTensorFile(text) : IsPath(text)) {
    KEEN_ASSIGN_OR_RETURN(HostTensor value, ReadInput(text, input.key, is_one_of_many));
    if (value.type.dtype == input.dtype && Merge(input.shape, {true, value.type.shape}).ok())
      return value;
    return InvalidArgument(text, " holds ", ToString(value.type), "; expected ", TypeText(input));
  }
  const Dims written = input.dtype == DType::kString ? Dims() : ShapeOfLiteral(text);
  TensorType type{input.dtype, input.shape.has_rank ? input.shape.sizes : written};
  for (int axis = 0; axis < type.rank(); ++axis) {
    if (type.shape[axis] < 0) type.shape[axis] = axis < written.size() ? written[axis] : 1;
  }
  KEEN_RETURN_IF_ERROR(CheckType(type));
  if (kMachineTypes.Contains(type.dtype)) return ParseLiteral(text, type);
  if (type.dtype != DType::kString)
    return InvalidArgument("is ", TypeText(input), "; expected a .npy file for it");
  KEEN_ASSIGN_OR_RETURN(HostTensor strings, HostTensor::Allocate(type));
  for (int64_t i = 0; i < type.element_count(); ++i) SetString(strings, i, text);
  return strings;
}

// Leaves in `inputs` those that are fed. Any tensor of the graph may be.
absl::StatusOr<Values> ReadFeeds(const Flags& flags, const Model& model,
                                 std::vector<Endpoint>& inputs) {
  std::vector<Endpoint> fed;
  Values feeds;
  const auto add = [&](const Endpoint& input, const std::string& text,
                       bool is_one_of_many = false) {
    absl::StatusOr<HostTensor> value = ReadValue(text, input, is_one_of_many);
    if (!value.ok()) return WithContext(absl::StrCat("input ", Shown(input.key)), value.status());
    fed.push_back(input);
    feeds.push_back(*std::move(value));
    return absl::OkStatus();
  };
  for (const std::string& text : flags.inputs) {
    const size_t equals = text.find('=');
    const std::string name = equals == std::string::npos ? "" : text.substr(0, equals);
    if (const auto named = std::ranges::find(inputs, name, &Endpoint::key); named != inputs.end()) {
      KEEN_RETURN_IF_ERROR(add(*named, text.substr(equals + 1)));
    } else if (const absl::StatusOr<Endpoint> tensor = model.FindTensor(name); tensor.ok()) {
      KEEN_RETURN_IF_ERROR(add(*tensor, text.substr(equals + 1)));
    } else if (inputs.size() == 1 && (name.empty() || IsPath(name))) {
      KEEN_RETURN_IF_ERROR(add(inputs[0], text));
    } else if (flags.inputs.size() == 1 && IsArchive(text) && (name.empty() || IsPath(name))) {
      for (const Endpoint& input : inputs)
        KEEN_RETURN_IF_ERROR(add(input, text, /*is_one_of_many=*/true));
    } else {
      return InvalidArgument("--input is \"", text,
                             "\"; expected NAME=VALUE, for one of: ", KeysOf(inputs));
    }
  }
  // Its IR and its speed seldom depend on the values.
  if (flags.inputs.empty()) {
    for (const Endpoint& input : inputs) KEEN_RETURN_IF_ERROR(add(input, "0"));
  }
  inputs = std::move(fed);
  return feeds;
}

absl::Status RunAndReport(const Flags& flags, session::Session& session,
                          const ModelSignature& signature, const Values& feeds) {
  const session::RunSignature wanted = RunOf(signature);
  std::vector<std::string> keys;
  keys.reserve(signature.outputs.size());
  for (const Endpoint& output : signature.outputs) keys.push_back(output.key);
  absl::StatusOr<Values> results;
  return RunAndTime(
      flags.time, [&] { return (results = session.Run(wanted, feeds)).status(); },
      [&] { return Report(flags, keys, *results); });
}

}  // namespace

absl::Status RunModel(const Flags& flags, Accelerator* gpu) {
  if (!flags.function.empty())
    return InvalidArgument("--function is for IR; a model takes --signature");
  if (flags.print_ir && (!flags.outputs.empty() || flags.time != 0))
    return InvalidArgument("--print-ir gives no results, so it takes neither --output nor --time");
  KEEN_ASSIGN_OR_RETURN(const Model model,
                        Model::Open(flags.file, {flags.tags.begin(), flags.tags.end()}));
  if (flags.inputs.empty() && flags.outputs.empty() && flags.fetches.empty() &&
      flags.signature.empty() && flags.time == 0 && !flags.print_ir) {
    Describe(model);
    return absl::OkStatus();
  }
  KEEN_ASSIGN_OR_RETURN(ModelSignature signature, ChooseSignature(flags, model));
  KEEN_RETURN_IF_ERROR(CheckOutputCount(flags, signature.outputs.size()));
  KEEN_ASSIGN_OR_RETURN(const Values feeds, ReadFeeds(flags, model, signature.inputs));
  KEEN_RETURN_IF_ERROR(model.CheckOps(signature));
  if (flags.tier.getNumOccurrences() != 0)
    KEEN_RETURN_IF_ERROR(SetOption("KEEN_JIT", flags.tier == Tier::kCompiled ? "always" : "never"));
  ContextOptions options{.soft_placement = true};
  if (gpu != nullptr) options.gpus = {[gpu] { return FoundGpus{{gpu}}; }, /*is_default=*/true};
  KEEN_ASSIGN_OR_RETURN(const auto session, model.StartSession(options));
  if (!flags.print_ir) return RunAndReport(flags, *session, signature, feeds);
  KEEN_ASSIGN_OR_RETURN(const Program program, session->ToProgram(RunOf(signature), feeds));
  std::cout << PrintProgram(program, "model");
  return absl::OkStatus();
}

}  // namespace keen::tools
