#include "lib/autodiff/gradient_sum.h"

#include "lib/runtime/context/custom_device.h"

namespace keen {
namespace {

// So is a null, which stands for a value in the log of a Recompute.
bool IsLocal(const Ref<Handle>& value) {
  return !value || (!value->device().is_remote && value->As<CustomValue>() == nullptr &&
                    value->As<PackedValue>() == nullptr);
}

bool HasLocalBuiltinGradient(const RecordedCall& call) {
  return !call.own_gradient && std::ranges::all_of(call.inputs, IsLocal) &&
         std::ranges::all_of(call.outputs, IsLocal);
}

bool HasBatchDims(const RecordedCall& call) {
  const int attr = call.op->FindAttr("batch_dims");
  const auto* count = attr == kNoAttr ? nullptr : std::get_if<int64_t>(&call.attrs[attr]);
  return count != nullptr && *count != 0;
}

// False too for an axis that is traced.
bool IsFirstAxis(const Handle& axis, int64_t rank) {
  const absl::StatusOr<HostTensor> value = axis.Evaluate();
  return value.ok() && (value->At<int64_t>(0) == 0 || value->At<int64_t>(0) == -rank);
}

CallSite SiteFor(const CallSite& site, const GatheredRows& rows) {
  CallSite beside = Beside(site, *rows.device);
  beside.is_backward = true;
  return beside;
}

absl::StatusOr<Ref<Handle>> Constant(const CallSite& site, Dims shape, DimSpan values) {
  KEEN_ASSIGN_OR_RETURN(HostTensor tensor,
                        HostTensor::FromValues({DType::kI64, std::move(shape)}, values));
  return Compute(site, "Const", {}, {{"value", std::move(tensor)}, {"dtype", DType::kI64}});
}

absl::StatusOr<Ref<Handle>> Converted(const CallSite& site, Ref<Handle> x, DType dtype) {
  if (x->dtype() == dtype) return x;
  return Compute(site, "Cast", {x}, {{"DstT", dtype}});
}

// `x` in `dtype`, as a list of slices that have the shape `slice`.
absl::StatusOr<Ref<Handle>> AsList(const CallSite& site, const Ref<Handle>& x, DimSpan slice,
                                   DType dtype) {
  Dims sizes = {-1};
  sizes.insert(sizes.end(), slice.begin(), slice.end());
  KEEN_ASSIGN_OR_RETURN(const Ref<Handle> shape, Constant(site, {std::ssize(sizes)}, sizes));
  KEEN_ASSIGN_OR_RETURN(Ref<Handle> list, Compute(site, "Reshape", {x, shape}));
  return Converted(site, std::move(list), dtype);
}

absl::StatusOr<Ref<Handle>> Zeros(const CallSite& site, DimSpan sizes, DType dtype) {
  KEEN_ASSIGN_OR_RETURN(const Ref<Handle> shape, Constant(site, {std::ssize(sizes)}, sizes));
  KEEN_ASSIGN_OR_RETURN(const HostTensor zero, HostTensor::Allocate({dtype, {}}));
  std::fill_n(zero.data(), zero.type.byte_size(), 0);
  KEEN_ASSIGN_OR_RETURN(const Ref<Handle> value,
                        Compute(site, "Const", {}, {{"value", zero}, {"dtype", dtype}}));
  return Compute(site, "Fill", {shape, value});
}

absl::StatusOr<Ref<Handle>> Concatenated(const CallSite& site, Handles lists) {
  if (lists.size() == 1) return lists[0];
  KEEN_ASSIGN_OR_RETURN(lists.emplace_back(), Constant(site, {}, {0}));
  return Compute(site, "ConcatV2", lists);
}

}  // namespace

absl::StatusOr<std::optional<GatheredRows>> GatheredRows::Of(const CallSite& site,
                                                             const RecordedCall& call,
                                                             const Ref<Handle>& gradient) {
  const std::string& name = call.op->name;
  if ((name != "GatherV2" && name != "Gather" && name != "ResourceGather") || HasBatchDims(call) ||
      !HasLocalBuiltinGradient(call) || !IsLocal(gradient) ||
      !kIndexTypes.Contains(call.inputs[1]->dtype()) || IsObjectType(gradient->dtype()))
    return std::nullopt;
  Ref<Handle> table = call.inputs[0];
  if (name == "ResourceGather") {
    KEEN_ASSIGN_OR_RETURN(table,
                          Compute(site, "ReadVariableOp", {table}, {{"dtype", gradient->dtype()}}));
  }
  KEEN_ASSIGN_OR_RETURN(PartialShape shape, table->Shape());
  if (shape.sizes.empty() || std::ranges::min(shape.sizes) <= 0 ||
      (name == "GatherV2" && !IsFirstAxis(*call.inputs[2], std::ssize(shape.sizes))))
    return std::nullopt;
  return GatheredRows{call.inputs[1], gradient, std::move(shape.sizes), &call.outputs[0]->device()};
}

absl::Status GradientSum::Add(const CallSite& site, Ref<Handle> gradient) {
  if (dense_) {
    KEEN_ASSIGN_OR_RETURN(gradient, Compute(Beside(site, *dense_), "AddV2", {dense_, gradient}));
  }
  dense_ = std::move(gradient);
  return absl::OkStatus();
}

void GradientSum::TakeRowsOf(GradientSum& other) {
  for (GatheredRows& rows : std::exchange(other.gathers_, {})) Add(std::move(rows));
}

absl::StatusOr<Ref<Handle>> GradientSum::Dense(const CallSite& site) {
  if (gathers_.empty()) return dense_;
  const CallSite beside = SiteFor(site, gathers_[0]);
  const DimSpan shape = gathers_[0].table_shape;
  const DType dtype = gathers_[0].values->dtype();
  // A row can be used too often for a sum in 16 bits.
  const DType wide = IsHalf(dtype) ? DType::kF32 : dtype;
  KEEN_ASSIGN_OR_RETURN(Ref<Handle> sum,
                        dense_ ? Converted(beside, dense_, wide) : Zeros(beside, shape, wide));
  for (const GatheredRows& rows : gathers_) {
    KEEN_ASSIGN_OR_RETURN(const Ref<Handle> indices,
                          AsList(beside, rows.indices, {1}, rows.indices->dtype()));
    KEEN_ASSIGN_OR_RETURN(const Ref<Handle> values,
                          AsList(beside, rows.values, DimSpan(rows.table_shape).subspan(1), wide));
    KEEN_ASSIGN_OR_RETURN(sum, Compute(beside, "TensorScatterAdd", {sum, indices, values}));
  }
  KEEN_ASSIGN_OR_RETURN(dense_, Converted(beside, std::move(sum), dtype));
  gathers_.clear();
  return dense_;
}

absl::StatusOr<SparseGradient> GradientSum::Sparse(const CallSite& site) {
  SparseGradient gradient;
  if (dense_ || gathers_.empty()) {
    KEEN_ASSIGN_OR_RETURN(gradient.values, Dense(site));
    return gradient;
  }
  const CallSite beside = SiteFor(site, gathers_[0]);
  Handles indices;
  Handles values;
  std::ranges::sort(gathers_, std::greater(), &GatheredRows::position);
  for (const GatheredRows& rows : gathers_) {
    KEEN_ASSIGN_OR_RETURN(indices.emplace_back(), AsList(beside, rows.indices, {}, DType::kI64));
    KEEN_ASSIGN_OR_RETURN(
        values.emplace_back(),
        AsList(beside, rows.values, DimSpan(rows.table_shape).subspan(1), rows.values->dtype()));
  }
  KEEN_ASSIGN_OR_RETURN(gradient.rows, Concatenated(beside, std::move(indices)));
  KEEN_ASSIGN_OR_RETURN(gradient.values, Concatenated(beside, std::move(values)));
  gradient.row_count = gathers_[0].table_shape[0];
  return gradient;
}

bool PassesRowsOn(const RecordedCall& call) {
  return (call.op->name == "ReadVariableOp" || call.op->name == "Identity") &&
         HasLocalBuiltinGradient(call);
}

}  // namespace keen
