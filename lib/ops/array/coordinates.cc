// Ops that translate between ways of numbering axes or elements.
#include <algorithm>

#include "lib/ops/families.h"
#include "lib/ops/value_checks.h"

namespace keen::ops {
namespace {

struct Formats {
  explicit Formats(const OpContext& op)
      : source(op.attr<std::string>("src_format")), target(op.attr<std::string>("dst_format")) {
    const auto is_single = [&](char letter) { return std::ranges::count(source, letter) == 1; };
    Require((source.size() == 4 || source.size() == 5) && std::ranges::all_of(source, is_single) &&
                std::ranges::is_permutation(source, target),
            "src_format is \"", source, "\" and dst_format is \"", target,
            "\"; expected two orders of the same 4 or 5 letters");
  }

  std::string source;
  std::string target;
};

// Where each of `letters` is in `format`.
Dims Positions(const std::string& letters, const std::string& format) {
  Dims positions;
  for (const char letter : letters) positions.push_back(static_cast<int64_t>(format.find(letter)));
  return positions;
}

void MapAxes(OpContext& op) {
  const Formats formats(op);
  const Value x = op.input(0);
  const int64_t rank = std::ssize(formats.source);
  const Value table =
      op.builder().Literal({x.dtype(), {rank}}, Positions(formats.source, formats.target));
  const Value axes = Rem(Rem(Reshape(x, {x.element_count()}), rank) + rank, rank);
  op.Return(Reshape(TakeAlongAxis(table, axes, 0), x.shape()));
}

// `x` has a number or a pair for each axis, or for each spatial one.
void PermuteVector(OpContext& op) {
  Formats formats(op);
  const Value x = op.input(0);
  RequireRank("x", x.shape(), 1, 2);
  if (x.size(0) + 2 == std::ssize(formats.source)) {
    const absl::string_view spatial = x.size(0) == 2 ? "HW" : "DHW";
    for (std::string* format : {&formats.source, &formats.target})
      std::erase_if(*format, [&](char letter) { return std::ranges::count(spatial, letter) == 0; });
  }
  const int64_t count = std::ssize(formats.source);
  RequireShape("x", x.shape(), x.rank() == 1 ? Dims{count} : Dims{count, 2});
  std::vector<Value> rows;
  for (const int64_t row : Positions(formats.target, formats.source))
    rows.push_back(SliceAxis(x, 0, row, 1));
  Require(!rows.empty(), "x is empty");
  op.Return(Concatenate(rows, 0));
}

void UnravelIndex(OpContext& op) {
  const Value indices = op.input(0);
  RequireRank("indices", indices.shape(), 0, 1);
  const Dims sizes = op.constant(1).OfRank(1).Ints();
  Require(std::ranges::all_of(sizes, [](int64_t size) { return size > 0; }), "dims is ", sizes,
          "; expected positive sizes");
  const int64_t count = ProductOfSizes(sizes);
  Require(indices.dtype() == DType::kI64 || count <= INT32_MAX, "the product of dims ", sizes,
          " does not fit in i32");
  CheckIndices(op, 0, count);
  const TensorType column{indices.dtype(), Join({{std::ssize(sizes)}, Dims(indices.rank(), 1)})};
  op.Return(Rem(indices / op.builder().Literal(column, RowMajorStrides(sizes)),
                op.builder().Literal(column, sizes)));
}

}  // namespace

void DefineCoordinateOps(OpRegistry& registry) {
  const auto between_formats = [&](absl::string_view name) {
    return registry.Define(name)
        .Type("T", kIndexTypes, DType::kI32)
        .Attr("src_format", std::string("NHWC"))
        .Attr("dst_format", std::string("NCHW"))
        .Input("x: T [...s]")
        .Output("y: T [...s]")
        .NoGradient();
  };
  between_formats("DataFormatDimMap").Expand(MapAxes);
  between_formats("DataFormatVecPermute").Expand(PermuteVector);
  registry.Define("UnravelIndex")
      .Type("Tidx", kIndexTypes, DType::kI32)
      .Input("indices: Tidx [...s]")
      .ConstantInput("dims: Tidx [r]")
      .Output("output: Tidx [r, ...s]")
      .NoGradient()
      .Expand(UnravelIndex);
}

}  // namespace keen::ops
