// Turning values into text, and printing it.
#include <cstdio>

#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "lib/host_ops/families.h"
#include "lib/host_ops/io/files.h"
#include "lib/host_ops/io/log_listeners.h"
#include "lib/host_ops/string_call.h"
#include "lib/ops/shapes/shape_context.h"
#include "lib/runtime/context/context.h"
#include "lib/runtime/eager/summary.h"
#include "lib/support/mutex.h"

namespace keen::host_ops {
namespace {

constexpr int64_t kMaxFieldWidth = 1 << 16;

// The printf directive for each number of AsString's input.
std::string Directive(const Signature& op, DType dtype) {
  const auto precision = op.attr<int64_t>("precision");
  const auto width = op.attr<int64_t>("width");
  const bool is_scientific = op.attr<bool>("scientific");
  const bool is_shortest = op.attr<bool>("shortest");
  const auto& fill = op.attr<std::string>("fill");
  const bool is_inexact = IsFloat(dtype) || IsComplex(dtype);
  Require(is_inexact || (precision < 0 && !is_scientific && !is_shortest),
          "precision, scientific and shortest are for floats; the input is ", dtype);
  Require(!is_scientific || !is_shortest, "scientific and shortest are both true");
  Require(fill.size() <= 1 && fill.find_first_not_of(" +-0#") == std::string::npos, "fill is \"",
          fill, "\"; expected nothing, a space, +, -, 0 or #");
  Require(std::max(width, precision) <= kMaxFieldWidth, "width is ", width, " and precision is ",
          precision, "; expected at most ", kMaxFieldWidth);

  std::string directive = "%" + fill;
  if (width > 0) absl::StrAppend(&directive, width);
  if (precision >= 0) absl::StrAppend(&directive, ".", precision);
  if (dtype == DType::kString) return directive + 's';
  if (!is_inexact) return directive + (IsSigned(dtype) ? 'd' : 'u');
  if (is_shortest) return directive + 'g';
  return directive + (is_scientific ? 'e' : 'f');
}

void AsString(HostCall& call) {
  const HostTensor input = Input(call, 0);
  const DType dtype = input.type.dtype;
  if (dtype == DType::kString && call.signature.attr<int64_t>("width") <= 0) {
    return call.Return(Unwrap(input.Clone()));
  }
  const std::string directive = Directive(call.signature, dtype);
  const auto format = [&](const auto& value) {
    std::string text;
    Require(
        absl::FormatUntyped(&text, absl::UntypedFormatSpec(directive), {absl::FormatArg(value)}),
        "cannot format ", dtype, " with ", directive);
    return text;
  };
  const auto pair = [&](const auto* parts) {
    return absl::StrCat("(", format(parts[0]), ",", format(parts[1]), ")");
  };
  ReturnStrings(call, input.type.shape, [&](int64_t i) -> std::string {
    if (dtype == DType::kBool) return input.At<int64_t>(i) != 0 ? "true" : "false";
    if (dtype == DType::kString) return format(StringAt(input, i));
    if (dtype == DType::kC64) return pair(input.data<float>() + 2 * i);
    if (dtype == DType::kC128) return pair(input.data<double>() + 2 * i);
    if (IsFloat(dtype)) return format(input.At<double>(i));
    return IsSigned(dtype) ? format(input.At<int64_t>(i)) : format(input.At<uint64_t>(i));
  });
}

void StringFormat(HostCall& call) {
  const Signature& op = call.signature;
  const std::vector<absl::string_view> pieces =
      absl::StrSplit(op.attr<std::string>("template"), op.attr<std::string>("placeholder"));
  Require(pieces.size() == call.inputs.size() + 1, "template has ", pieces.size() - 1,
          " placeholders for ", call.inputs.size(), " inputs");
  std::string text(pieces[0]);
  for (size_t i = 0; i < call.inputs.size(); ++i) {
    const HostTensor input = Unwrap(call.inputs[i]->Evaluate());
    absl::StrAppend(&text, ArrayText(input, op.attr<int64_t>("summarize")), pieces[i + 1]);
  }
  ReturnString(call, std::move(text));
}

void WriteTo(std::FILE* file, const std::string& text) {
  static_cast<void>(std::fwrite(text.data(), 1, text.size(), file));
  static_cast<void>(std::fflush(file));
}

// Keen has no log, so the log's streams are the standard error.
void Print(HostCall& call) {
  const std::string text = StringInput(call, 0) + call.signature.attr<std::string>("end");
  const auto& stream = call.signature.attr<std::string>("output_stream");
  if (stream.starts_with("file://")) return AppendToFile(LocalPath(call, stream), text);
  Require(stream == "stdout" || stream == "stderr" || stream == "log(info)" ||
              stream == "log(warning)" || stream == "log(error)",
          "output_stream is \"", stream,
          "\"; expected stdout, stderr, log(info), log(warning), log(error) or file://PATH");
  if (!TellLogListeners(text)) WriteTo(stream == "stdout" ? stdout : stderr, text);
}

struct PrintCounts : ContextState {
  Mutex mutex;
  absl::flat_hash_map<std::pair<uint64_t, std::string>, int64_t> by_node_and_message;
};

void PrintAndPass(HostCall& call) {
  call.outputs.push_back(*call.inputs[0]);
  std::string text = call.signature.attr<std::string>("message");
  if (const auto limit = call.signature.attr<int64_t>("first_n"); limit >= 0) {
    auto& counts = call.context().state<PrintCounts>();
    const std::scoped_lock lock(counts.mutex);
    if (counts.by_node_and_message[{call.site.node, text}]++ >= limit) return;
  }
  for (const Tensor* input : call.inputs.subspan(1)) {
    const HostTensor data = Unwrap(input->Evaluate());
    absl::StrAppend(&text, "[", Summarize(data, call.signature.attr<int64_t>("summarize")), "]");
  }
  WriteTo(stderr, text + "\n");
}

}  // namespace
}  // namespace keen::host_ops

namespace keen {

void DefineFormattingOps(OpRegistry& registry) {
  using namespace host_ops;
  registry.Define("AsString")
      .Type("T", kMachineTypes | kComplexTypes | DType::kString | DType::kVariant)
      .Lacks("T", DType::kVariant)
      .Attr("precision", int64_t{-1})
      .Attr("scientific", false)
      .Attr("shortest", false)
      .Attr("width", int64_t{-1})
      .Attr("fill", std::string())
      .Input("input: T [...s]")
      .Output("output: string [...s]")
      .NoGradient()
      .RunOnHost(Checked(AsString));
  registry.Define("StringFormat")
      .Attr({.name = "T", .kind = AttrKind::kType, .is_list = true, .minimum = 0})
      .Attr("template", std::string("%s"))
      .Attr("placeholder", std::string("%s"))
      .Attr("summarize", int64_t{3})
      .Input("inputs: T")
      .Output("output: string []")
      .NoGradient()
      .RunOnHost(Checked(StringFormat));
  registry.Define("PrintV2")
      .Attr("output_stream", std::string("stderr"))
      .Attr("end", std::string("\n"))
      .Input("input: string")
      .Stateful()
      .RunOnHost(Checked(Print));
  registry.Define("Print")
      .Type("T")
      .Attr({.name = "U", .kind = AttrKind::kType, .is_list = true, .minimum = 0})
      .Attr("message", std::string())
      .Attr("first_n", int64_t{-1})
      .Attr("summarize", int64_t{3})
      .Input("input: T")
      .Input("data: U")
      .Output("output: T")
      .Stateful()
      .Shapes(LikeEachInput)
      .HostGradient(PassGradientThrough)
      .RunOnHost(Checked(PrintAndPass));
}

}  // namespace keen
