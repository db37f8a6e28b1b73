// Tensors of sets. The last axis holds a set's members, and the others say which set it is.
#include <iterator>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "lib/host_ops/sparse/families.h"
#include "lib/host_ops/sparse/sparse_tensor.h"
#include "lib/ops/shapes/shape_context.h"
#include "lib/support/elements.h"

namespace keen::host_ops {
namespace {

struct Member {
  friend auto operator<=>(const Member&, const Member&) = default;

  int64_t set;     // its row-major number
  int64_t number;  // 0 for a string
  std::string_view bytes;
};

struct Sets {
  // `set_of` takes a position in `elements`.
  Sets(HostTensor elements, DimSpan full_shape, absl::FunctionRef<int64_t(int64_t)> set_of)
      : values(std::move(elements)), shape(full_shape.begin(), full_shape.end() - 1) {
    RequireOk(CheckShape(shape));
    const bool is_text = values.type.dtype == DType::kString;
    members.reserve(values.type.element_count());
    for (int64_t i = 0, count = values.type.element_count(); i < count; ++i) {
      const absl::string_view bytes = ElementAt(values, i);
      members.push_back(
          {set_of(i), is_text ? 0 : values.At<int64_t>(i), {bytes.data(), bytes.size()}});
    }
    // Many short sorts are quicker than one long one.
    const bool is_grouped = std::ranges::is_sorted(members, {}, &Member::set);
    for (auto begin = members.begin(); begin != members.end();) {
      const auto end = std::find_if(begin, members.end(), [&](const Member& member) {
        return is_grouped && member.set != begin->set;
      });
      std::sort(begin, end);
      begin = end;
    }
    members.erase(std::ranges::unique(members).begin(), members.end());
  }

  HostTensor values;            // owns the members' bytes
  Dims shape;                   // without the last axis
  std::vector<Member> members;  // sorted, without repeats
};

Sets DenseSets(const HostCall& call, int position) {
  const Tensor& input = *call.inputs[position];
  ops::RequireRank("a tensor of sets", input.type.shape, 2, kMaxRank);
  return {Settled(input), input.type.shape, [&](int64_t i) { return i / input.type.shape.back(); }};
}

Sets SparseSets(const HostCall& call, int first) {
  const SparseTensor input(call, first);
  input.RequireRank(2);
  input.RequireInBounds();
  if (call.signature.attr<bool>("validate_indices")) input.RequireOrdered();
  const DimSpan outer = DimSpan(input.shape()).first(input.rank() - 1);
  return {Settled(*call.inputs[first + 1]), input.shape(),
          [&](int64_t i) { return FlatIndex(input.indices()[i], outer); }};
}

std::vector<Member> Combined(const std::string& operation, const std::vector<Member>& a,
                             const std::vector<Member>& b) {
  std::vector<Member> result;
  const auto out = std::back_inserter(result);
  if (operation == "a-b") {
    std::ranges::set_difference(a, b, out);
  } else if (operation == "b-a") {
    std::ranges::set_difference(b, a, out);
  } else if (operation == "intersection") {
    std::ranges::set_intersection(a, b, out);
  } else {
    Require(operation == "union", "set_operation is \"", operation,
            "\"; expected a-b, b-a, intersection or union");
    std::ranges::set_union(a, b, out);
  }
  return result;
}

void Combine(HostCall& call, const Sets& a, const Sets& b) {
  Require(a.shape == b.shape, "the inputs have ", a.shape, " and ", b.shape,
          " sets; expected the same");
  const std::vector<Member> members =
      Combined(absl::AsciiStrToLower(call.signature.attr<std::string>("set_operation")), a.members,
               b.members);
  const int64_t last = std::ssize(a.shape);
  const Coordinates indices(std::ssize(members), last + 1);
  const HostTensor values = Allocate(a.values.type.dtype, {indices.count()});
  int64_t largest = 0;
  for (int64_t i = 0, size = 0; i < indices.count(); ++i) {
    if (i > 0 && members[i].set != members[i - 1].set) size = 0;
    Unflatten(members[i].set, a.shape, indices.row(i));
    indices.row(i)[last] = size++;
    largest = std::max(largest, size);
    SetElement(values, i, {members[i].bytes.data(), members[i].bytes.size()});
  }
  ReturnSparse(call, indices, values, ops::Join({a.shape, {largest}}));
}

void SetSize(HostCall& call) {
  const Sets sets = SparseSets(call, 0);
  const HostTensor sizes = Zeros(DType::kI32, sets.shape);
  for (const Member& member : sets.members) ++sizes.data<int32_t>()[member.set];
  call.Return(sizes);
}

// A dense input gives the rank of the result.
void RankFromDenseSets(ShapeContext& op) {
  const Size rank = op.rank(0).is_known() || op.inputs().size() > 2 ? op.rank(0) : op.rank(1);
  op.Return(OfSizes({Size(), rank}));
  op.Return(OfRank(1));
  op.Return(OfSizes({rank}));
}

OpDefBuilder WithMemberType(OpDefBuilder op) {
  return op.Attr("validate_indices", true)
      .Type("T", kSignedTypes | DType::kU8 | DType::kU16 | DType::kString)
      .NoGradient();
}

}  // namespace

void DefineSetOps(OpRegistry& registry) {
  const auto define = [&](absl::string_view name) {
    return WithMemberType(
               registry.Define(name).Attr({.name = "set_operation", .kind = AttrKind::kString}))
        .Output("result_indices: i64 [?, r]")
        .Output("result_values: T [?]")
        .Output("result_shape: i64 [r]");
  };
  define("DenseToDenseSetOperation")
      .Input("set1: T")
      .Input("set2: T")
      .Shapes(RankFromDenseSets)
      .RunOnHost(
          Checked([](HostCall& call) { Combine(call, DenseSets(call, 0), DenseSets(call, 1)); }));
  define("DenseToSparseSetOperation")
      .Input("set1: T")
      .Input("set2_indices: i64 [m, r]")
      .Input("set2_values: T [m]")
      .Input("set2_shape: i64 [r]")
      .Shapes(RankFromDenseSets)
      .RunOnHost(
          Checked([](HostCall& call) { Combine(call, DenseSets(call, 0), SparseSets(call, 1)); }));
  define("SparseToSparseSetOperation")
      .Input("set1_indices: i64 [n, r]")
      .Input("set1_values: T [n]")
      .Input("set1_shape: i64 [r]")
      .Input("set2_indices: i64 [m, r]")
      .Input("set2_values: T [m]")
      .Input("set2_shape: i64 [r]")
      .RunOnHost(
          Checked([](HostCall& call) { Combine(call, SparseSets(call, 0), SparseSets(call, 3)); }));
  WithMemberType(registry.Define("SetSize"))
      .Input("set_indices: i64 [n, r]")
      .Input("set_values: T [n]")
      .Input("set_shape: i64 [r]")
      .Output("size: i32")
      .Shapes([](ShapeContext& op) { op.Return(Subshape(op.input(2).AsShape(), 0, -1)); })
      .RunOnHost(Checked(SetSize));
}

}  // namespace keen::host_ops
