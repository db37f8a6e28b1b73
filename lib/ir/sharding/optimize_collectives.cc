#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

#include "lib/ir/sharding/passes.h"

namespace keen::sharding {
namespace {

// Whether the op on a sum is the sum of the op on its terms.
bool IsLinear(Opcode opcode) {
  switch (opcode) {
    case Opcode::kAdd:
    case Opcode::kSub:
    case Opcode::kReshape:
    case Opcode::kTranspose:
    case Opcode::kSlice:
    case Opcode::kReduceSum:
      return true;
    default:
      return false;
  }
}

// Copies a program an instruction at a time.
class Rewriter {
 public:
  explicit Rewriter(const Program& program) : old_(program), renamed_(program.value_count()) {
    new_.inputs = program.inputs;
    std::iota(renamed_.begin(), renamed_.end(), 0);
  }

 protected:
  Instruction Renamed(ValueId value) const {
    Instruction op = old_.DefinitionOf(value);
    for (ValueId& operand : op.operands) operand = renamed_[operand];
    return op;
  }
  Program Finish() {
    for (ValueId result : old_.results) new_.results.push_back(renamed_[result]);
    new_.RemoveDeadInstructions();
    return std::move(new_);
  }

  const Program& old_;
  Program new_;
  std::vector<ValueId> renamed_;
};

class LateSums : Rewriter {
 public:
  using Rewriter::Rewriter;

  Program Run() && {
    uses_.resize(old_.value_count());
    for (ValueId result : old_.results) ++uses_[result];
    for (const Instruction& op : old_.instructions) {
      for (ValueId operand : op.operands) ++uses_[operand];
    }
    for (auto value = static_cast<ValueId>(old_.inputs.size()); value < old_.value_count(); ++value)
      renamed_[value] = Rewrite(value);
    return Finish();
  }

 private:
  // The mesh axes over which every operand has just been summed, for this op alone. Else none.
  Dims SharedSum(const Instruction& op) const {
    Dims axes;
    for (ValueId operand : op.operands) {
      if (uses_[operand] != 1 || new_.IsInput(renamed_[operand])) return {};
      const Instruction& sum = new_.DefinitionOf(renamed_[operand]);
      if (sum.opcode != Opcode::kAllReduceSum || (!axes.empty() && axes != sum.axes)) return {};
      axes = sum.axes;
    }
    return axes;
  }

  ValueId Rewrite(ValueId value) {
    Instruction op = Renamed(value);
    Dims summed = SharedSum(old_.DefinitionOf(value));
    const Dims sliced = op.opcode == Opcode::kAllSlice ? MeshAxesOf(op.axes) : Dims();
    const bool scatters = !sliced.empty() && std::ranges::includes(summed, sliced);
    if (!scatters && (summed.empty() || !IsLinear(op.opcode))) return new_.Append(std::move(op));

    for (ValueId& operand : op.operands) operand = new_.DefinitionOf(operand).operands[0];
    if (scatters) op.opcode = Opcode::kReduceScatter;
    for (int64_t axis : sliced) summed.erase(std::ranges::find(summed, axis));
    const ValueId partial = new_.Append(op);
    return summed.empty() ? partial
                          : new_.Append({{Opcode::kAllReduceSum, op.type, summed}, {partial}});
  }

  std::vector<int> uses_;
};

class Combiner : Rewriter {
 public:
  using Rewriter::Rewriter;

  // Exchanges of one depth cannot depend on each other. They go before all else of that depth.
  Program Run(int64_t max_bytes) && {
    const std::vector<int> depths = CommunicationDepths(old_);
    std::map<std::tuple<int, bool, Opcode, DType, Dims>, std::vector<ValueId>> steps;
    for (auto value = static_cast<ValueId>(old_.inputs.size()); value < old_.value_count();
         ++value) {
      const Instruction& op = old_.DefinitionOf(value);
      if (IsAllReduce(op.opcode) && op.type.byte_size() <= max_bytes) {
        steps[{depths[value], false, op.opcode, op.type.dtype, op.axes}].push_back(value);
      } else {
        steps[{depths[value], true, {}, {}, {}}].push_back(value);
      }
    }
    for (const auto& [key, values] : steps) {
      if (!std::get<1>(key) && values.size() > 1) {
        Combine(values);
      } else {
        for (ValueId value : values) renamed_[value] = new_.Append(Renamed(value));
      }
    }
    return Finish();
  }

 private:
  void Combine(const std::vector<ValueId>& values) {
    Instruction all_reduce = old_.DefinitionOf(values[0]);
    const DType dtype = all_reduce.type.dtype;
    Instruction join{{Opcode::kConcatenate, {dtype, {0}}, {0}}, {}};
    for (ValueId value : values) {
      const int64_t count = old_.TypeOf(value).element_count();
      join.operands.push_back(
          new_.Append({{Opcode::kReshape, {dtype, {count}}}, Renamed(value).operands}));
      join.type.shape[0] += count;
    }
    all_reduce.type = join.type;
    all_reduce.operands = {new_.Append(std::move(join))};
    const ValueId all = new_.Append(std::move(all_reduce));
    int64_t start = 0;
    for (ValueId value : values) {
      const TensorType& type = old_.TypeOf(value);
      const ValueId part =
          new_.Append({{Opcode::kSlice, {dtype, {type.element_count()}}, {}, {start}, {1}}, {all}});
      renamed_[value] = new_.Append({{Opcode::kReshape, type}, {part}});
      start += type.element_count();
    }
  }
};

}  // namespace

std::vector<int> CommunicationDepths(const Program& program) {
  std::vector<int> depths(program.inputs.size());
  for (const Instruction& op : program.instructions) {
    int depth = 0;
    for (ValueId operand : op.operands) depth = std::max(depth, depths[operand]);
    depths.push_back(depth + (Communicates(op.opcode) ? 1 : 0));
  }
  return depths;
}

Program OptimizeCollectives(const Program& program, int64_t max_combined_bytes) {
  const Program late = LateSums(program).Run();
  return Combiner(late).Run(max_combined_bytes);
}

}  // namespace keen::sharding
