#include "lib/compiler/symbolic/symbolic_fusion.h"

#include <atomic>
#include <bit>

#include "lib/compiler/kernel/kernel_profile.h"
#include "lib/compiler/kernel/lower_fusion.h"
#include "lib/compiler/resource_guard.h"
#include "lib/compiler/symbolic/program_sizes.h"
#include "lib/ir/verifier.h"
#include "lib/support/lru_cache.h"
#include "lib/support/profile.h"
#include "lib/support/status.h"

namespace keen::compiler {
namespace {

constexpr size_t kMaxCachedInstructions = size_t{1} << 16;
// Of kernels at sizes that have been seen lately, so that layers and turns of a loop share them.
constexpr size_t kMaxCachedNodes = size_t{1} << 16;
constexpr size_t kEntryWeight = 16;

constinit std::atomic<int64_t> fusion_count = 0;

absl::Status VerifyAll(const Program& program) {
  absl::InlinedVector<TensorType, 3> operands;
  for (const Instruction& op : program.instructions) {
    operands.clear();
    for (const ValueId operand : op.operands) operands.push_back(program.TypeOf(operand));
    KEEN_RETURN_IF_ERROR(Verify(op, operands));
  }
  return absl::OkStatus();
}

}  // namespace

std::shared_ptr<SymbolicFusion> SymbolicFusion::For(const Program& body, std::vector<int> symbols) {
  static auto* fusions = new LruCache<std::vector<int64_t>, SymbolicFusion>(kMaxCachedInstructions);
  std::vector<int64_t> key = EncodeForm(body);
  key.push_back(PlanGeneration());
  auto symbol = symbols.begin();
  ForEachSize(body, [&](int64_t size, int64_t) {
    key.insert(key.end(), {*symbol, *symbol == Symbols::kFixed ? size : 0});
    ++symbol;
  });
  for (const Instruction& op : body.instructions)
    key.insert(key.end(), {static_cast<int64_t>(op.bits), std::bit_cast<int64_t>(op.origin.op)});
  if (std::shared_ptr<SymbolicFusion> known = fusions->Find(key)) return known;
  return fusions->Insert(key, std::make_shared<SymbolicFusion>(body, std::move(symbols)),
                         kEntryWeight + body.instructions.size());
}

SymbolicFusion::SymbolicFusion(Program body, std::vector<int> symbols)
    : body_(std::move(body)), symbols_(std::move(symbols)), id_(++fusion_count) {}

absl::StatusOr<std::shared_ptr<PlannedKernel>> SymbolicFusion::Lower(const Program& body) {
  Kernel kernel;
  KEEN_RETURN_IF_ERROR(RunWithStack([&]() -> absl::Status {
    KEEN_ASSIGN_OR_RETURN(kernel, LowerFusion(body));
    return absl::OkStatus();
  }));
  auto planned = std::make_shared<PlannedKernel>();
  planned->lhs = LeftOperandOf(body);
  planned->padding = ZeroPaddingOf(body);
  planned->generic = history_.Generalize(kernel);
  if (IsProfiling() || CurrentOptions().perf_map)
    planned->profile = std::make_shared<LaunchProfile>(ProfileOf(body, kernel));
  planned->kernel = std::make_shared<Kernel>(std::move(kernel));
  return planned;
}

absl::StatusOr<std::shared_ptr<PlannedKernel>> SymbolicFusion::KernelAt(DimSpan values) {
  using Key = absl::InlinedVector<int64_t, 8>;
  static auto* kernels = new LruCache<Key, PlannedKernel>(kMaxCachedNodes);
  Key key = {id_};
  key.insert(key.end(), values.begin(), values.end());
  if (std::shared_ptr<PlannedKernel> known = kernels->Find(key)) return known;

  Program sized;
  if (!values.empty()) {
    sized = body_;
    auto symbol = symbols_.begin();
    ForEachSize(sized, [&](int64_t& size, int64_t bias) {
      if (*symbol != Symbols::kFixed) size = Biased(values[*symbol], -bias);
      ++symbol;
    });
    KEEN_RETURN_IF_ERROR(VerifyAll(sized));
  }
  KEEN_ASSIGN_OR_RETURN(const auto planned, Lower(values.empty() ? body_ : sized));
  return kernels->Insert(key, planned, kEntryWeight + planned->kernel->nodes.size());
}

}  // namespace keen::compiler
