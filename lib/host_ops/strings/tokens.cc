// Cutting strings into words, n-grams and substrings, and putting them together again.
#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "lib/host_ops/families.h"
#include "lib/host_ops/row_splits.h"
#include "lib/host_ops/string_call.h"
#include "lib/ops/shapes/shape_context.h"
#include "unicode/utf8.h"

namespace keen::host_ops {
namespace {

using Text = absl::string_view;
using Texts = std::vector<Text>;

// As a sparse matrix, with a row for each string.
void ReturnTokens(HostCall& call, absl::FunctionRef<Texts(Text)> split) {
  const HostTensor input = Input(call, 0, 1, 1);
  Texts tokens;
  Dims indices;
  int64_t widest = 0;
  for (int64_t row = 0; row < input.type.shape[0]; ++row) {
    int64_t column = 0;
    for (const Text token : split(StringAt(input, row))) {
      tokens.push_back(token);
      indices.insert(indices.end(), {row, column++});
    }
    widest = std::max(widest, column);
  }
  call.Return({{DType::kI64, {std::ssize(tokens), 2}}, IntegerVector(DType::kI64, indices).buffer});
  ReturnStrings(call, {std::ssize(tokens)}, [&](int64_t i) { return std::string(tokens[i]); });
  call.Return(IntegerVector(DType::kI64, {input.type.shape[0], widest}));
}

void SplitAtAny(HostCall& call) {
  const std::string delimiters = StringInput(call, 1);
  const bool skips_empty = call.signature.attr<bool>("skip_empty");
  ReturnTokens(call, [&](Text text) -> Texts {
    if (text.empty()) return {};
    return absl::StrSplit(text, absl::ByAnyChar(delimiters),
                          [&](Text token) { return !skips_empty || !token.empty(); });
  });
}

// As Python's str.split.
void SplitAtSeparator(HostCall& call) {
  const std::string separator = StringInput(call, 1);
  const auto given = call.signature.attr<int64_t>("maxsplit");
  const int limit = given > 0 ? static_cast<int>(std::min<int64_t>(given, INT32_MAX)) : INT32_MAX;
  ReturnTokens(call, [&](Text text) -> Texts {
    if (!separator.empty()) return absl::StrSplit(text, absl::MaxSplits(separator, limit));
    Texts words;
    for (text = absl::StripLeadingAsciiWhitespace(text); !text.empty();) {
      const size_t length = words.size() == limit
                                ? text.size()
                                : std::ranges::find_if(text, absl::ascii_isspace) - text.begin();
      words.push_back(text.substr(0, length));
      text = absl::StripLeadingAsciiWhitespace(text.substr(length));
    }
    return words;
  });
}

void NGrams(HostCall& call) {
  constexpr int64_t kMaxWidth = 1 << 16;
  const Signature& signature = call.signature;
  const HostTensor data = Input(call, 0, 1, 1);
  const Dims splits = RowSplits(*call.inputs[1], data.type.shape[0]);
  const auto pad_width = signature.attr<int64_t>("pad_width");
  std::vector<std::string> grams;
  Dims gram_splits = {0};
  for (size_t row = 0; row + 1 < splits.size(); ++row) {
    const int64_t length = splits[row + 1] - splits[row];
    const auto add_grams = [&](int64_t width, int64_t padding) {
      for (int64_t first = -padding; first + width <= length + padding; ++first) {
        Texts parts(width);
        for (int64_t i = first; i < first + width; ++i) {
          parts[i - first] = i >= 0 && i < length
                                 ? StringAt(data, splits[row] + i)
                                 : signature.attr<std::string>(i < 0 ? "left_pad" : "right_pad");
        }
        grams.push_back(absl::StrJoin(parts, signature.attr<std::string>("separator")));
      }
    };
    for (const int64_t width : signature.attr<Dims>("ngram_widths")) {
      Require(width > 0 && width <= kMaxWidth, "ngram_widths has ", width, "; expected 1 to ",
              kMaxWidth);
      add_grams(width, pad_width < 0 ? width - 1 : std::min(pad_width, width - 1));
    }
    if (signature.attr<bool>("preserve_short_sequences") && length > 0 &&
        std::ssize(grams) == gram_splits.back()) {
      Require(pad_width >= 0 && pad_width <= kMaxWidth, "pad_width is ", pad_width,
              "; to preserve a short row, expected 0 to ", kMaxWidth);
      add_grams(length + 2 * pad_width, pad_width);
    }
    gram_splits.push_back(std::ssize(grams));
  }
  ReturnStrings(call, {std::ssize(grams)}, [&](int64_t i) { return std::move(grams[i]); });
  ReturnSplits(call, gram_splits);
}

// The last of the reduced axes changes fastest within a result.
void ReduceJoin(HostCall& call) {
  const HostTensor input = Input(call, 0);
  const Dims& sizes = input.type.shape;
  Dims reduced = IntegersOf(Input(call, 1, 0, 1));
  std::vector<bool> is_reduced(sizes.size());
  for (int64_t& axis : reduced) {
    Require(axis >= -input.type.rank() && axis < input.type.rank(), "axis ", axis,
            " is not one of ", input.type);
    if (axis < 0) axis += input.type.rank();
    Require(!is_reduced[axis], "axis ", axis, " is given twice");
    is_reduced[axis] = true;
  }
  std::ranges::reverse(reduced);
  Dims kept;
  Dims shape;
  for (int axis = 0; axis < input.type.rank(); ++axis) {
    if (!is_reduced[axis]) kept.push_back(axis);
    if (!is_reduced[axis] || call.signature.attr<bool>("keep_dims"))
      shape.push_back(is_reduced[axis] ? 1 : sizes[axis]);
  }
  const Dims strides = RowMajorStrides(sizes);
  const auto offset = [&](const Dims& axes, int64_t index) {
    int64_t sum = 0;
    for (size_t i = axes.size(); i-- > 0; index /= sizes[axes[i]])
      sum += index % sizes[axes[i]] * strides[axes[i]];
    return sum;
  };
  ReturnStrings(call, shape, [&](int64_t result) {
    Texts parts(input.type.element_count() / ElementCount(shape));
    for (int64_t i = 0; i < std::ssize(parts); ++i)
      parts[i] = StringAt(input, offset(kept, result) + offset(reduced, i));
    return absl::StrJoin(parts, call.signature.attr<std::string>("separator"));
  });
}

void Substr(HostCall& call) {
  const bool counts_bytes = call.signature.attr<std::string>("unit") == "BYTE";
  Require(call.inputs[1]->type == call.inputs[2]->type, "pos is ", call.inputs[1]->type,
          ", but len is ", call.inputs[2]->type);
  const auto shape_of = [&](int input) {
    return Tensor::FromHost(IntegerVector(DType::kI64, call.inputs[input]->type.shape),
                            call.device);
  };
  const Tensor text_shape = shape_of(0);
  const Tensor position_shape = shape_of(1);
  const Tensor shape = Unwrap(call.Apply("BroadcastArgs", {&text_shape, &position_shape}));
  const auto broadcast = [&](int input) {
    return Unwrap(Unwrap(call.Apply("BroadcastTo", {call.inputs[input], &shape})).Evaluate());
  };
  const HostTensor texts = broadcast(0);
  const HostTensor positions = broadcast(1);
  const HostTensor lengths = broadcast(2);
  ReturnStrings(call, texts.type.shape, [&](int64_t i) {
    const Text text = StringAt(texts, i);
    Dims starts;
    for (size_t at = 0; at < text.size(); ++at) {
      if (counts_bytes || at == 0 || !U8_IS_TRAIL(text[at]))
        starts.push_back(static_cast<int64_t>(at));
    }
    const int64_t size = std::ssize(starts);
    starts.push_back(std::ssize(text));
    auto position = positions.At<int64_t>(i);
    Require(position >= -size && position <= size, "pos is ", position, ", but string ", i,
            " has length ", size);
    if (position < 0) position += size;
    const auto length = lengths.At<int64_t>(i);
    const int64_t end = length < 0 || length > size - position ? size : position + length;
    return std::string(text.substr(starts[position], starts[end] - starts[position]));
  });
}

AttrDef TextAttr(const char* name) { return {.name = name, .kind = AttrKind::kString}; }

}  // namespace
}  // namespace keen::host_ops

namespace keen {

void DefineTokenOps(OpRegistry& registry) {
  using namespace host_ops;
  const auto splitter = [&](absl::string_view name, absl::string_view separator) {
    return registry.Define(name)
        .Input("input: string")
        .Input(separator)
        .Output("indices: i64 [?, 2]")
        .Output("values: string [?]")
        .Output("shape: i64 [2]")
        .NoGradient();
  };
  splitter("StringSplit", "delimiter: string")
      .Attr("skip_empty", true)
      .RunOnHost(Checked(SplitAtAny));
  splitter("StringSplitV2", "sep: string")
      .Attr("maxsplit", int64_t{-1})
      .RunOnHost(Checked(SplitAtSeparator));
  WithSplitsType(registry.Define("StringNGrams"))
      .Attr(TextAttr("separator"))
      .Attr({.name = "ngram_widths", .is_list = true, .minimum = 0})
      .Attr(TextAttr("left_pad"))
      .Attr(TextAttr("right_pad"))
      .Attr({.name = "pad_width"})
      .Attr({.name = "preserve_short_sequences", .kind = AttrKind::kBool})
      .Input("data: string")
      .Input("data_splits: Tsplits [n]")
      .Output("ngrams: string [?]")
      .Output("ngrams_splits: Tsplits [n]")
      .RunOnHost(Checked(NGrams));
  registry.Define("ReduceJoin")
      .Attr("keep_dims", false)
      .Attr("separator", std::string())
      .Input("inputs: string")
      .Input("reduction_indices: i32")
      .Output("output: string")
      .NoGradient()
      .Shapes(ReduceFirstInput)
      .RunOnHost(Checked(ReduceJoin));
  registry.Define("Substr")
      .Type("T", kIndexTypes)
      .Choice("unit", {"BYTE", "UTF8_CHAR"})
      .Input("input: string")
      .Input("pos: T")
      .Input("len: T")
      .Output("output: string")
      .NoGradient()
      .Shapes([](ShapeContext& op) { op.Return(Unwrap(Broadcasted(op.shape(0), op.shape(1)))); })
      .RunOnHost(Checked(Substr));
}

}  // namespace keen
