#include "lib/compiler/symbolic/variant.h"

#include <cstring>
#include <ranges>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "dialects/keen/transforms/arena.h"
#include "lib/compiler/symbolic/symbolic_fusion.h"
#include "lib/support/status.h"

namespace keen::compiler {
namespace {

// A fusion that occurs at more sizes than this in one program gets one code for them all.
constexpr size_t kMaxSizesOfAFusion = 32;

bool IsSmall(int64_t size) { return size >= -1 && size <= 1; }

std::vector<int64_t> NumbersOf(const Program& program) {
  std::vector<int64_t> numbers;
  ForEachSize(program, [&](int64_t size, int64_t bias) { numbers.push_back(Biased(size, bias)); });
  return numbers;
}

std::vector<int64_t> AllSizes(const ProgramSizes& given, const FusedProgram& fused) {
  std::vector<int64_t> sizes = given.sizes;
  for (const TensorType& type : fused.buffers)
    sizes.insert(sizes.end(), type.shape.begin(), type.shape.end());
  for (const FusedProgram::Fusion& fusion : fused.fusions)
    std::ranges::copy(NumbersOf(fusion.body), std::back_inserter(sizes));
  return sizes;
}

std::vector<int64_t> FormOf(const FusedProgram& fused) {
  std::vector<int64_t> words = {std::ssize(fused.buffers)};
  const auto add = [&](const auto& list) { words.insert(words.end(), list.begin(), list.end()); };
  for (const Executable::Result& result : fused.results)
    words.insert(words.end(), {result.donor, result.appends ? 1 : 0});
  for (const TensorType& type : fused.buffers)
    words.insert(words.end(), {static_cast<int64_t>(type.dtype), type.rank()});
  for (const FusedProgram::Fusion& fusion : fused.fusions) {
    add(EncodeForm(fusion.body));
    add(fusion.inputs);
    add(fusion.results);
    for (const Instruction& op : fusion.body.instructions) {
      if (op.opcode == Opcode::kConstant) words.push_back(static_cast<int64_t>(op.bits));
    }
  }
  for (const auto [first, count] : fused.composites) words.insert(words.end(), {first, count});
  return words;
}

}  // namespace

Variant::Variant(const FusedProgram& fused, const ProgramSizes& given,
                 std::vector<Constant> constants,
                 absl::Span<const std::unique_ptr<const Variant>> earlier)
    : input_count_(fused.input_count),
      given_count_(given.sizes.size()),
      constants_(std::move(constants)),
      form_(FormOf(fused)),
      symbols_(AllSizes(given, fused)),
      results_(fused.results),
      composites_(fused.composites) {
  for (const auto& other : std::views::reverse(earlier)) {
    if (Generalize(*other)) break;
  }
  size_t position = given_count_;
  for (const TensorType& type : fused.buffers) {
    buffers_.push_back({ByteWidth(type.dtype), position, type.rank()});
    position += type.rank();
  }
  AddFusions(fused, position);
}

bool Variant::Generalize(const Variant& other) {
  if (form_ != other.form_ || constants_ != other.constants_) return false;
  Symbols both = other.symbols_.With(symbols_.values());
  for (int symbol = 0; symbol < both.count(); ++symbol) {
    const size_t position = both.first_position(symbol);
    if (position >= given_count_ || IsSmall(symbols_.values()[position]) ||
        IsSmall(other.symbols_.values()[position]))
      return false;
  }
  symbols_ = std::move(both);
  return true;
}

void Variant::AddFusions(const FusedProgram& fused, size_t position) {
  absl::flat_hash_map<std::vector<int64_t>, absl::flat_hash_set<std::vector<int64_t>>>
      sizes_by_form;
  const bool may_be_crowded = fused.fusions.size() > kMaxSizesOfAFusion;
  for (const FusedProgram::Fusion& fusion : fused.fusions) {
    if (may_be_crowded) sizes_by_form[EncodeForm(fusion.body)].insert(NumbersOf(fusion.body));
  }
  for (const auto& [body, inputs, results] : fused.fusions) {
    const bool is_crowded =
        may_be_crowded && sizes_by_form[EncodeForm(body)].size() > kMaxSizesOfAFusion;
    Fusion fusion{.inputs = inputs, .results = results};
    std::vector<int> own_symbols;
    ForEachSize(body, [&](int64_t, int64_t) {
      const size_t here = position++;
      if (!is_crowded && symbols_.at(here) == Symbols::kFixed)
        return own_symbols.push_back(Symbols::kFixed);
      const auto known = std::ranges::find_if(fusion.positions, [&](size_t other) {
        return !is_crowded && symbols_.at(other) == symbols_.at(here);
      });
      own_symbols.push_back(static_cast<int>(known - fusion.positions.begin()));
      if (known == fusion.positions.end()) fusion.positions.push_back(here);
    });
    fusion.symbolic = SymbolicFusion::For(body, std::move(own_symbols));
    // With the earlier sizes in its history, the fusion's first kernel is generic already.
    Dims earlier;
    for (const size_t place : fusion.positions) earlier.push_back(symbols_.values()[place]);
    if (!earlier.empty()) fusion.symbolic->KernelAt(earlier).IgnoreError();

    const auto use = [&](int buffer) {
      const int index = buffer - input_count_;
      if (index < std::ssize(results_)) return;
      Memory& memory = buffers_[index];
      memory.last_fusion = static_cast<int>(fusions_.size());
      if (memory.first_fusion >= 0) return;
      memory.first_fusion = memory.last_fusion;
      arena_order_.push_back(index);
    };
    std::ranges::for_each(inputs, use);
    std::ranges::for_each(results, use);
    fusions_.push_back(std::move(fusion));
  }
}

std::optional<Variant::Failure> Variant::FindFailure(const ProgramSizes& given) const {
  if (const std::optional<size_t> position = symbols_.FindMismatch(given.sizes)) {
    return Failure{symbols_.at(*position) == Symbols::kFixed ? Failure::kFixed : Failure::kEqual,
                   *position};
  }
  for (int symbol = 0; symbol < symbols_.count(); ++symbol) {
    const size_t position = symbols_.first_position(symbol);
    if (IsSmall(given.sizes[position])) return Failure{Failure::kSmall, position};
  }
  for (size_t i = 0; i < constants_.size(); ++i) {
    if (constants_[i].bits.value_or(given.constants[i]) != given.constants[i])
      return Failure{Failure::kConstant, i};
  }
  return std::nullopt;
}

std::string Variant::DescribeFailure(const ProgramSizes& given) const {
  const auto op_at = [&](size_t position, size_t ProgramSizes::Op::* end) {
    const auto op = std::ranges::upper_bound(given.ops, position, {}, end);
    return op != given.ops.end() && op->name != nullptr ? op->name : "the trace";
  };
  const std::optional<Failure> failure = FindFailure(given);
  if (!failure) return "a fusion does not hold at these sizes";
  const auto [kind, position] = *failure;
  if (kind == Failure::kConstant) {
    return absl::StrCat("a constant of ", op_at(position, &ProgramSizes::Op::constants_end),
                        " has changed");
  }
  const bool is_offset = given.sizes[position] > kOffsetBias / 2;
  const int64_t bias = is_offset ? kOffsetBias : 0;
  const std::string now = absl::StrCat(is_offset ? "an offset of " : "a size of ",
                                       op_at(position, &ProgramSizes::Op::sizes_end), " is ",
                                       given.sizes[position] - bias);
  if (kind == Failure::kSmall) return absl::StrCat(now, "; expected at least 2");
  if (kind == Failure::kFixed)
    return absl::StrCat(now, "; expected ", symbols_.values()[position] - bias);
  const size_t first = symbols_.first_position(symbols_.at(position));
  return absl::StrCat(now, "; expected the ", given.sizes[first] - bias, " of ",
                      op_at(first, &ProgramSizes::Op::sizes_end));
}

absl::StatusOr<PlannedProgram> Variant::At(const ProgramSizes& given) const {
  const auto number_at = [&](size_t position) {
    const int symbol = symbols_.at(position);
    return symbol == Symbols::kFixed ? symbols_.values()[position]
                                     : given.sizes[symbols_.first_position(symbol)];
  };
  const auto bytes_of = [&](const Memory& memory) {
    size_t bytes = memory.element_bytes;
    for (int axis = 0; axis < memory.rank; ++axis) bytes *= number_at(memory.first_position + axis);
    return bytes;
  };

  PlannedProgram plan{.input_count = input_count_,
                      .composites = composites_,
                      .results = results_,
                      .has_symbols = symbols_.count() > 0};
  plan.launches.reserve(fusions_.size());
  absl::InlinedVector<int64_t, 16> values;
  for (const Fusion& fusion : fusions_) {
    values.clear();
    for (const size_t position : fusion.positions) values.push_back(number_at(position));
    PlannedProgram::Launch& launch = plan.launches.emplace_back();
    KEEN_ASSIGN_OR_RETURN(launch.kernel, fusion.symbolic->KernelAt(values));
    for (const auto [is_result, position, byte_offset] : launch.kernel->kernel->arguments) {
      launch.arguments.push_back(
          {is_result ? fusion.results[position] : fusion.inputs[position], byte_offset});
    }
  }

  for (size_t i = 0; i < results_.size(); ++i) plan.results[i].bytes = bytes_of(buffers_[i]);
  plan.temporaries.resize(buffers_.size() - results_.size());
  ir::ArenaPlanner arena;
  for (const int index : arena_order_) {
    const Memory& memory = buffers_[index];
    const size_t bytes = bytes_of(memory);
    plan.temporaries[index - results_.size()] = {
        static_cast<size_t>(arena.Place(bytes, memory.first_fusion, memory.last_fusion)), bytes};
  }
  plan.arena_bytes = arena.bytes();

  for (size_t i = 0; i < constants_.size(); ++i) {
    if (constants_[i].bits) continue;
    KEEN_ASSIGN_OR_RETURN(Ref<Buffer> buffer, Buffer::Allocate(ByteWidth(constants_[i].dtype)));
    std::memcpy(buffer->data(), &given.constants[i], buffer->size());
    plan.constants.push_back(std::move(buffer));
  }
  return plan;
}

}  // namespace keen::compiler
