// The signatures of the ops that parse tf.train.Example and SequenceExample.
#include "absl/strings/str_split.h"
#include "lib/host_ops/checked_call.h"
#include "lib/host_ops/families.h"
#include "lib/host_ops/parsing/example_parser.h"

namespace keen::host_ops {
namespace {

constexpr DTypeSet kFeatureTypes = {DType::kF32, DType::kI64, DType::kString};

// Adds attributes whose names say what they are. Those of the ops on sequences have defaults.
void AddAttrs(OpDefBuilder op, bool is_sequence, absl::string_view names) {
  for (const absl::string_view name : absl::StrSplit(names, ' ')) {
    AttrDef attr{.name = std::string(name), .is_list = true, .minimum = 0};
    if (attr.name.starts_with("N") || attr.name.starts_with("num_")) {
      attr.is_list = false;
    } else if (attr.name.starts_with("T") || attr.name.ends_with("_types")) {
      attr.kind = AttrKind::kType;
      attr.allowed_dtypes = attr.name.ends_with("split_types") ? kIndexTypes : kFeatureTypes;
    } else {
      attr.kind = attr.name.ends_with("_shapes") ? AttrKind::kShape : AttrKind::kString;
    }
    if (is_sequence && attr.kind != AttrKind::kString)
      attr.default_value = attr.is_list ? EmptyList(attr.kind) : int64_t{0};
    op.Attr(std::move(attr));
  }
}

OpDefBuilder Define(OpRegistry& registry, absl::string_view name, const ExampleForm& form,
                    absl::string_view attrs) {
  OpDefBuilder op = registry.Define(name);
  AddAttrs(op, form.is_sequence, attrs);
  op.Input("serialized: string")
      .NoGradient()
      .Shapes([form](ShapeContext& context) { StateExampleShapes(form, context); })
      .RunOnHost(Checked([form](HostCall& call) { ParseExamples(form, call); }));
  return op;
}

// The sparse and the dense results of one map.
void AddOutputs(OpDefBuilder op, absl::string_view prefix, absl::string_view sparse_count,
                absl::string_view dense_types) {
  op.Output(absl::StrCat(prefix, "sparse_indices: ", sparse_count, " * i64"))
      .Output(absl::StrCat(prefix, "sparse_values: ", prefix, "sparse_types"))
      .Output(absl::StrCat(prefix, "sparse_shapes: ", sparse_count, " * i64"))
      .Output(absl::StrCat(prefix, "dense_values: ", dense_types));
}

void DefineForExamples(OpRegistry& registry) {
  OpDefBuilder batch = Define(registry, "ParseExample", {1, 1, false},
                              "Nsparse Ndense sparse_types Tdense dense_shapes");
  batch.Input("names: string")
      .Input("sparse_keys: Nsparse * string")
      .Input("dense_keys: Ndense * string")
      .Input("dense_defaults: Tdense");
  AddOutputs(batch, "", "Nsparse", "Tdense");

  OpDefBuilder single =
      Define(registry, "ParseSingleExample", {0, 0, false},
             "num_sparse sparse_keys dense_keys sparse_types Tdense dense_shapes");
  single.Input("dense_defaults: Tdense");
  AddOutputs(single, "", "num_sparse", "Tdense");

  OpDefBuilder either =
      Define(registry, "ParseExampleV2", {0, 1, false},
             "Tdense num_sparse sparse_types ragged_value_types ragged_split_types dense_shapes");
  either.Input("names: string")
      .Input("sparse_keys: string")
      .Input("dense_keys: string")
      .Input("ragged_keys: string")
      .Input("dense_defaults: Tdense");
  AddOutputs(either, "", "num_sparse", "Tdense");
  either.Output("ragged_values: ragged_value_types")
      .Output("ragged_row_splits: ragged_split_types");
}

void DefineForSequences(OpRegistry& registry) {
  const auto add_context = [](OpDefBuilder op) {
    AddOutputs(op, "context_", "Ncontext_sparse", "Tcontext_dense");
  };
  const auto add_lists = [](OpDefBuilder op) {
    AddOutputs(op, "feature_list_", "Nfeature_list_sparse", "feature_list_dense_types");
  };
  const std::string old_attrs =
      "Ncontext_sparse Ncontext_dense Nfeature_list_sparse Nfeature_list_dense "
      "context_sparse_types Tcontext_dense feature_list_dense_types context_dense_shapes "
      "feature_list_sparse_types feature_list_dense_shapes";

  OpDefBuilder batch =
      Define(registry, "ParseSequenceExample", {1, 1, true},
             "feature_list_dense_missing_assumed_empty context_sparse_keys context_dense_keys "
             "feature_list_sparse_keys feature_list_dense_keys " +
                 old_attrs);
  batch.Input("debug_name: string").Input("context_dense_defaults: Tcontext_dense");
  add_context(batch);
  add_lists(batch);
  batch.Output("feature_list_dense_lengths: Nfeature_list_dense * i64");

  OpDefBuilder single = Define(registry, "ParseSingleSequenceExample", {0, 0, true}, old_attrs);
  single.Input("feature_list_dense_missing_assumed_empty: string")
      .Input("context_sparse_keys: Ncontext_sparse * string")
      .Input("context_dense_keys: Ncontext_dense * string")
      .Input("feature_list_sparse_keys: Nfeature_list_sparse * string")
      .Input("feature_list_dense_keys: Nfeature_list_dense * string")
      .Input("context_dense_defaults: Tcontext_dense")
      .Input("debug_name: string");
  add_context(single);
  add_lists(single);

  OpDefBuilder either =
      Define(registry, "ParseSequenceExampleV2", {0, 1, true},
             "Ncontext_sparse Tcontext_dense context_sparse_types context_ragged_value_types "
             "context_ragged_split_types context_dense_shapes Nfeature_list_sparse "
             "Nfeature_list_dense feature_list_dense_types feature_list_sparse_types "
             "feature_list_ragged_value_types feature_list_ragged_split_types "
             "feature_list_dense_shapes");
  either.Input("debug_name: string")
      .Input("context_sparse_keys: string")
      .Input("context_dense_keys: string")
      .Input("context_ragged_keys: string")
      .Input("feature_list_sparse_keys: string")
      .Input("feature_list_dense_keys: string")
      .Input("feature_list_ragged_keys: string")
      .Input("feature_list_dense_missing_assumed_empty: bool")
      .Input("context_dense_defaults: Tcontext_dense");
  add_context(either);
  either.Output("context_ragged_values: context_ragged_value_types")
      .Output("context_ragged_row_splits: context_ragged_split_types");
  add_lists(either);
  either.Output("feature_list_dense_lengths: Nfeature_list_dense * i64")
      .Output("feature_list_ragged_values: feature_list_ragged_value_types")
      .Output("feature_list_ragged_outer_splits: feature_list_ragged_split_types")
      .Output("feature_list_ragged_inner_splits: feature_list_ragged_split_types");
}

}  // namespace
}  // namespace keen::host_ops

namespace keen {

void DefineExampleOps(OpRegistry& registry) {
  host_ops::DefineForExamples(registry);
  host_ops::DefineForSequences(registry);
}

}  // namespace keen
