// Ops on the diagonals of matrices. Diagonal d has the elements whose column less their row is d.
#include <algorithm>

#include "lib/ops/array/indexing.h"
#include "lib/ops/families.h"

namespace keen::ops {
namespace {

// The diagonals from `lowest` to `highest`. Packed, they are rows, the highest first, in which the
// shorter ones are at the left or the right.
struct Band {
  Band() = default;
  // From the op's attributes and its input k, if it has one.
  Band(const OpContext& op, int k_argument) {
    if (k_argument >= op.argument_count()) return;
    const Dims k = op.constant(k_argument).OfRank(0, 1).Ints();
    Require((k.size() == 1 || k.size() == 2) && k.front() <= k.back(), "k is ", k,
            "; expected one diagonal, or the lowest and the highest");
    lowest = k.front();
    highest = k.back();
    if (!op.has_attr("align")) return;
    upper_at_right = op.attr<std::string>("align").starts_with("RIGHT");
    lower_at_right = op.attr<std::string>("align").ends_with("RIGHT");
  }

  int64_t count() const { return highest - lowest + 1; }
  // How many more rows and columns a matrix needs than the longest diagonal has elements.
  int64_t spare_rows() const { return std::max<int64_t>(-highest, 0); }
  int64_t spare_columns() const { return std::max<int64_t>(lowest, 0); }

  int64_t lowest = 0;
  int64_t highest = 0;
  bool upper_at_right = false;
  bool lower_at_right = false;
};

// A band in matrices of a given shape.
class Packing {
 public:
  Packing(Builder& builder, const Band& band, DimSpan shape)
      : builder_(builder),
        band_(band),
        batch_(shape.first(shape.size() - 2)),
        rows_(shape[shape.size() - 2]),
        columns_(shape.back()),
        length_(std::min(rows_ - band.spare_rows(), columns_ - band.spare_columns())),
        index_dtype_(IndexTypeFor(
            std::max({MultiplySizes(rows_, columns_), MultiplySizes(band.count(), length_),
                      -band.lowest, band.highest}))) {}

  Dims packed_shape() const {
    return Join({batch_, Dims(band_.count() > 1 ? 1 : 0, band_.count()), {length_}});
  }

  Value Pack(Value matrices, Value padding) const {
    if (matrices.is_empty()) return Broadcast(padding, packed_shape());
    const Value diagonal = band_.highest - builder_.Iota({index_dtype_, {band_.count(), 1}}, 0);
    const Value position = builder_.Iota({index_dtype_, {1, length_}}, 1) - Indent(diagonal);
    const Value row = position + Maximum(-diagonal, 0);
    Value packed = Take(matrices, row * columns_ + row + diagonal);
    if (band_.count() > 1)
      packed = Select((position >= 0) & (position < LengthOf(diagonal)), packed, padding);
    return Reshape(packed, packed_shape());
  }

  // `others`, which broadcasts, has the elements outside the band.
  Value Unpack(Value packed, Value others) const {
    if (packed.is_empty()) return Broadcast(others, Join({batch_, {rows_, columns_}}));
    const Value row = builder_.Iota({index_dtype_, {rows_, 1}}, 0);
    const Value column = builder_.Iota({index_dtype_, {1, columns_}}, 1);
    const Value diagonal = column - row;
    // A single diagonal is read once and broadcast.
    const Value places = band_.count() == 1 ? (band_.lowest >= 0 ? row : column)
                                            : (band_.highest - diagonal) * length_ +
                                                  Minimum(row, column) + Indent(diagonal);
    return Select((diagonal >= band_.lowest) & (diagonal <= band_.highest), Take(packed, places),
                  others);
  }

 private:
  Value LengthOf(Value diagonal) const {
    return Minimum(rows_ + Minimum(diagonal, 0), columns_ - Maximum(diagonal, 0));
  }

  // Where a diagonal starts in its packed row.
  Value Indent(Value diagonal) const {
    const Value slack = length_ - LengthOf(diagonal);
    const Value none = FullLike(slack, 0);
    return Select(diagonal > 0, band_.upper_at_right ? slack : none,
                  band_.lower_at_right ? slack : none);
  }

  // The same row-major `places` of each member of the batch.
  Value Take(Value x, Value places) const {
    const Value members = AsRows(x, static_cast<int>(batch_.size()));
    const int64_t count = places.element_count();
    const Value taken =
        TakeAlongAxis(members, Broadcast(Reshape(places, {count}), {members.size(0), count}), 1);
    return Reshape(taken, Join({batch_, places.shape()}));
  }

  Builder& builder_;
  Band band_;
  DimSpan batch_;
  int64_t rows_;
  int64_t columns_;
  int64_t length_;  // of the longest diagonal
  DType index_dtype_;
};

// The first version of each op has no padding_value.
Value PaddingOf(const OpContext& op, int argument) {
  if (argument >= op.argument_count()) return ZeroOf(op.input(0));
  const Value padding = op.input(argument);
  Require(padding.element_count() == 1, "padding_value has shape ", padding.shape(),
          "; expected a scalar");
  return Reshape(padding, {});
}

Packing PackingOfInput(OpContext& op, int k_argument) {
  const Value x = op.input(0);
  RequireRank("input", x.shape(), 2, kMaxRank);
  const Band band(op, k_argument);
  for (int64_t diagonal : {band.lowest, band.highest}) {
    Require(diagonal == 0 || (diagonal > -x.size(-2) && diagonal < x.size(-1)), "input ", x.shape(),
            " has no diagonal ", diagonal);
  }
  return {op.builder(), band, x.shape()};
}

void MatrixDiagPart(OpContext& op) {
  op.Return(PackingOfInput(op, 1).Pack(op.input(0), PaddingOf(op, 2)));
}

void MatrixSetDiag(OpContext& op) {
  const Packing packing = PackingOfInput(op, 2);
  RequireShape("diagonal", op.input(1).shape(), packing.packed_shape());
  op.Return(packing.Unpack(op.input(1), op.input(0)));
}

// Sizes of -1 are as small as they can be, and equal if both are.
void MatrixDiag(OpContext& op) {
  const Value packed = op.input(0);
  const Band band(op, 1);
  const int packed_rank = band.count() > 1 ? 2 : 1;
  RequireRank("diagonal", packed.shape(), packed_rank, kMaxRank);
  Require(packed_rank == 1 || packed.size(-2) == band.count(), "diagonal has shape ",
          packed.shape(), "; expected ", band.count(), " diagonals");
  const int64_t least_rows = AddSizes(packed.size(-1), band.spare_rows());
  const int64_t least_columns = AddSizes(packed.size(-1), band.spare_columns());
  const bool has_sizes = op.argument_count() > 1;
  int64_t rows = has_sizes ? op.constant(2).OfRank(0).Int() : -1;
  int64_t columns = has_sizes ? op.constant(3).OfRank(0).Int() : -1;
  if (rows == -1 && columns == -1) rows = columns = std::max(least_rows, least_columns);
  if (rows == -1) rows = least_rows;
  if (columns == -1) columns = least_columns;
  Require(rows >= least_rows && columns >= least_columns &&
              (rows == least_rows || columns == least_columns),
          "the matrix is ", rows, " by ", columns, "; expected at least ", least_rows, " by ",
          least_columns, ", and no more on one side");
  const Dims shape = Join({packed.shape().first(packed.rank() - packed_rank), {rows, columns}});
  op.Return(Packing(op.builder(), band, shape).Unpack(packed, PaddingOf(op, 4)));
}

void Diag(OpContext& op) {
  const Value x = op.input(0);
  RequireRank("diagonal", x.shape(), 1, kMaxRank);
  const Dims square(2, x.element_count());
  const Value matrix = Packing(op.builder(), {}, square).Unpack(Reshape(x, {square[0]}), ZeroOf(x));
  op.Return(Reshape(matrix, Join({x.shape(), x.shape()})));
}

void DiagPart(OpContext& op) {
  const Value x = op.input(0);
  const DimSpan half = x.shape().first(x.rank() / 2);
  Require(x.shape() == Join({half, half}), "input has shape ", x.shape(),
          "; expected two equal halves");
  const Value matrix = AsRows(x, x.rank() / 2);
  op.Return(Reshape(Packing(op.builder(), {}, matrix.shape()).Pack(matrix, ZeroOf(x)), half));
}

// A negative count keeps the whole triangle. The counts are arguments of the program.
void MatrixBandPart(OpContext& op) {
  const Value x = op.input(0);
  RequireRank("input", x.shape(), 2, kMaxRank);
  const DType dtype = IndexTypeFor(std::max(x.size(-2), x.size(-1)));
  const auto reach = [&](int argument, int64_t size) {
    const int64_t count = op.constant(argument).OfRank(0).Int();
    Require(count <= size, op.input_name(argument), " is ", count, "; expected at most ", size);
    return op.builder().Literal({dtype, {}}, {count < 0 ? size : count});
  };
  const Value below = reach(1, x.size(-2));
  const Value above = reach(2, x.size(-1));
  if (x.is_empty()) return op.Return(x);
  const Value diagonal = op.builder().Iota({dtype, x.type().shape}, -1) -
                         op.builder().Iota({dtype, x.type().shape}, -2);
  op.Return(Select((diagonal >= -below) & (diagonal <= above), x, ZeroOf(x)));
}

// Nothing if k is unknown.
std::optional<Band> KnownBand(const ShapeContext& op, int k_argument) {
  Band band;
  if (k_argument >= op.inputs().size()) return band;
  const Dims k = op.Ints(k_argument).value_or(Dims());
  if (k.empty() || k.front() > k.back()) return std::nullopt;
  band.lowest = k.front();
  band.highest = k.back();
  return band;
}

void MatrixDiagShape(ShapeContext& op) {
  const std::optional<Band> band = KnownBand(op, 1);
  if (!band) return;
  const Size least_rows = op.size(0, -1) + band->spare_rows();
  const Size least_columns = op.size(0, -1) + band->spare_columns();
  Size rows = op.inputs().size() > 1 ? op.Int(2) : -1;
  Size columns = op.inputs().size() > 1 ? op.Int(3) : -1;
  if (rows.Is(-1) && columns.Is(-1)) rows = columns = Greatest(least_rows, least_columns);
  if (rows.Is(-1) && columns.is_known()) rows = least_rows;
  if (columns.Is(-1) && rows.is_known()) columns = least_columns;
  op.Return(Concatenated(
      {Subshape(op.shape(0), 0, band->count() > 1 ? -2 : -1), OfSizes({rows, columns})}));
}

void MatrixDiagPartShape(ShapeContext& op) {
  const std::optional<Band> band = KnownBand(op, 1);
  if (!band) return;
  const Size length =
      Least(op.size(0, -2) - band->spare_rows(), op.size(0, -1) - band->spare_columns());
  op.Return(
      Concatenated({Subshape(op.shape(0), 0, -2),
                    band->count() > 1 ? OfSizes({band->count(), length}) : OfSizes({length})}));
}

void MatrixSetDiagShape(ShapeContext& op) {
  const std::optional<Band> band = KnownBand(op, 2);
  const PartialShape batch =
      band ? Subshape(op.shape(1), 0, band->count() > 1 ? -2 : -1) : PartialShape{};
  op.Return(Unwrap(Merge(op.shape(0), Concatenated({batch, OfRank(2)}))));
}

void DiagPartShape(ShapeContext& op) {
  const int64_t half = op.rank(0).value_or(0) / 2;
  op.Return(Unwrap(Merge(Subshape(op.shape(0), 0, half), Subshape(op.shape(0), half))));
}

void DefineMatrixOps(OpRegistry& registry, int version) {
  const auto define = [&](absl::string_view name, absl::string_view input,
                          absl::string_view output) {
    OpDefBuilder op =
        registry.Define(version == 1 ? std::string(name) : absl::StrCat(name, "V", version));
    op.Type("T").Lacks("T", kHandleTypes).Input(input).Output(output);
    if (version == 3) {
      op.Attr({.name = "align",
               .kind = AttrKind::kString,
               .default_value = std::string("RIGHT_LEFT"),
               .allowed_strings = {"LEFT_RIGHT", "RIGHT_LEFT", "LEFT_LEFT", "RIGHT_RIGHT"}});
    }
    return op;
  };
  OpDefBuilder make = define("MatrixDiag", "diagonal: T", "output: T");
  OpDefBuilder part = define("MatrixDiagPart", "input: T", "diagonal: T");
  OpDefBuilder set = define("MatrixSetDiag", "input: T", "output: T").Input("diagonal: T");
  if (version > 1) {
    make.ConstantInput("k: i32").ConstantInput("num_rows: i32").ConstantInput("num_cols: i32");
    make.Input("padding_value: T");
    part.ConstantInput("k: i32").Input("padding_value: T");
    set.ConstantInput("k: i32");
  }
  make.Shapes(MatrixDiagShape).Expand(MatrixDiag);
  part.Shapes(MatrixDiagPartShape).Expand(MatrixDiagPart);
  set.Shapes(MatrixSetDiagShape).Expand(MatrixSetDiag);
}

}  // namespace

void DefineDiagonalOps(OpRegistry& registry) {
  for (const int version : {1, 2, 3}) DefineMatrixOps(registry, version);
  constexpr DTypeSet kDiagTypes = kInexactTypes | kIndexTypes;
  registry.Define("Diag")
      .Type("T", kDiagTypes)
      .Input("diagonal: T [...s]")
      .Output("output: T [...s, ...s]")
      .Expand(Diag);
  registry.Define("DiagPart")
      .Type("T", kDiagTypes)
      .Input("input: T")
      .Output("diagonal: T")
      .Shapes(DiagPartShape)
      .Expand(DiagPart);
  registry.Define("MatrixBandPart")
      .Type("T")
      .Lacks("T", kHandleTypes)
      .Type("Tindex", kIndexTypes, DType::kI64)
      .Input("input: T")
      .ConstantInput("num_lower: Tindex")
      .ConstantInput("num_upper: Tindex")
      .Output("band: T")
      .Shapes(LikeFirstInput)
      .Expand(MatrixBandPart);
}

}  // namespace keen::ops
