// Joining, measuring, matching, rewriting and encoding strings.
#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "lib/host_ops/families.h"
#include "lib/host_ops/string_call.h"
#include "lib/ops/shapes/scalar_or_same.h"
#include "re2/re2.h"
#include "unicode/utf8.h"

namespace keen::host_ops {
namespace {

void StringJoin(HostCall& call) {
  std::vector<HostTensor> inputs;
  Dims shape;
  for (const Tensor* input : call.inputs) {
    const Dims& own = input->type.shape;
    if (shape.empty()) shape = own;
    Require(own.empty() || own == shape, "inputs have shapes ", shape, " and ", own,
            "; expected scalars or one shape");
    inputs.push_back(Unwrap(input->Evaluate()));
  }
  const auto& separator = call.signature.attr<std::string>("separator");
  ReturnStrings(call, shape, [&](int64_t i) {
    return absl::StrJoin(inputs, separator, [i](std::string* text, const HostTensor& input) {
      absl::StrAppend(text, StringAt(input, input.type.rank() == 0 ? 0 : i));
    });
  });
}

// As in TensorFlow, the empty strings at the start of a segment get no separators.
void JoinSegments(HostCall& call) {
  const HostTensor inputs = Input(call, 0);
  const HostTensor ids = Input(call, 1, 1);
  const int64_t count = Unwrap(call.IntegerInput(2));
  const DimSpan sizes = inputs.type.shape;
  Require(sizes.subspan(0, ids.type.rank()) == DimSpan(ids.type.shape), "segment_ids has shape ",
          ids.type.shape, "; expected the start of ", sizes);
  Dims shape = {count};
  shape.insert(shape.end(), sizes.begin() + ids.type.rank(), sizes.end());
  const HostTensor joined = Allocate(DType::kString, shape);
  const int64_t width = ElementCount(sizes.subspan(ids.type.rank()));
  const auto& separator = call.signature.attr<std::string>("separator");
  std::vector<std::string> texts(joined.type.element_count());
  for (int64_t i = 0; i < ids.type.element_count(); ++i) {
    const auto id = ids.At<int64_t>(i);
    Require(id >= 0 && id < count, "segment_ids has ", id, "; expected 0 to below ", count);
    for (int64_t j = 0; j < width; ++j) {
      std::string& text = texts[id * width + j];
      if (!text.empty()) text += separator;
      absl::StrAppend(&text, StringAt(inputs, i * width + j));
    }
  }
  for (int64_t i = 0; i < std::ssize(texts); ++i) SetString(joined, i, texts[i]);
  call.Return(joined);
}

void StringLength(HostCall& call) {
  const HostTensor input = Input(call, 0);
  const bool counts_bytes = call.signature.attr<std::string>("unit") == "BYTE";
  const auto starts_character = [](char byte) { return !U8_IS_TRAIL(byte); };
  const HostTensor lengths = Allocate(DType::kI32, input.type.shape);
  for (int64_t i = 0, count = input.type.element_count(); i < count; ++i) {
    const absl::string_view text = StringAt(input, i);
    lengths.data<int32_t>()[i] = static_cast<int32_t>(
        counts_bytes ? std::ssize(text) : std::ranges::count_if(text, starts_character));
  }
  call.Return(lengths);
}

void Replace(HostCall& call, const std::string& pattern, const std::string& rewrite) {
  const RE2 regex(pattern, RE2::Quiet);
  Require(regex.ok(), "pattern is not valid: ", regex.error());
  const bool is_global = call.signature.attr<bool>("replace_global");
  MapStrings(call, [&](absl::string_view input) {
    std::string text(input);
    if (is_global) {
      RE2::GlobalReplace(&text, regex, rewrite);
    } else {
      RE2::Replace(&text, regex, rewrite);
    }
    return text;
  });
}

void RegexReplace(HostCall& call) { Replace(call, StringInput(call, 1), StringInput(call, 2)); }

void StaticRegexReplace(HostCall& call) {
  Replace(call, call.signature.attr<std::string>("pattern"),
          call.signature.attr<std::string>("rewrite"));
}

void Match(HostCall& call, const std::string& pattern) {
  const RE2 regex(pattern, RE2::Quiet);
  Require(regex.ok(), "pattern is not valid: ", regex.error());
  const HostTensor input = Input(call, 0);
  const HostTensor matches = Allocate(DType::kBool, input.type.shape);
  for (int64_t i = 0, count = input.type.element_count(); i < count; ++i)
    matches.data<bool>()[i] = RE2::FullMatch(
        std::string_view(StringAt(input, i).data(), StringAt(input, i).size()), regex);
  call.Return(matches);
}

void Strip(HostCall& call) {
  MapStrings(call,
             [](absl::string_view text) { return std::string(absl::StripAsciiWhitespace(text)); });
}

void EncodeBase64(HostCall& call) {
  const bool pads = call.signature.attr<bool>("pad");
  MapStrings(call, [pads](absl::string_view bytes) {
    std::string text = absl::WebSafeBase64Escape(bytes);
    if (pads) text.append(-text.size() % 4, '=');
    return text;
  });
}

std::string FromBase64(absl::string_view text) {
  if (text.size() % 4 == 0 && absl::ConsumeSuffix(&text, "=")) absl::ConsumeSuffix(&text, "=");
  // Abseil would skip white space.
  const auto is_digit = [](char c) { return absl::ascii_isalnum(c) || c == '-' || c == '_'; };
  std::string bytes;
  if (!std::ranges::all_of(text, is_digit) || !absl::WebSafeBase64Unescape(text, &bytes)) {
    ops::Fail(absl::StatusCode::kInvalidArgument, "the string that starts \"",
              absl::CEscape(text.substr(0, 32)), "\" is not web-safe Base64");
  }
  return bytes;
}

}  // namespace
}  // namespace keen::host_ops

namespace keen {

void DefineStringOps(OpRegistry& registry) {
  using namespace host_ops;
  const auto define = [&](absl::string_view name, absl::string_view output = "output: string") {
    return registry.Define(name)
        .Input("input: string")
        .Output(output)
        .Shapes(LikeFirstInput)
        .NoGradient();
  };
  registry.Define("StringJoin")
      .Count("N", 0)
      .Attr("separator", std::string())
      .Input("inputs: N * string")
      .Output("output: string")
      .NoGradient()
      .Shapes(ScalarOrSameInputs)
      .RunOnHost(Checked(StringJoin));
  registry.Define("UnsortedSegmentJoin")
      .Attr("separator", std::string())
      .Type("Tindices", kIndexTypes)
      .Type("Tnumsegments", kIndexTypes, DType::kI32)
      .Input("inputs: string")
      .Input("segment_ids: Tindices")
      .Input("num_segments: Tnumsegments")
      .Output("output: string")
      .NoGradient()
      .Shapes([](ShapeContext& op) {
        if (!op.rank(1).is_known()) return;
        op.Return(Concatenated({OfSizes({op.Int(2)}), Subshape(op.shape(0), *op.rank(1))}));
      })
      .RunOnHost(Checked(JoinSegments));
  define("StringLength", "output: i32")
      .Choice("unit", {"BYTE", "UTF8_CHAR"})
      .RunOnHost(Checked(StringLength));
  define("RegexReplace")
      .Attr("replace_global", true)
      .Input("pattern: string")
      .Input("rewrite: string")
      .RunOnHost(Checked(RegexReplace));
  define("StaticRegexReplace")
      .Attr({.name = "pattern", .kind = AttrKind::kString})
      .Attr({.name = "rewrite", .kind = AttrKind::kString})
      .Attr("replace_global", true)
      .RunOnHost(Checked(StaticRegexReplace));
  define("RegexFullMatch", "output: bool")
      .Input("pattern: string")
      .RunOnHost(Checked([](HostCall& call) { Match(call, StringInput(call, 1)); }));
  define("StaticRegexFullMatch", "output: bool")
      .Attr({.name = "pattern", .kind = AttrKind::kString})
      .RunOnHost(Checked(
          [](HostCall& call) { Match(call, call.signature.attr<std::string>("pattern")); }));
  define("StringStrip").RunOnHost(Checked(Strip));
  define("EncodeBase64").Attr("pad", false).RunOnHost(Checked(EncodeBase64));
  define("DecodeBase64").RunOnHost(Checked([](HostCall& call) { MapStrings(call, FromBase64); }));
}

}  // namespace keen
