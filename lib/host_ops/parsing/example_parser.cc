#include "lib/host_ops/parsing/example_parser.h"

#include "absl/container/flat_hash_set.h"
#include "lib/host_ops/parsing/example_batch.h"
#include "lib/ops/shapes/shape_context.h"
#include "lib/support/string_elements.h"

namespace keen::host_ops {
namespace {

using records::FeatureMap;
using Keys = std::vector<absl::string_view>;

// The features that come from one map of the examples.
struct Section {
  FeatureMap map;
  const char* prefix;  // of the names of its arguments and attributes
  const char* dense_types;
};
constexpr Section kExample = {FeatureMap::kFeatures, "", "Tdense"};
constexpr Section kContext = {FeatureMap::kFeatures, "context_", "Tcontext_dense"};
constexpr Section kLists = {FeatureMap::kFeatureLists, "feature_list_", "feature_list_dense_types"};
constexpr char kAssumedEmpty[] = "feature_list_dense_missing_assumed_empty";

std::vector<Section> SectionsOf(const ExampleForm& form) {
  return form.is_sequence ? std::vector{kContext, kLists} : std::vector{kExample};
}

int FindArgument(const std::vector<ArgDef>& arguments, absl::string_view name) {
  const auto found = std::ranges::find(arguments, name, &ArgDef::name);
  return found == arguments.end() ? -1 : static_cast<int>(found - arguments.begin());
}

// What the attributes say of a section.
struct Layout {
  Layout(const Signature& op, const Section& section) {
    const auto types = [&](const std::string& name) -> absl::Span<const DType> {
      if (op.op->FindAttr(name) == kNoAttr) return {};
      return op.attr<std::vector<DType>>(name);
    };
    const auto require_count = [&](const std::string& name, size_t count) {
      const int output = FindArgument(op.op->outputs, name);
      if (output < 0) return;
      const int length = Unwrap(ArgumentLength(*op.op, op.op->outputs[output], op.attrs));
      Require(length == count, name, " has ", length, " tensors, but there are ", count, " types");
    };
    const std::string prefix = section.prefix;
    sparse = types(prefix + "sparse_types");
    dense = types(section.dense_types);
    ragged = types(prefix + "ragged_value_types");
    splits = types(prefix + "ragged_split_types");
    shapes = op.attr<std::vector<PartialShape>>(prefix + "dense_shapes");
    has_lengths = FindArgument(op.op->outputs, prefix + "dense_lengths") >= 0;
    require_count(prefix + "sparse_indices", sparse.size());
    require_count(prefix + "dense_lengths", dense.size());
    Require(shapes.size() == dense.size(), prefix, "dense_shapes has ", shapes.size(),
            " shapes for ", dense.size(), " types");
    Require(splits.size() == ragged.size(), prefix, "ragged_split_types has ", splits.size(),
            " types; expected ", ragged.size());
  }

  absl::Span<const DType> sparse, dense, ragged, splits;
  absl::Span<const PartialShape> shapes;
  bool has_lengths;
};

class Parser {
 public:
  Parser(HostCall& call, const ExampleForm& form)
      : call_(call), batch_(call, Input(call, 0, form.lowest_rank, form.highest_rank), Names()) {}

  void Parse(const Section& section) {
    const Layout layout(call_.signature, section);
    const std::string prefix = section.prefix;
    std::vector<Column> columns;
    AddColumns(prefix + "sparse_keys", layout.sparse, columns);
    AddColumns(prefix + "dense_keys", layout.dense, columns);
    AddColumns(prefix + "ragged_keys", layout.ragged, columns);
    batch_.Read(section.map, absl::MakeSpan(columns));

    const absl::Span<const Column> all = columns;
    const absl::Span<const Column> dense = all.subspan(layout.sparse.size(), layout.dense.size());
    const absl::Span<const Column> ragged = all.last(layout.ragged.size());
    const bool has_steps = section.map == FeatureMap::kFeatureLists;
    AddSparse(all.first(layout.sparse.size()));
    if (has_steps) {
      AddDenseSteps(dense, layout);
    } else {
      AddDense(dense, layout, InputsNamed(prefix + "dense_defaults"));
    }
    for (const Column& column : ragged) results_.push_back(batch_.Values(column));
    for (size_t i = 0; has_steps && i < ragged.size(); ++i)
      results_.push_back(IntegerVector(layout.splits[i], ragged[i].step_splits));
    for (size_t i = 0; i < ragged.size(); ++i)
      results_.push_back(batch_.ValueSplits(ragged[i], layout.splits[i]));
    batch_.Finish();
    for (HostTensor& result : std::exchange(results_, {})) call_.Return(std::move(result));
  }

 private:
  // None if the op has no such argument.
  std::vector<HostTensor> InputsNamed(absl::string_view name) const {
    std::vector<HostTensor> tensors;
    const int argument = FindArgument(call_.signature.op->inputs, name);
    if (argument < 0) return tensors;
    const std::vector<int>& starts = call_.signature.input_starts;
    for (int i = starts[argument]; i < starts[argument + 1]; ++i)
      tensors.push_back(Unwrap(call_.inputs[i]->Evaluate()));
    return tensors;
  }

  std::optional<HostTensor> Names() const {
    for (const char* name : {"names", "debug_name"}) {
      if (const std::vector<HostTensor> names = InputsNamed(name); !names.empty()) return names[0];
    }
    return std::nullopt;
  }

  // From an attribute, a vector or a list of scalars.
  Keys KeysNamed(const std::string& name) {
    if (call_.signature.op->FindAttr(name) != kNoAttr) {
      const auto& keys = call_.signature.attr<std::vector<std::string>>(name);
      return {keys.begin(), keys.end()};
    }
    Keys keys;
    for (const HostTensor& tensor : InputsNamed(name)) {
      for (int64_t i = 0; i < tensor.type.element_count(); ++i) keys.push_back(StringAt(tensor, i));
      key_tensors_.push_back(tensor);
    }
    return keys;
  }

  void AddColumns(const std::string& name, absl::Span<const DType> dtypes,
                  std::vector<Column>& columns) {
    const Keys keys = KeysNamed(name);
    Require(keys.size() == dtypes.size(), name, " has ", keys.size(), " keys for ", dtypes.size(),
            " types");
    for (size_t i = 0; i < keys.size(); ++i) columns.push_back({keys[i], dtypes[i]});
  }

  void AddSparse(absl::Span<const Column> columns) {
    results_.resize(3 * columns.size());
    for (size_t i = 0; i < columns.size(); ++i) {
      for (size_t part = 0; HostTensor& tensor : batch_.Sparse(columns[i]))
        results_[part++ * columns.size() + i] = std::move(tensor);
    }
  }

  static DimSpan SizesOf(const Column& column, const PartialShape& shape) {
    Require(shape.has_rank, "the shape of \"", column.key, "\" has an unknown rank");
    return shape.sizes;
  }

  void AddDense(absl::Span<const Column> columns, const Layout& layout,
                const std::vector<HostTensor>& defaults) {
    for (size_t i = 0; i < columns.size(); ++i) {
      const DimSpan shape = SizesOf(columns[i], layout.shapes[i]);
      results_.push_back(!shape.empty() && shape[0] < 0
                             ? batch_.Padded(columns[i], shape.subspan(1), defaults[i])
                             : batch_.Dense(columns[i], shape, defaults[i]));
    }
  }

  // The newest op has a flag for each column, and the others a list of keys.
  std::vector<bool> MayBeMissing(absl::Span<const Column> columns) {
    std::vector<bool> flags(columns.size());
    const std::vector<HostTensor> given = InputsNamed(kAssumedEmpty);
    if (!given.empty() && given[0].type.dtype == DType::kBool) {
      Require(given[0].type.element_count() == std::ssize(columns), kAssumedEmpty, " has shape ",
              given[0].type.shape, "; expected [", columns.size(), "]");
      std::copy_n(given[0].data<bool>(), flags.size(), flags.begin());
      return flags;
    }
    const Keys keys = KeysNamed(kAssumedEmpty);
    const absl::flat_hash_set<absl::string_view> optional(keys.begin(), keys.end());
    for (size_t i = 0; i < columns.size(); ++i) flags[i] = optional.contains(columns[i].key);
    return flags;
  }

  void AddDenseSteps(absl::Span<const Column> columns, const Layout& layout) {
    const std::vector<bool> may_be_missing = MayBeMissing(columns);
    for (size_t i = 0; i < columns.size(); ++i) {
      results_.push_back(
          batch_.DenseSteps(columns[i], SizesOf(columns[i], layout.shapes[i]), may_be_missing[i]));
    }
    if (!layout.has_lengths) return;
    for (const Column& column : columns) results_.push_back(batch_.StepCounts(column));
  }

  HostCall& call_;
  ExampleBatch batch_;
  std::vector<HostTensor> key_tensors_;  // which the columns' keys point into
  std::vector<HostTensor> results_;
};

}  // namespace

void StateExampleShapes(const ExampleForm& form, ShapeContext& op) {
  PartialShape batch = op.shape(0);
  if (form.lowest_rank == form.highest_rank) batch = Unwrap(Merge(batch, OfRank(form.lowest_rank)));
  const auto repeat = [&](size_t count, const PartialShape& shape) {
    for (size_t i = 0; i < count; ++i) op.Return(shape);
  };
  for (const Section& section : SectionsOf(form)) {
    const Layout layout(op.signature(), section);
    const int step_axes = section.map == FeatureMap::kFeatureLists ? 1 : 0;
    const Size rank = RankOf(batch) + step_axes + 1;
    repeat(layout.sparse.size(), OfSizes({Size(), rank}));
    repeat(layout.sparse.size(), OfRank(1));
    repeat(layout.sparse.size(), OfSizes({rank}));
    for (const PartialShape& shape : layout.shapes)
      op.Return(Concatenated({batch, OfRank(step_axes), shape}));
    if (layout.has_lengths) repeat(layout.dense.size(), batch);
    repeat(layout.ragged.size(), OfRank(1));
    repeat(layout.ragged.size(), OfSizes({SizeAt(batch, 0) + 1}));
    repeat(layout.ragged.size() * step_axes, OfRank(1));
  }
}

void ParseExamples(const ExampleForm& form, HostCall& call) {
  Parser parser(call, form);
  for (const Section& section : SectionsOf(form)) parser.Parse(section);
}

}  // namespace keen::host_ops
