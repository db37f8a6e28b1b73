#include "lib/ops/shapes/shape_pattern.h"

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "lib/ops/builder/require.h"

namespace keen {
namespace {

using absl::ConsumePrefix;
using absl::string_view;
using Items = absl::InlinedVector<string_view, 6>;

constexpr string_view kRun = "...";

// The parts of "[a, min(b, c)]" between its outer commas.
Items SplitItems(string_view pattern) {
  Items items;
  int depth = 0;
  for (size_t start = 1, i = 0; i < pattern.size(); ++i) {
    const char c = pattern[i];
    depth += static_cast<int>(c == '(' || c == '[') - static_cast<int>(c == ')' || c == ']');
    if ((depth == 0 && i > start) || (depth == 1 && c == ',')) {
      items.push_back(absl::StripAsciiWhitespace(pattern.substr(start, i - start)));
      start = i + 1;
    }
  }
  return items;
}

bool IsNameCharacter(char c) { return absl::ascii_isalnum(c) || c == '_'; }

string_view TakeWord(string_view& text) {
  text = absl::StripLeadingAsciiWhitespace(text);
  const string_view word =
      text.substr(0, std::ranges::find_if_not(text, IsNameCharacter) - text.begin());
  text.remove_prefix(word.size());
  return word;
}

bool Take(string_view& text, string_view symbol) {
  text = absl::StripLeadingAsciiWhitespace(text);
  return ConsumePrefix(&text, symbol);
}

// What the names of one node's patterns stand for.
class Names {
 public:
  explicit Names(const ShapeContext& op) : op_(op), def_(*op.signature().op) {}

  // False if the shape does not fit.
  bool Match(string_view pattern, const PartialShape& shape) {
    if (!shape.has_rank) return true;
    const Items items = SplitItems(pattern);
    const int64_t spare = std::ssize(shape.sizes) - std::ssize(items);
    const bool has_run = absl::StrContains(pattern, kRun);
    if (has_run ? spare < -1 : spare != 0) return false;
    int64_t axis = 0;
    for (string_view item : items) {
      const bool is_run = ConsumePrefix(&item, kRun);
      const int64_t end = axis + 1 + (is_run ? spare : 0);
      const PartialShape expected = is_run ? Run(item) : OfSizes({Sum(string_view(item))});
      absl::StatusOr<PartialShape> merged = Merge(expected, Subshape(shape, axis, end));
      if (!merged.ok()) return false;
      if (!item.empty() && item != "?") bound_[item] = *std::move(merged);
      axis = end;
    }
    return true;
  }

  PartialShape Evaluate(string_view pattern) const {
    PartialShape shape = OfRank(0);
    for (string_view item : SplitItems(pattern)) {
      const bool is_run = ConsumePrefix(&item, kRun);
      shape = Concatenated({shape, is_run ? Run(item) : OfSizes({Sum(string_view(item))})});
    }
    return shape;
  }

 private:
  const ValueInfo* FindInput(string_view name) const {
    const auto found = std::ranges::find(def_.inputs, name, &ArgDef::name);
    if (found == def_.inputs.end()) return nullptr;
    const auto tensors = op_.input_list(static_cast<int>(found - def_.inputs.begin()));
    return tensors.empty() ? nullptr : tensors.data();
  }

  template <typename T>
  const T* FindAttr(string_view name) const {
    const int attr = def_.FindAttr(name);
    return attr == kNoAttr ? nullptr : std::get_if<T>(&op_.signature().attrs[attr]);
  }

  PartialShape Run(string_view name) const {
    if (const auto found = bound_.find(name); found != bound_.end()) return found->second;
    if (const ValueInfo* input = FindInput(name)) return input->AsShape();
    if (const auto* shape = FindAttr<PartialShape>(name)) return *shape;
    const auto* list = FindAttr<Dims>(name);
    return list == nullptr ? PartialShape{}
                           : OfSizes(std::vector<Size>(list->begin(), list->end()));
  }

  Size Element(string_view name, int64_t index) const {
    if (const ValueInfo* input = FindInput(name)) return input->Element(index);
    if (const auto* number = FindAttr<int64_t>(name)) return *number;
    return SizeAt(Run(name), index);
  }

  // The grammar of sizes. Each function consumes what it reads.
  Size Sum(string_view&& text) const { return Sum(text); }
  Size Sum(string_view& text) const {
    for (Size sum = Product(text);;) {
      if (Take(text, "+")) {
        sum = sum + Product(text);
      } else if (Take(text, "-")) {
        sum = sum - Product(text);
      } else {
        return sum;
      }
    }
  }

  Size Product(string_view& text) const {
    for (Size product = Factor(text);;) {
      if (Take(text, "*")) {
        product = product * Factor(text);
      } else if (Take(text, "/")) {
        product = product / Factor(text);
      } else {
        return product;
      }
    }
  }

  Size Factor(string_view& text) const {
    const string_view word = TakeWord(text);
    if (int64_t number = 0; absl::SimpleAtoi(word, &number)) return number;
    if (Take(text, "[")) {
      const Size index = Sum(text);
      Take(text, "]");
      return Element(word, index.value_or(INT64_MAX));
    }
    if (!Take(text, "(")) return Element(word, 0);
    Size result;
    if (word != "rank") {
      result = Sum(text);
      if (Take(text, ",")) result = (word == "min" ? Least : Greatest)(result, Sum(text));
    } else if (const ValueInfo* input = FindInput(TakeWord(text))) {
      result = RankOf(input->shape);
    }
    Take(text, ")");
    return result;
  }

  const ShapeContext& op_;
  const OpDef& def_;
  absl::flat_hash_map<string_view, PartialShape> bound_;  // A single size is a shape of rank 1.
};

std::string DescribePatterns(const ShapeContext& op, int last) {
  std::string text;
  for (int argument = 0; argument <= last; ++argument) {
    const ArgDef& def = op.signature().op->inputs[argument];
    if (def.shape.empty() || op.input_list(argument).empty()) continue;
    absl::StrAppend(&text, text.empty() ? "" : ", ", def.name, " ", def.shape);
    if (argument < last) absl::StrAppend(&text, " (which is ", ToString(op.shape(argument)), ")");
  }
  return text;
}

}  // namespace

void ApplyShapePatterns(ShapeContext& op) {
  const OpDef& def = *op.signature().op;
  Names names(op);
  for (int argument = 0; argument < def.inputs.size(); ++argument) {
    const ArgDef& input = def.inputs[argument];
    if (input.shape.empty()) continue;
    for (const ValueInfo& tensor : op.input_list(argument)) {
      if (names.Match(input.shape, tensor.shape)) continue;
      ops::Fail(absl::StatusCode::kInvalidArgument, input.name, " has shape ",
                ToString(tensor.shape), "; expected ", DescribePatterns(op, argument));
    }
  }
  absl::Span<ValueInfo> rest = op.outputs();
  for (const ArgDef& output : def.outputs) {
    const int length = ops::Unwrap(ArgumentLength(def, output, op.signature().attrs));
    if (!output.shape.empty()) {
      const PartialShape shape = names.Evaluate(output.shape);
      for (ValueInfo& tensor : rest.first(length)) tensor.shape = shape;
    }
    rest.remove_prefix(length);
  }
}

}  // namespace keen
