#include "lib/compiler/symbolic/program_sizes.h"

#include "dialects/keen/transforms/size_rules.h"
#include "lib/support/profile.h"
#include "llvm/Support/xxhash.h"

namespace keen {
namespace {

std::array<uint64_t, 2> HashOf(absl::Span<const int64_t> words) {
  const llvm::XXH128_hash_t hash = llvm::xxh3_128bits(
      {reinterpret_cast<const uint8_t*>(words.data()), words.size() * sizeof(int64_t)});
  return {hash.low64, hash.high64};
}

// What keen-split-reductions writes, or as many zeros.
void AddChunking(DimSpan shape, DimSpan axes, std::vector<int64_t>& sizes) {
  constexpr size_t kNumbers = 5;
  const size_t end = sizes.size() + kNumbers + shape.size();
  if (const std::optional<ir::Chunking> chunking = ir::Chunking::Of(shape, axes)) {
    sizes.insert(sizes.end(),
                 {chunking->chunks, chunking->size() / chunking->chunks, chunking->remainder(),
                  chunking->covered(), Biased(chunking->covered(), kOffsetBias)});
    sizes.insert(sizes.end(), chunking->shape.begin(), chunking->shape.end());
  }
  sizes.resize(end);
}

// A dot may be split along its depth, or become a reduction of rows or of columns.
void AddDerivedSizesOfDot(const TensorType& result, int64_t depth, std::vector<int64_t>& sizes) {
  const int64_t rows = result.shape[result.rank() - 2];
  const int64_t columns = result.shape.back();
  const int64_t batches = ElementCount(DimSpan(result.shape).first(result.rank() - 2));
  const bool is_narrow = result.rank() == 2 && ir::IsNarrowDot(depth, columns);
  const auto is_streamed = [&](bool is_stored_narrow) {
    return rows == 1 && ir::IsStreamedMatrix(depth, columns, is_stored_narrow) ? 1 : 0;
  };
  const int64_t chunks = ir::DepthChunks(result.shape, depth);
  sizes.insert(sizes.end(), {is_narrow ? 1 : 0, is_streamed(false), is_streamed(true),
                             ir::IsHugeProduct(result.shape, depth) ? 1 : 0, chunks,
                             chunks > 1 ? depth / chunks : 0, chunks > 1 ? batches : 0});
  AddChunking({is_narrow || columns == 1 ? result.element_count() : 0, depth}, {1}, sizes);
  AddChunking({rows == 1 ? batches : 0, depth, columns}, {1}, sizes);
}

}  // namespace

void ProgramSizes::Append(const ProgramSizes& other, const char* op_name) {
  if (IsProfiling()) {
    for (const Op& op : other.ops)
      ops.push_back({op.name, sizes.size() + op.sizes_end, constants.size() + op.constants_end});
    ops.push_back(
        {op_name, sizes.size() + other.sizes.size(), constants.size() + other.constants.size()});
  }
  sizes.insert(sizes.end(), other.sizes.begin(), other.sizes.end());
  constants.insert(constants.end(), other.constants.begin(), other.constants.end());
}

ProgramSizes SizesOf(const Program& program) {
  ProgramSizes all;
  std::vector<int64_t>& sizes = all.sizes;
  sizes.reserve(3 * static_cast<size_t>(program.value_count()));
  for (const TensorType& input : program.inputs)
    sizes.insert(sizes.end(), input.shape.begin(), input.shape.end());
  for (const Instruction& op : program.instructions) {
    // It has the shape of its operands.
    if (FamilyOf(op.opcode) == Family::kElementwise) continue;
    ForEachSizeOf(op, [&](int64_t size, int64_t bias) { sizes.push_back(Biased(size, bias)); });
    if (op.opcode == Opcode::kConstant) all.constants.push_back(op.bits);
    if (FamilyOf(op.opcode) == Family::kReduction)
      AddChunking(program.TypeOf(op.operands[0]).shape, op.axes, sizes);
    if (op.opcode == Opcode::kDot)
      AddDerivedSizesOfDot(op.type, program.TypeOf(op.operands[0]).shape.back(), sizes);
    if (op.opcode == Opcode::kConcatenate) {
      int64_t offset = 0;
      for (const ValueId piece : op.operands) {
        sizes.push_back(Biased(offset, kOffsetBias));
        offset += program.TypeOf(piece).shape[op.axes[0]];
      }
    }
    if (op.origin.op != nullptr && IsProfiling())
      all.ops.push_back({op.origin.op, sizes.size(), all.constants.size()});
  }
  return all;
}

Fingerprints Fingerprints::Of(const Program& program, const ProgramSizes& sizes) {
  std::vector<int64_t> words = EncodeForm(program);
  const std::array<uint64_t, 2> form = HashOf(words);
  words.assign(form.begin(), form.end());
  words.insert(words.end(), sizes.sizes.begin(), sizes.sizes.end());
  words.insert(words.end(), sizes.constants.begin(), sizes.constants.end());
  return {form, HashOf(words)};
}

}  // namespace keen
