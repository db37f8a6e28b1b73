#include "lib/runtime/trace/selection.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "lib/runtime/mesh/shards.h"
#include "lib/support/options.h"

namespace keen {
namespace {

using Node = PendingOps::Node;
using Slot = PendingOps::Slot;

// `word` is a hash already, so this only has to make the order count.
uint64_t Mixed(uint64_t hash, uint64_t word) {
  constexpr uint64_t kOddNumber = 0x9e3779b97f4a7c15;
  return std::rotl(hash * kOddNumber, 29) + word;
}

}  // namespace

// Takes time in proportion to what it selects, since a long trace may be asked for many constants.
void Selection::SelectNodes(absl::Span<const int> targets) {
  nodes.clear();
  if (is_selected_.size() < ops_.nodes.size()) is_selected_.resize(ops_.nodes.size());
  const auto select_producer = [&](int index) {
    const Slot& slot = ops_.slots[index];
    if (slot.buffer != nullptr || is_selected_[slot.node] != 0) return;
    nodes.push_back(slot.node);
    is_selected_[slot.node] = 1;
  };
  for (int slot : targets) select_producer(slot);
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows as it is walked.
  for (size_t i = 0; i < nodes.size(); ++i) {
    for (int slot : ops_.OperandsOf(ops_.nodes[nodes[i]])) select_producer(slot);
  }
  for (int node : nodes) is_selected_[node] = 0;
  // A chain is found from its end.
  std::ranges::reverse(nodes);
  if (!std::ranges::is_sorted(nodes)) std::ranges::sort(nodes);
}

// The key has the form of each node's program and where its operands come from, then which values
// are stored. The operands' types follow from the programs.
void Selection::NumberValues(bool is_final) {
  inputs.clear();
  input_buffers.clear();
  stored.clear();

  if (uses_.size() < ops_.slots.size()) {
    uses_.resize(ops_.slots.size());
    numbers_.resize(ops_.slots.size());
  }
  size_t words = 2;
  for (int index : nodes) {
    for (int slot : ops_.OperandsOf(ops_.nodes[index])) uses_[slot] = 0;
    words += 2 + ops_.OperandsOf(ops_.nodes[index]).size();
  }
  key.resize(words);
  uint64_t* word = key.data();
  *word++ = PlanGeneration();
  *word++ = nodes.size();

  Plan::SizesId id{};
  int next_number = 0;
  for (int index : nodes) {
    const Node& node = ops_.nodes[index];
    word = std::ranges::copy(node.recipe->fingerprints.form, word).out;
    id = {Mixed(id[0], node.recipe->fingerprints.whole[0]),
          Mixed(id[1], node.recipe->fingerprints.whole[1])};
    for (int slot : ops_.OperandsOf(node)) {
      if (uses_[slot]++ == 0 && ops_.slots[slot].buffer != nullptr) {
        inputs.push_back(slot);
        input_buffers.push_back(ops_.slots[slot].buffer);
        numbers_[slot] = -static_cast<int>(inputs.size());
      }
      *word++ = numbers_[slot];
    }
    for (size_t i = 0; i < node.recipe->program.results.size(); ++i) {
      numbers_[node.first_result + i] = next_number++;
      uses_[node.first_result + i] = 0;
    }
  }
  sizes_id = id;

  for (int index : nodes) {
    const Node& node = ops_.nodes[index];
    for (size_t i = 0; i < node.recipe->program.results.size(); ++i) {
      const int slot = node.first_result + static_cast<int>(i);
      const bool is_read_later = !is_final && uses_[slot] < ops_.slots[slot].uses;
      if (ops_.slots[slot].is_wanted() || (ops_.slots[slot].buffer == nullptr && is_read_later)) {
        stored.push_back(slot);
        key.push_back(numbers_[slot]);
      }
    }
  }
}

Program Selection::BuildProgram() const {
  Program program;
  for (int index : nodes) {
    const Node& node = ops_.nodes[index];
    const absl::Span<const int> operands = ops_.OperandsOf(node);
    for (size_t i = 0; i < operands.size(); ++i) {
      const bool is_next_input =
          -numbers_[operands[i]] == static_cast<int>(program.inputs.size()) + 1;
      if (!is_next_input) continue;
      // A sharding refers to the shape that the value was computed in.
      const Shards* shards = ShardsOf(*ops_.slots[operands[i]].buffer);
      program.inputs.push_back(shards != nullptr ? shards->type : node.recipe->program.inputs[i]);
    }
  }

  std::vector<ValueId> computed;
  const auto value_of = [&](int slot) {
    const int number = numbers_[slot];
    return number < 0 ? -number - 1 : computed[number];
  };
  for (int index : nodes) {
    const Node& node = ops_.nodes[index];
    std::vector<ValueId> arguments;
    for (int slot : ops_.OperandsOf(node)) arguments.push_back(value_of(slot));
    const ValueId first = program.value_count();
    for (ValueId result : program.AppendCall(node.recipe->program, arguments))
      computed.push_back(result);
    if (node.recipe->op_name != nullptr)
      program.SetOrigins(first, {node.recipe->op_name, node.graph_node});
  }
  for (int slot : stored) program.results.push_back(value_of(slot));
  return program;
}

ProgramSizes Selection::Sizes() const {
  ProgramSizes sizes;
  for (int index : nodes)
    sizes.Append(ops_.nodes[index].recipe->sizes, ops_.nodes[index].recipe->op_name);
  return sizes;
}

PlanSource::Work Selection::Weigh() const {
  // In nanoseconds, for running an op alone, and for writing and reading fresh memory.
  constexpr double kCostPerOp = 1500;
  constexpr double kCostPerByte = 0.25;
  Work work{};
  for (int index : nodes) {
    const Node& node = ops_.nodes[index];
    const Program& program = node.recipe->program;
    work.instructions += program.instructions.size();
    work.interpreted += node.recipe->cost;
    work.op_by_op += kCostPerOp;
    for (size_t i = 0; i < program.results.size(); ++i) {
      if (!ops_.slots[node.first_result + i].is_wanted())
        work.op_by_op += kCostPerByte * program.TypeOf(program.results[i]).byte_size();
    }
  }
  if (nodes.size() == 1) work.op_by_op = std::numeric_limits<double>::infinity();
  return work;
}

}  // namespace keen
