// Feature crosses: for each example, every way to choose one value from each column, joined as text
// or hashed.
#include <farmhash.h>

#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "lib/host_ops/sparse/families.h"
#include "lib/host_ops/sparse/sparse_tensor.h"
#include "lib/host_ops/string_call.h"
#include "lib/host_ops/strings/sip_hash.h"
#include "lib/ops/shapes/shape_context.h"
#include "lib/support/elements.h"

namespace keen::host_ops {
namespace {

constexpr absl::string_view kSeparator = "_X_";

// The values of one feature, in a row for each example.
struct Column {
  int64_t length(int64_t row) const { return splits[row + 1] - splits[row]; }

  HostTensor values;
  Dims splits;
  bool is_sparse = false;
};

Dims ZeroSplits(int64_t rows) { return IntegersOf(Zeros(DType::kI64, {ops::AddSizes(rows, 1)})); }

// As in TensorFlow, the column ends at an element whose row is out of order.
Column SparseColumn(const Tensor& indices, const Tensor& values, const Tensor& shape) {
  const SparseTensor input(indices, values, shape);
  ops::RequireRank("a sparse column", input.shape(), 2, 2);
  Dims splits = ZeroSplits(input.shape()[0]);
  for (int64_t row = 0, i = 0; row < input.shape()[0]; ++row) {
    while (i < input.count() && input.indices()[i][0] == row) ++i;
    splits[row + 1] = i;
  }
  return {input.Values(), std::move(splits), true};
}

Column DenseColumn(const Tensor& input) {
  ops::RequireRank("a dense column", input.type.shape, 2, 2);
  Dims splits = ZeroSplits(input.type.shape[0]);
  for (int64_t row = 0; row < std::ssize(splits); ++row) splits[row] = row * input.type.shape[1];
  return {Unwrap(input.Evaluate()), std::move(splits)};
}

Column RaggedColumn(const Tensor& values, const Tensor& splits) {
  ops::RequireRank("the values of a ragged column", values.type.shape, 1, 1);
  return {Unwrap(values.Evaluate()), RowSplits(splits, values.type.shape[0])};
}

TensorRefs ListInput(const HostCall& call, int argument) {
  const std::vector<int>& starts = call.signature.input_starts;
  return call.inputs.subspan(starts[argument], starts[argument + 1] - starts[argument]);
}

// From the lists of sparse indices, values and shapes and of dense columns, in that order.
std::vector<Column> SparseAndDenseColumns(const HostCall& call, int first_argument) {
  const TensorRefs indices = ListInput(call, first_argument);
  const TensorRefs values = ListInput(call, first_argument + 1);
  Require(values.size() == indices.size(), "there are ", values.size(), " lists of values for ",
          indices.size(), " sparse columns");
  std::vector<Column> columns;
  columns.reserve(call.inputs.size());
  for (size_t i = 0; i < indices.size(); ++i) {
    columns.push_back(
        SparseColumn(*indices[i], *values[i], *ListInput(call, first_argument + 2)[i]));
  }
  for (const Tensor* input : ListInput(call, first_argument + 3))
    columns.push_back(DenseColumn(*input));
  return columns;
}

// Mixes a fingerprint into another, with the steps of MurmurHash2.
uint64_t Mix(uint64_t seed, uint64_t next) {
  constexpr uint64_t kMultiplier = 0xc6a4a7935bd1e995;
  const auto fold = [](uint64_t x) { return x ^ (x >> 47); };
  const uint64_t mixed = seed ^ kMultiplier ^ (fold(next * kMultiplier) * kMultiplier);
  return fold(fold(mixed * kMultiplier) * kMultiplier);
}

uint64_t Fingerprint(absl::string_view bytes) {
  return util::Fingerprint64(bytes.data(), bytes.size());
}

// An integer stands for itself.
uint64_t PlainHash(const Column& column, int64_t i) {
  return column.values.type.dtype == DType::kString ? Fingerprint(StringAt(column.values, i))
                                                    : column.values.data<uint64_t>()[i];
}

class Crosses {
 public:
  explicit Crosses(std::vector<Column> columns) : columns_(std::move(columns)), splits_{0} {
    if (columns_.empty()) return;
    const size_t rows = columns_[0].splits.size() - 1;
    for (const Column& column : columns_) {
      Require(column.splits.size() == rows + 1, "the columns have ", rows, " and ",
              column.splits.size() - 1, " rows; expected the same");
    }
    Dims lengths(columns_.size());
    for (int64_t row = 0; std::cmp_less(row, rows); ++row) {
      for (size_t i = 0; i < lengths.size(); ++i) lengths[i] = columns_[i].length(row);
      splits_.push_back(ops::AddSizes(splits_.back(), ops::ProductOfSizes(lengths)));
    }
  }

  const Dims& splits() const { return splits_; }

  HostTensor Joined(absl::string_view separator) const {
    HostTensor result = Allocate(DType::kString, {splits_.back()});
    std::string text;
    ForEach([&](int64_t place, DimSpan picks) {
      text.clear();
      for (size_t i = 0; i < picks.size(); ++i) {
        const HostTensor& values = columns_[i].values;
        if (i > 0) absl::StrAppend(&text, separator);
        if (values.type.dtype == DType::kString) {
          absl::StrAppend(&text, StringAt(values, picks[i]));
        } else {
          absl::StrAppend(&text, values.data<int64_t>()[picks[i]]);
        }
      }
      SetString(result, place, text);
    });
    return result;
  }

  // Without a seed, the first value's hash takes its place.
  HostTensor Hashed(std::optional<uint64_t> seed, int64_t buckets,
                    absl::FunctionRef<uint64_t(const Column&, int64_t)> hash = PlainHash) const {
    HostTensor result = Allocate(DType::kI64, {splits_.back()});
    std::vector<std::vector<uint64_t>> hashes;
    for (const Column& column : columns_) {
      hashes.emplace_back(column.splits.back());
      for (int64_t i = 0; i < column.splits.back(); ++i) hashes.back()[i] = hash(column, i);
    }
    const uint64_t modulus = buckets > 0 ? buckets : INT64_MAX;
    ForEach([&](int64_t place, DimSpan picks) {
      uint64_t mixed = seed ? Mix(*seed, hashes[0][picks[0]]) : hashes[0][picks[0]];
      for (size_t i = 1; i < picks.size(); ++i) mixed = Mix(mixed, hashes[i][picks[i]]);
      result.data<uint64_t>()[place] = mixed % modulus;
    });
    return result;
  }

  // For the ops with a `hash_key`, whose result's dtype says whether to hash.
  HostTensor ValuesFor(const Signature& signature, DType dtype) const {
    if (dtype == DType::kString) return Joined(kSeparator);
    return Hashed(signature.attr<int64_t>("hash_key"), signature.attr<int64_t>("num_buckets"));
  }

  void ReturnAsSparse(HostCall& call, HostTensor values) const {
    const Coordinates indices(splits_.back(), 2);
    const int64_t rows = std::ssize(splits_) - 1;
    int64_t widest = 0;
    for (int64_t row = 0; row < rows; ++row) {
      widest = std::max(widest, splits_[row + 1] - splits_[row]);
      for (int64_t i = splits_[row]; i < splits_[row + 1]; ++i)
        indices.Set(i, {row, i - splits_[row]});
    }
    ReturnSparse(call, indices, std::move(values), {rows, widest});
  }

 private:
  // Gives the position of a value in each column. That in the last column changes fastest.
  template <typename Visit>
  void ForEach(Visit visit) const {
    Dims picks(columns_.size());
    for (size_t row = 0; row + 1 < splits_.size(); ++row) {
      for (size_t i = 0; i < picks.size(); ++i) picks[i] = columns_[i].splits[row];
      for (int64_t place = splits_[row]; place < splits_[row + 1]; ++place) {
        visit(place, picks);
        for (size_t i = picks.size(); i-- > 0;) {
          if (++picks[i] < columns_[i].splits[row + 1]) break;
          picks[i] = columns_[i].splits[row];
        }
      }
    }
  }

  std::vector<Column> columns_;
  Dims splits_;
};

void SparseCross(HostCall& call) {
  const Crosses crosses(SparseAndDenseColumns(call, 0));
  crosses.ReturnAsSparse(call, crosses.ValuesFor(call.signature, call.signature.output_dtypes[1]));
}

void SparseCrossV2(HostCall& call) {
  const Crosses crosses(SparseAndDenseColumns(call, 0));
  const Tensor& separator = *call.inputs.back();
  ops::RequireRank("sep", separator.type.shape, 0, 0);
  crosses.ReturnAsSparse(call, crosses.Joined(StringAt(Unwrap(separator.Evaluate()), 0)));
}

void SparseCrossHashed(HostCall& call) {
  const Crosses crosses(SparseAndDenseColumns(call, 0));
  const int first = call.signature.input_starts[4];
  ops::RequireRank("strong_hash", call.inputs[first + 1]->type.shape, 0, 0);
  const bool is_strong = Unwrap(call.inputs[first + 1]->Evaluate()).At<bool>(0);
  const Dims salt = IntegerList("salt", *call.inputs[first + 2]);
  Require(salt.size() == 2, "salt is ", salt, "; expected two numbers");
  // TensorFlow hashes only the low half of an integer, and in one case not at all.
  const auto hash = [&](const Column& column, int64_t i) {
    if (!is_strong && !column.is_sparse) return PlainHash(column, i);
    absl::string_view bytes = ElementAt(column.values, i);
    if (column.values.type.dtype == DType::kI64) bytes = bytes.substr(0, 4);
    return is_strong ? SipHash(salt, bytes) : Fingerprint(bytes);
  };
  crosses.ReturnAsSparse(call,
                         crosses.Hashed(std::nullopt, Unwrap(call.IntegerInput(first)), hash));
}

// `input_order` has a letter for each column: R, S or D, for the next ragged, sparse or dense one.
void RaggedCross(HostCall& call) {
  const TensorRefs values = ListInput(call, 0);
  const TensorRefs splits = ListInput(call, 1);
  Require(values.size() == splits.size(), "there are ", splits.size(), " lists of row splits for ",
          values.size(), " ragged columns");
  std::vector<Column> others = SparseAndDenseColumns(call, 2);
  const auto& order = call.signature.attr<std::string>("input_order");
  const int64_t sparse_count = std::ssize(ListInput(call, 2));
  Require(order.size() == values.size() + others.size() &&
              std::ranges::count(order, 'R') == std::ssize(values) &&
              std::ranges::count(order, 'S') == sparse_count &&
              std::ranges::count(order, 'D') == std::ssize(others) - sparse_count,
          "input_order is \"", order, "\"; expected ", values.size(), " R, ", sparse_count,
          " S and ", std::ssize(others) - sparse_count, " D");
  std::vector<Column> columns;
  for (int64_t ragged = 0, sparse = 0, dense = sparse_count; const char kind : order) {
    if (kind == 'R') {
      columns.push_back(RaggedColumn(*values[ragged], *splits[ragged]));
      ++ragged;
    } else {
      columns.push_back(std::move(others[kind == 'S' ? sparse++ : dense++]));
    }
  }
  const Crosses crosses(std::move(columns));
  const std::vector<DType>& dtypes = call.signature.output_dtypes;
  RequireCountFits(crosses.splits().back(), dtypes[1]);
  call.Return(crosses.ValuesFor(call.signature, dtypes[0]));
  call.Return(IntegerVector(dtypes[1], crosses.splits()));
}

void RaggedCrossShapes(ShapeContext& op) {
  Size splits;
  for (const ValueInfo& input : op.input_list(1))
    splits = splits.is_known() ? splits : SizeAt(input.shape, 0);
  for (const ValueInfo& input : op.input_list(5))
    splits = splits.is_known() ? splits : SizeAt(input.shape, 0) + 1;
  op.Return(OfRank(1));
  op.Return(OfSizes({splits}));
}

constexpr DTypeSet kFeatureTypes = {DType::kI64, DType::kString};

AttrDef TypeList(const char* name, DTypeSet allowed = kFeatureTypes) {
  return {.name = name,
          .kind = AttrKind::kType,
          .is_list = true,
          .allowed_dtypes = allowed,
          .minimum = 0};
}

OpDefBuilder WithHashKey(OpDefBuilder op) {
  return op.Attr({.name = "hashed_output", .kind = AttrKind::kBool})
      .Attr({.name = "num_buckets", .minimum = 0})
      .Attr({.name = "hash_key"});
}

OpDefBuilder WithColumns(OpDefBuilder op) {
  return op.Attr(TypeList("sparse_types"))
      .Attr(TypeList("dense_types"))
      .Input("indices: N * i64")
      .Input("values: sparse_types")
      .Input("shapes: N * i64")
      .Input("dense_inputs: dense_types")
      .Output("output_indices: i64 [?, 2]")
      .NoGradient();
}

}  // namespace

void DefineCrossOps(OpRegistry& registry) {
  WithColumns(WithHashKey(registry.Define("SparseCross").Count("N", 0)))
      .Type("out_type", kFeatureTypes)
      .Type("internal_type", kFeatureTypes)
      .Output("output_values: out_type [?]")
      .Output("output_shape: i64 [2]")
      .RunOnHost(Checked(SparseCross));
  WithColumns(registry.Define("SparseCrossV2").Count("N", 0))
      .Input("sep: string")
      .Output("output_values: string [?]")
      .Output("output_shape: i64 [2]")
      .RunOnHost(Checked(SparseCrossV2));
  WithColumns(registry.Define("SparseCrossHashed").Count("N", 0))
      .Input("num_buckets: i64")
      .Input("strong_hash: bool")
      .Input("salt: i64")
      .Output("output_values: i64 [?]")
      .Output("output_shape: i64 [2]")
      .RunOnHost(Checked(SparseCrossHashed));
  WithHashKey(registry.Define("RaggedCross")
                  .Count("Nsparse", 0)
                  .Attr({.name = "input_order", .kind = AttrKind::kString}))
      .Attr(TypeList("ragged_values_types"))
      .Attr(TypeList("ragged_splits_types", kIndexTypes))
      .Attr(TypeList("sparse_values_types"))
      .Attr(TypeList("dense_types"))
      .Type("out_values_type", kFeatureTypes)
      .Type("out_row_splits_type", kIndexTypes)
      .Input("ragged_values: ragged_values_types")
      .Input("ragged_row_splits: ragged_splits_types")
      .Input("sparse_indices: Nsparse * i64")
      .Input("sparse_values: sparse_values_types")
      .Input("sparse_shape: Nsparse * i64")
      .Input("dense_inputs: dense_types")
      .Output("output_values: out_values_type [?]")
      .Output("output_row_splits: out_row_splits_type [?]")
      .Shapes(RaggedCrossShapes)
      .NoGradient()
      .RunOnHost(Checked(RaggedCross));
}

}  // namespace keen::host_ops
