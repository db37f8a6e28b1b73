// Ops that read or update some slices of a variable, such as the rows of an embedding table.
#include <algorithm>
#include <array>
#include <complex>

#include "lib/autodiff/call_gradient.h"
#include "lib/host_ops/variables/access.h"
#include "lib/host_ops/variables/families.h"
#include "lib/ops/array/indexing.h"
#include "lib/ops/array/strided_window.h"
#include "lib/ops/builder/complex_math.h"
#include "lib/ops/shapes/shape_context.h"
#include "lib/ops/value_checks.h"

namespace keen {
namespace {

using namespace ops;

void Gather(OpContext& op) {
  const int64_t batch_dims = op.attr<int64_t>("batch_dims");
  Require(batch_dims >= 0, "batch_dims is ", batch_dims, "; expected at least 0");
  GatherAlong(op, batch_dims, batch_dims);
}

void GatherShape(ShapeContext& op) {
  const int64_t batch_dims = op.attr<int64_t>("batch_dims");
  if (batch_dims < 0 || batch_dims > kMaxRank) return;
  op.Return(Concatenated({op.shape(1), Subshape(op.held_shape(0), batch_dims + 1)}));
}

void GatherNdShape(ShapeContext& op) {
  if (const Size depth = op.size(1, -1); depth.is_known())
    op.Return(Concatenated({Subshape(op.shape(1), 0, -1), Subshape(op.held_shape(0), *depth)}));
}

// The gradient of the op `name` on the variable's value, of which that needs only the shape. The op
// takes the indices and then `more` inputs.
absl::Status DifferentiateAsTensorOp(BackwardCall& call, absl::string_view name, HandleSpan more,
                                     AttrList attrs) {
  KEEN_ASSIGN_OR_RETURN(const OpRef op, FindOp(call.site, name));
  Handles inputs = {nullptr, call.inputs[1]};
  inputs.insert(inputs.end(), more.begin(), more.end());
  KEEN_ASSIGN_OR_RETURN(inputs[0], Compute(call.site, "ReadVariableOp", {call.inputs[0]},
                                           {{"dtype", call.outputs[0]->dtype()}}));
  AttrValues values(op->attrs.size());
  for (size_t i = 0; i < inputs.size(); ++i) values[op->inputs[i].type_attr] = inputs[i]->dtype();
  for (const auto& [attr, value] : attrs) values[op->FindAttr(attr)] = value;

  constexpr std::array kWanted = {true, false, false};
  Handles gradients(inputs.size());
  BackwardCall on_value{call.site,
                        op,
                        values,
                        inputs,
                        call.outputs,
                        call.output_gradients,
                        absl::MakeConstSpan(kWanted).first(inputs.size()),
                        gradients};
  KEEN_RETURN_IF_ERROR(Differentiate(nullptr, on_value));
  call.input_gradients[0] = gradients[0];
  return absl::OkStatus();
}

absl::Status GatherBack(BackwardCall& call) {
  KEEN_ASSIGN_OR_RETURN(const Signature signature, BindCall({call.op, call.attrs, call.inputs}));
  const auto batch_dims = signature.attr<int64_t>("batch_dims");
  KEEN_ASSIGN_OR_RETURN(const HostTensor number,
                        HostTensor::FromValues<int64_t>({DType::kI64, {}}, {batch_dims}));
  KEEN_ASSIGN_OR_RETURN(
      const Ref<Handle> axis,
      Compute(call.site, "Const", {}, {{"value", number}, {"dtype", DType::kI64}}));
  return DifferentiateAsTensorOp(call, "GatherV2", {axis}, {{"batch_dims", batch_dims}});
}

absl::Status GatherNdBack(BackwardCall& call) {
  return DifferentiateAsTensorOp(call, "GatherNd", {}, {});
}

// An op's inputs as a matrix, a column of indices into it, and a row of updates for each.
struct Rows {
  static Rows Of(OpContext& op, Value updates) {
    const Value table = op.input(0);
    const Value indices = op.input(1);
    RequireRank("the variable", table.shape(), 1, kMaxRank);
    if (updates.rank() != 0)
      RequireShape("updates", updates.shape(), Join({indices.shape(), table.shape().subspan(1)}));
    CheckIndices(op, 1, table.size(0));
    const Value matrix = AsRows(table, 1);
    const int64_t count = indices.element_count();
    return {matrix, Reshape(indices, {count, 1}),
            updates.rank() == 0 ? Broadcast(updates, {count, matrix.size(1)})
                                : AsRows(updates, indices.rank())};
  }

  Value Take(Value from, Value at) const {
    return TakeAlongAxis(from, Broadcast(at, updates.shape()), 0);
  }
  Value Put(Value values, Combiner combiner) const {
    return ScatterAlongAxis(table, indices, values, 0, combiner);
  }

  // For each update, `starts` combined in order with all the `terms` that have its index. This goes
  // through the updates alone, and not through the table.
  Value Fold(Value starts, Value terms, Combiner combiner) const {
    Builder& builder = table.builder();
    const Value order = builder.Iota({IndexTypeFor(indices.size(0)), indices.type().shape}, 0);
    const Value last = ScatterAlongAxis(builder.Constant({order.dtype(), {table.size(0), 1}}, 0),
                                        indices, order, 0, Combiner::kReplace);
    const Value group = TakeAlongAxis(last, indices, 0);
    return Take(ScatterAlongAxis(starts, group, terms, 0, combiner), group);
  }

  Value table;
  Value indices;
  Value updates;
};

void ReturnTable(OpContext& op, Value table) { op.Return(Reshape(table, op.input(0).shape())); }

// Multiplies or divides. No primitive mixes the parts of complex numbers, so their sizes take the
// updates one by one, which overflows only where TensorFlow does, and their angles are summed.
Value Scaled(const Rows& rows, Combiner combiner) {
  if (rows.updates.is_empty() || rows.table.is_empty()) return rows.table;
  if (!IsComplex(rows.table.dtype())) return rows.Put(rows.updates, combiner);
  const auto [real, imaginary] = Parts(Convert(rows.Take(rows.table, rows.indices), DType::kC128));
  const Value updates = Convert(rows.updates, DType::kC128);
  const Value size = Maximum(Abs(real), Abs(imaginary));
  const Value new_size = rows.Fold(size, Abs(updates), combiner);
  const Value turn = Atan2(Imag(updates), Real(updates));
  const Value angle =
      rows.Fold(FullLike(turn, 0), combiner == Combiner::kMul ? turn : -turn, Combiner::kAdd);
  const Value unit = Select(size == 0, 1, size);
  const auto [x, y] =
      Parts(Complex(real / unit, imaginary / unit) * Complex(Cos(angle), Sin(angle)));
  return rows.Put(Convert(Complex(x * new_size, y * new_size), rows.table.dtype()),
                  Combiner::kReplace);
}

void Multiply(OpContext& op) { ReturnTable(op, Scaled(Rows::Of(op, op.input(2)), Combiner::kMul)); }

template <typename Part>
absl::Status CheckComplexDivisors(const HostTensor& tensor) {
  const auto* first = tensor.data<std::complex<Part>>();
  const auto* end = first + tensor.type.element_count();
  const auto* zero = std::find(first, end, std::complex<Part>());
  return zero == end
             ? absl::OkStatus()
             : InvalidArgument("division by zero: element ", zero - first, " of updates is 0");
}

void Divide(OpContext& op) {
  const Rows rows = Rows::Of(op, op.input(2));
  const DType dtype = rows.table.dtype();
  if (rows.updates.is_empty() || rows.table.is_empty()) return op.Return(op.input(0));
  if (IsComplex(dtype)) {
    op.Check(2, dtype == DType::kC64 ? CheckComplexDivisors<float> : CheckComplexDivisors<double>);
  } else {
    CheckNonZero(op, 2, "division by zero");
  }
  ReturnTable(op, Scaled(rows, Combiner::kDiv));
}

void DefineGathers(OpRegistry& registry) {
  const auto gathering = [](OpDefBuilder op) {
    return op.Type("dtype")
        .Lacks("dtype", kHandleTypes)
        .Type("Tindices", kIndexTypes)
        .Input("resource: resource")
        .Input("indices: Tindices")
        .Output("output: dtype")
        .Stateful()
        .WithoutEffects();
  };
  gathering(registry.Define("ResourceGather")
                .Attr("batch_dims", int64_t{0})
                .Attr("validate_indices", true))
      .Shapes(GatherShape)
      .HostGradient(GatherBack)
      .RunOnHost(OnValues("dtype", Gather));
  gathering(registry.Define("ResourceGatherNd"))
      .Shapes(GatherNdShape)
      .HostGradient(GatherNdBack)
      .RunOnHost(OnValues("dtype", GatherNd));
}

void DefineRowScatter(OpRegistry& registry, absl::string_view name, DTypeSet dtypes,
                      Expander expand) {
  registry.Define(absl::StrCat("ResourceScatter", name))
      .Type("dtype", name == "Update" ? DTypeSet::All() : kNumberTypes | kQuantizedTypes)
      .Lacks("dtype", DTypeSet::All() - dtypes)
      .Type("Tindices", kIndexTypes)
      .Input("resource: resource")
      .Input("indices: Tindices")
      .Input("updates: dtype")
      .Stateful()
      .RunOnHost(OnValues("dtype", std::move(expand)));
}

void DefineSliceAssignment(OpRegistry& registry) {
  OpDefBuilder op = registry.Define("ResourceStridedSliceAssign");
  op.Type("T").Lacks("T", kHandleTypes).Type("Index", kIndexTypes);
  AddSliceMasks(op);
  op.Input("ref: resource")
      .ConstantInput("begin: Index")
      .ConstantInput("end: Index")
      .ConstantInput("strides: Index")
      .Input("value: T")
      .Stateful()
      .RunOnHost(OnValues("T", registry.Find("TensorStridedSliceUpdate")->expand));
}

}  // namespace

void DefineIndexedVariableOps(OpRegistry& registry) {
  DefineGathers(registry);
  DefineSliceAssignment(registry);
  DefineRowScatter(registry, "Mul", kNumberTypes, Multiply);
  DefineRowScatter(registry, "Div", kNumberTypes, Divide);
  for (const Combination& combination : kCombinations) {
    DefineRowScatter(registry, combination.name, combination.dtypes, [combination](OpContext& op) {
      const Rows rows = Rows::Of(op, combination.Updates(op));
      ReturnTable(op, rows.Put(rows.updates, combination.combiner));
    });
    registry.Define(absl::StrCat("ResourceScatterNd", combination.name))
        .Type("T")
        .Lacks("T", DTypeSet::All() - combination.dtypes)
        .Type("Tindices", kIndexTypes)
        .Attr("use_locking", true)
        .Attr("bad_indices_policy", std::string())
        .Input("ref: resource")
        .Input("indices: Tindices")
        .Input("updates: T")
        .Stateful()
        .RunOnHost(OnValues("T", combination.AtCoordinates()));
  }
}

}  // namespace keen
