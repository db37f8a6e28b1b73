// tfjs-node's tests match the wording of the messages about arrows, counts and dimensions.
#include "lib/ops/math/einsum_equation.h"

#include <algorithm>
#include <string>

#include "absl/strings/escaping.h"
#include "absl/strings/str_split.h"
#include "lib/ops/builder/require.h"

namespace keen::ops {
namespace {

constexpr absl::string_view kEllipsis = "...";
// Three terms of the highest rank, with their ellipses and separators.
constexpr size_t kMaxLength = 3 * (kMaxRank + kEllipsis.size() + 1);

std::string Quote(absl::string_view text) { return absl::StrCat("'", absl::CHexEscape(text), "'"); }
std::string QuoteLabel(int64_t label) { return Quote(std::string(1, static_cast<char>(label))); }

// What the equation says of one tensor.
class Subscripts {
 public:
  explicit Subscripts(absl::string_view text) : ellipsis_(text.find(kEllipsis)) {
    std::string letters(text);
    if (has_ellipsis()) letters.erase(ellipsis_, kEllipsis.size());
    Require(letters.find('.') == std::string::npos, Quote(text),
            " has stray dots; expected at most one '...'");
    for (unsigned char letter : letters) letters_.push_back(letter);
  }

  bool has_ellipsis() const { return ellipsis_ != absl::string_view::npos; }
  int64_t letter_count() const { return std::ssize(letters_); }

  Dims Labels(int64_t ellipsis_rank) const {
    Dims labels = letters_;
    for (int64_t i = 1; i <= ellipsis_rank; ++i) labels.insert(labels.begin() + ellipsis_, -i);
    return labels;
  }

 private:
  size_t ellipsis_;
  Dims letters_;
};

// Returns the shape of the operand's ellipsis.
Dims AddInput(EinsumEquation& equation, absl::string_view text, DimSpan shape) {
  const Subscripts subscripts(text);
  const int64_t spare = std::ssize(shape) - subscripts.letter_count();
  Require(subscripts.has_ellipsis() ? spare >= 0 : spare == 0, "input ", equation.inputs.size(),
          " has shape ", shape, ", but ", Quote(text), " names ", subscripts.letter_count(),
          " axes");
  const Dims& labels = equation.inputs.emplace_back(subscripts.Labels(spare));
  Dims ellipsis;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (labels[axis] < 0) {
      ellipsis.push_back(shape[axis]);
      continue;
    }
    int64_t& size = equation.sizes.emplace(labels[axis], shape[axis]).first->second;
    if (size < 0) size = shape[axis];
    Require(shape[axis] < 0 || size == shape[axis], "expected dimension ", size, " at axis ", axis,
            " of the input shaped ", shape, ", as label ", QuoteLabel(labels[axis]),
            " has elsewhere");
  }
  return ellipsis;
}

}  // namespace

EinsumEquation EinsumEquation::Parse(absl::string_view text, absl::Span<const DimSpan> operands) {
  Require(text.size() <= kMaxLength, "the equation has ", text.size(), " bytes; expected at most ",
          kMaxLength);
  const std::vector<absl::string_view> sides = absl::StrSplit(text, "->");
  Require(sides.size() == 2, "Expecting exactly one '->' in the equation ", Quote(text));
  const std::vector<absl::string_view> terms = absl::StrSplit(sides[0], ',');
  Require(terms.size() <= 2, "Expecting 1 or 2 inputs, but ", Quote(text), " has ", terms.size());
  Require(terms.size() == operands.size(), "Expected ", terms.size(),
          " inputs but got: ", operands.size(), ", for the equation ", Quote(text));

  EinsumEquation equation;
  Dims ellipsis;
  for (size_t i = 0; i < terms.size(); ++i) {
    ellipsis =
        Unwrap(Broadcasted({true, ellipsis}, {true, AddInput(equation, terms[i], operands[i])}))
            .sizes;
  }
  const int64_t rank = std::ssize(ellipsis);
  for (int64_t axis = 0; axis < rank; ++axis) equation.sizes[axis - rank] = ellipsis[axis];

  const Subscripts output(sides[1]);
  Require(output.has_ellipsis() || rank == 0, "the inputs' '...' stands for ", ellipsis,
          "; expected '...' in the output of ", Quote(text), " too");
  equation.output = output.Labels(rank);
  for (int64_t label : equation.output) {
    Require(equation.sizes.contains(label), "the output of ", Quote(text), " has the label ",
            QuoteLabel(label), ", which no input has");
  }
  return equation;
}

PartialShape EinsumShape(absl::string_view text, absl::Span<const ValueInfo> operands) {
  const std::vector<absl::string_view> terms = absl::StrSplit(text.substr(0, text.find("->")), ',');
  if (terms.size() != operands.size() || text.size() > kMaxLength) return {};
  std::vector<Dims> shapes;
  for (size_t i = 0; i < terms.size(); ++i) {
    const Subscripts subscripts(terms[i]);
    const PartialShape& shape = operands[i].shape;
    if (!shape.has_rank && subscripts.has_ellipsis()) return {};
    shapes.push_back(shape.has_rank ? shape.sizes : Dims(subscripts.letter_count(), -1));
  }
  const auto equation =
      EinsumEquation::Parse(text, std::vector<DimSpan>(shapes.begin(), shapes.end()));
  PartialShape result = OfRank(0);
  for (const int64_t label : equation.output) result.sizes.push_back(equation.sizes.at(label));
  return result;
}

}  // namespace keen::ops
