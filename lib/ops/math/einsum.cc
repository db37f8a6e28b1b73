// Einsum, as at most one matrix product of views.
#include <algorithm>
#include <utility>

#include "lib/ops/families.h"
#include "lib/ops/math/einsum_equation.h"

namespace keen::ops {
namespace {

int64_t PositionOf(DimSpan labels, int64_t label) {
  return std::ranges::find(labels, label) - labels.begin();
}

bool Has(DimSpan labels, int64_t label) { return PositionOf(labels, label) < std::ssize(labels); }

// The first of each label that is, or is not, among `others`.
Dims Filter(DimSpan labels, DimSpan others, bool is_among) {
  Dims kept;
  for (int64_t label : labels) {
    if (Has(others, label) == is_among && !Has(kept, label)) kept.push_back(label);
  }
  return kept;
}
Dims Common(DimSpan labels, DimSpan others) { return Filter(labels, others, true); }
Dims Without(DimSpan labels, DimSpan others) { return Filter(labels, others, false); }

// A tensor whose axes have distinct labels.
struct Labelled {
  Dims AxesOf(DimSpan wanted) const {
    Dims axes;
    for (int64_t label : wanted) axes.push_back(PositionOf(labels, label));
    return axes;
  }

  // 1 for a label that it lacks.
  Dims SizesOf(DimSpan wanted) const {
    Dims sizes;
    for (int64_t axis : AxesOf(wanted)) sizes.push_back(axis < value.rank() ? value.size(axis) : 1);
    return sizes;
  }

  // With an axis for each of `order`, which has all of its labels.
  Value Arranged(DimSpan order) const {
    return Reshape(Transpose(value, AxesOf(Common(order, labels))), SizesOf(order));
  }

  Labelled SummedTo(DimSpan needed) const {
    return {Sum(value, AxesOf(Without(labels, needed))), Common(labels, needed)};
  }

  Value value;
  Dims labels;
};

// Takes the diagonal of axes that share a label. An axis that broadcasts is dropped, so its label
// is the other operand's alone and nothing is repeated.
Labelled Label(Value x, DimSpan labels, const EinsumEquation& equation) {
  Dims kept;
  Dims shape;
  Dims steps;
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (Has(kept, labels[axis]) || x.size(axis) != equation.sizes.at(labels[axis])) continue;
    kept.push_back(labels[axis]);
    shape.push_back(x.size(axis));
    for (int64_t label : labels) steps.push_back(label == labels[axis] ? 1 : 0);
  }
  if (ProductOfSizes(shape) == x.element_count()) return {Reshape(x, shape), kept};
  return {AffineView(x, shape, Dims(x.rank(), 0), steps), kept};
}

// `output` has every label that only one of them has.
Labelled Contract(Labelled a, Labelled b, DimSpan output) {
  const Dims shared = Common(a.labels, b.labels);
  const Dims batch = Common(output, shared);
  const Dims inner = Without(shared, output);
  const Dims outer = Without(output, shared);
  if (inner.empty() || outer.empty()) {
    const Dims order = inner.empty() ? Without(output, {}) : a.labels;
    return Labelled{Widen(a.Arranged(order)) * Widen(b.Arranged(order)), order}.SummedTo(output);
  }

  // Swapping the factors is free, and transposing their product is not.
  if (Has(a.labels, outer.back()) && Has(b.labels, outer.front())) std::swap(a, b);
  const auto as_matrices = [&](const Labelled& x, DimSpan rows, DimSpan columns) {
    const Dims matrix = {ProductOfSizes(x.SizesOf(rows)), ProductOfSizes(x.SizesOf(columns))};
    return Reshape(x.Arranged(Join({batch, rows, columns})), Join({x.SizesOf(batch), matrix}));
  };
  const Dims rows = Without(a.labels, shared);
  const Dims columns = Without(b.labels, shared);
  const Value lhs = as_matrices(a, rows, inner);
  const Value product = MatMul(lhs, as_matrices(b, inner, columns));
  return {Reshape(product, Join({a.SizesOf(batch), a.SizesOf(rows), b.SizesOf(columns)})),
          Join({batch, rows, columns})};
}

// A label that the output repeats puts the values on a diagonal, among zeros.
Value Inflate(const Labelled& x, DimSpan output) {
  const Dims sizes = x.SizesOf(output);
  RequireOk(CheckShape(sizes));
  const auto positions = [&](int64_t axis) {
    TensorType line{IndexTypeFor(sizes[axis]), Dims(sizes.size(), 1)};
    line.shape[axis] = sizes[axis];
    return x.value.builder().Iota(line, axis);
  };
  Value result = x.Arranged(Without(output, {}));
  Dims repeats;
  for (int axis = 0; axis < output.size(); ++axis) {
    if (PositionOf(output, output[axis]) == axis) continue;
    repeats.push_back(axis);
    result = ExpandDims(result, axis);
  }
  for (int64_t axis : repeats) {
    result = Select(positions(axis) == positions(PositionOf(output, output[axis])), result, 0);
  }
  return result;
}

void Einsum(OpContext& op) {
  const Values inputs = op.input_list(0);
  std::vector<DimSpan> shapes;
  for (const Value input : inputs) shapes.push_back(input.shape());
  const EinsumEquation equation = EinsumEquation::Parse(op.attr<std::string>("equation"), shapes);
  const DimSpan output = equation.output;
  const Labelled a = Label(inputs[0], equation.inputs[0], equation);
  if (inputs.size() == 1) return op.Return(Inflate(a.SummedTo(output), output));
  const Labelled b = Label(inputs[1], equation.inputs[1], equation);
  const Labelled lhs = a.SummedTo(Join({output, b.labels}));
  op.Return(Inflate(Contract(lhs, b.SummedTo(Join({output, a.labels})), output), output));
}

}  // namespace

void DefineEinsumOps(OpRegistry& registry) {
  registry.Define("Einsum")
      .Attr({.name = "equation", .kind = AttrKind::kString})
      .Count("N", 1)
      .Type("T")
      .Lacks("T", DTypeSet::All() - kInexactTypes - kIndexTypes)
      .Input("inputs: N * T")
      .Output("output: T")
      .Shapes([](ShapeContext& op) {
        op.Return(EinsumShape(op.attr<std::string>("equation"), op.inputs()));
      })
      .Expand(Einsum);
}

}  // namespace keen::ops
