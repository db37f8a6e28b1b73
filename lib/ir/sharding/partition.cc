#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "lib/ir/sharding/factor_rule.h"
#include "lib/ir/sharding/passes.h"

namespace keen::sharding {
namespace {

Opcode AllReduceFor(Opcode opcode) {
  switch (opcode) {
    case Opcode::kReduceProd:
      return Opcode::kAllReduceProd;
    case Opcode::kReduceMax:
      return Opcode::kAllReduceMax;
    case Opcode::kReduceMin:
      return Opcode::kAllReduceMin;
    default:
      return Opcode::kAllReduceSum;
  }
}

class Partitioner {
 public:
  Partitioner(const Mesh& mesh, const Program& whole, const std::vector<Sharding>& shardings,
              std::vector<Remark>& remarks)
      : mesh_(mesh),
        whole_(whole),
        shardings_(shardings),
        remarks_(remarks),
        blocks_(whole.value_count()) {}

  Program Run() && {
    for (ValueId value = 0; value < whole_.value_count(); ++value) {
      if (whole_.IsInput(value)) {
        local_.inputs.push_back(mesh_.LocalType(whole_.inputs[value], shardings_[value]));
        blocks_[value][shardings_[value]] = value;
      } else {
        blocks_[value][shardings_[value]] = Compute(value, shardings_[value]);
      }
    }
    for (ValueId result : whole_.results)
      local_.results.push_back(Block(result, shardings_[result]));
    local_.RemoveDeadInstructions();
    return std::move(local_);
  }

 private:
  ValueId Emit(Primitive primitive, absl::InlinedVector<ValueId, 4> operands = {}) {
    return local_.Append({std::move(primitive), std::move(operands)});
  }
  ValueId Convert(ValueId x, DType dtype) {
    const TensorType type = local_.TypeOf(x);
    return type.dtype == dtype ? x : Emit({Opcode::kConvert, {dtype, type.shape}}, {x});
  }

  // This device's block of `value` under `sharding`. A constant or a broadcast is made again there,
  // which takes no exchange.
  ValueId Block(ValueId value, const Sharding& sharding) {
    if (const auto found = blocks_[value].find(sharding); found != blocks_[value].end())
      return found->second;
    const bool is_free =
        !whole_.IsInput(value) &&
        std::ranges::all_of(whole_.DefinitionOf(value).operands, [&](ValueId operand) {
          return whole_.DefinitionOf(value).opcode == Opcode::kBroadcast &&
                 IsReplicated(shardings_[operand]) &&
                 whole_.TypeOf(operand).element_count() < whole_.TypeOf(value).element_count();
        });
    const ValueId block = is_free ? Compute(value, sharding)
                                  : Reshard(blocks_[value].at(shardings_[value]),
                                            whole_.TypeOf(value), shardings_[value], sharding);
    return blocks_[value][sharding] = block;
  }

  // An axis that is split another way is first made whole.
  ValueId Reshard(ValueId block, const TensorType& type, const Sharding& from, const Sharding& to) {
    Sharding kept = mesh_.Replicated();
    Sharding gathered = from;
    Sharding sliced = to;
    for (int i = 0; i < mesh_.rank(); ++i) {
      const auto agrees = [&](int64_t a, int64_t b) { return (a == from[i]) == (b == from[i]); };
      if (from[i] == kUnsplit || !std::ranges::equal(from, to, agrees)) continue;
      kept[i] = from[i];
      gathered[i] = sliced[i] = kUnsplit;
    }
    if (!IsReplicated(gathered))
      block = Emit({Opcode::kAllGather, mesh_.LocalType(type, kept), gathered}, {block});
    if (!IsReplicated(sliced))
      block = Emit({Opcode::kAllSlice, mesh_.LocalType(type, to), sliced}, {block});
    return block;
  }

  // This device's part of a vector that runs along `axis`, in every element of a block.
  ValueId AlongAxis(Primitive vector, const Dims& block_shape, Sharding sharding, int64_t axis) {
    for (int64_t& split : sharding) split = split == axis ? 0 : kUnsplit;
    const TensorType part = mesh_.LocalType(vector.type, sharding);
    Dims shape(block_shape.size(), 1);
    shape[axis] = part.shape[0];
    ValueId value = Emit({Opcode::kAllSlice, part, sharding}, {Emit(std::move(vector))});
    value = Emit({Opcode::kReshape, {part.dtype, shape}}, {value});
    return Emit({Opcode::kBroadcast, {part.dtype, block_shape}}, {value});
  }

  // Puts `bits` in the part of a block that lies beyond the tensor along `axis`.
  ValueId FillPadding(ValueId block, int64_t size, const Sharding& sharding, int64_t axis,
                      uint64_t bits) {
    if (size % mesh_.BlockCount(sharding, axis) == 0) return block;
    const TensorType type = local_.TypeOf(block);
    const ValueId is_inside =
        AlongAxis({.opcode = Opcode::kConstant, .type = {DType::kBool, {size}}, .bits = 1},
                  type.shape, sharding, axis);
    const ValueId fill = Emit({.opcode = Opcode::kConstant, .type = type, .bits = bits});
    return Emit({Opcode::kSelect, type}, {is_inside, block, fill});
  }

  void RemarkOnGathers(ValueId value, const FactorRule& rule, size_t operand) {
    const Instruction& op = whole_.DefinitionOf(value);
    const Sharding& sharding = shardings_[op.operands[operand]];
    for (int64_t axis = 0; axis < rule.operands[operand].size(); ++axis) {
      const int64_t blocks = mesh_.BlockCount(sharding, axis);
      const int64_t factor = rule.operands[operand][axis];
      if (blocks == 1 || (factor != kWhole && rule.factors[factor].even_size % blocks == 0))
        continue;
      remarks_.push_back({value, absl::StrCat(InfoOf(op.opcode).mnemonic, " gathers operand ",
                                              operand, ", since it has no rule for axis ", axis,
                                              " in ", blocks, " blocks")});
    }
  }

  ValueId Compute(ValueId value, const Sharding& wanted) {
    const Instruction& op = whole_.DefinitionOf(value);
    if (op.opcode == Opcode::kShard) return Block(op.operands[0], wanted);
    const FactorRule rule = FactorRule::Of(whole_, op);
    const Assignment assignment = rule.Choose(mesh_, whole_, op, shardings_, wanted);
    const Sharding computed = ShardingOf(rule.result, assignment);
    Sharding partial = mesh_.Replicated();
    for (int i = 0; i < mesh_.rank(); ++i) {
      if (assignment[i] != kUnsplit && rule.factors[assignment[i]].is_reduced) partial[i] = 0;
    }

    Instruction local{op, {}};
    local.type = mesh_.LocalType(op.type, computed);
    // Halves are rounded once, after the devices' parts have been combined.
    const bool is_partial = !IsReplicated(partial);
    if (is_partial && IsHalf(op.type.dtype)) local.type.dtype = DType::kF32;
    for (size_t i = 0; i < op.operands.size(); ++i) {
      RemarkOnGathers(value, rule, i);
      const Dims& names = rule.operands[i];
      const Sharding sharding = ShardingOf(names, assignment);
      ValueId block = Block(op.operands[i], sharding);
      for (int64_t axis = 0; is_partial && axis < names.size(); ++axis) {
        if (!rule.factors[names[axis]].is_reduced) continue;
        const uint64_t identity =
            op.opcode == Opcode::kDot ? 0 : IdentityBits(op.opcode, local.type.dtype);
        block = FillPadding(Convert(block, local.type.dtype),
                            whole_.TypeOf(op.operands[i]).shape[axis], sharding, axis, identity);
      }
      local.operands.push_back(block);
    }

    const TensorType type = local.type;
    const bool counts_across_blocks =
        op.opcode == Opcode::kIota && std::ranges::count(computed, op.axes[0]) > 0;
    ValueId block = counts_across_blocks
                        ? AlongAxis({Opcode::kIota, {type.dtype, {op.type.shape[op.axes[0]]}}, {0}},
                                    type.shape, computed, op.axes[0])
                        : local_.Append(std::move(local));
    if (is_partial)
      block = Convert(Emit({AllReduceFor(op.opcode), type, MeshAxesOf(partial)}, {block}),
                      op.type.dtype);
    return Reshard(block, op.type, computed, wanted);
  }

  const Mesh& mesh_;
  const Program& whole_;
  const std::vector<Sharding>& shardings_;
  std::vector<Remark>& remarks_;
  Program local_;
  std::vector<std::map<Sharding, ValueId>> blocks_;
};

}  // namespace

Program Partition(const Mesh& mesh, const Program& program, const std::vector<Sharding>& shardings,
                  std::vector<Remark>& remarks) {
  return Partitioner(mesh, program, shardings, remarks).Run();
}

}  // namespace keen::sharding
