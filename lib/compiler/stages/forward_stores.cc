#include "lib/compiler/stages/forward_stores.h"

#include <algorithm>
#include <optional>

#include "lib/compiler/stages/expansion.h"

namespace keen::compiler {
namespace {

using Planned = PlannedProgram::Launch;

// A smaller copy is not worth a kernel that no other launch shares.
constexpr int64_t kMinElements = 16384;

// A copy of a whole buffer into some columns of a wider one. Counts are in elements.
struct Piece {
  static std::optional<Piece> Of(const Planned& launch) {
    const Kernel& kernel = *launch.kernel->kernel;
    const Node& load = kernel.nodes[0];
    const Store& store = kernel.stores[0];
    if (kernel.nodes.size() != 1 || load.kind != Node::kLoad || kernel.stores.size() != 1 ||
        kernel.loops.size() > 2 || load.index != kernel.DenseIndex(~LoopSet{0}) ||
        store.index.strides.back() != 1 || launch.arguments[load.argument].byte_offset != 0)
      return std::nullopt;
    const bool is_flat = kernel.loops.size() == 1;
    const Launch::Argument to = launch.arguments[store.argument];
    return Piece{.from = launch.arguments[load.argument].buffer,
                 .to = to,
                 .rows = is_flat ? 1 : kernel.loops[0].extent,
                 .columns = kernel.loops.back().extent,
                 .stride = is_flat ? 0 : store.index.strides[0],
                 .start = to.byte_offset / static_cast<int64_t>(ByteWidth(load.dtype))};
  }

  bool IsBeside(const Piece& other) const {
    const auto [left, right] =
        std::minmax(*this, other, [](const Piece& a, const Piece& b) { return a.start < b.start; });
    return stride == other.stride && left.start + left.columns <= right.start &&
           (stride == 0 || right.start + right.columns <= left.start + stride);
  }

  int from;
  Launch::Argument to;
  int64_t rows, columns, stride, start;
};

// The kernel with its one store going to the piece's place, if its loops keep the rows apart.
std::optional<Kernel> Redirected(Kernel kernel, const Piece& piece) {
  Index& index = kernel.stores[0].index;
  if (kernel.stores.size() != 1 || kernel.IsScatter() ||
      index != kernel.DenseIndex(kernel.LoopsOf(index)))
    return std::nullopt;
  int64_t elements = 1;
  for (size_t loop = 0; loop < kernel.loops.size(); ++loop) {
    int64_t& stride = index.strides[loop];
    const int64_t span = stride * kernel.loops[loop].extent;
    elements = std::max(elements, span);
    if (stride % piece.columns == 0) {
      stride = stride / piece.columns * piece.stride;
    } else if (piece.columns % span != 0) {
      return std::nullopt;
    }
  }
  if (elements != piece.rows * piece.columns) return std::nullopt;
  return kernel;
}

struct Use {
  Planned* launch;
  std::optional<Piece> piece;  // if that is all the launch does
};

// Whether nothing but other pieces touches the piece's buffer from `producer` until `copy`.
bool IsClear(const Piece& piece, absl::Span<const Use> uses, const Planned* producer,
             const Planned* copy) {
  return std::ranges::all_of(uses, [&](const Use& use) {
    return use.launch < producer || use.launch >= copy ||
           (use.piece && use.piece->to.buffer == piece.to.buffer && use.piece->IsBeside(piece));
  });
}

bool Forward(const Piece& piece, Planned& producer) {
  if (!producer.kernel || !producer.kernel->generic.parameters.empty()) return false;
  std::optional<Kernel> kernel = Redirected(*producer.kernel->kernel, piece);
  if (!kernel) return false;
  Launch::Argument& result = producer.arguments[kernel->stores[0].argument];
  if (result != Launch::Argument{piece.from, 0}) return false;
  result = piece.to;
  producer.kernel = Rewritten(*producer.kernel, *std::move(kernel));
  return true;
}

}  // namespace

bool ForwardStores(PlannedProgram& plan) {
  const int first_temporary = plan.input_count + static_cast<int>(plan.results.size());
  const auto is_donated = [&](int buffer) {
    return buffer < first_temporary && plan.results[buffer - plan.input_count].donor >= 0;
  };
  std::vector<std::pair<Planned*, Piece>> copies;
  for (Planned& launch : plan.launches) {
    const std::optional<Piece> piece = Piece::Of(launch);
    if (piece && piece->from >= first_temporary && !is_donated(piece->to.buffer) &&
        piece->rows * piece->columns >= kMinElements)
      copies.emplace_back(&launch, *piece);
  }
  if (copies.empty()) return false;
  std::vector<std::vector<Use>> uses(first_temporary + plan.temporaries.size());
  for (Planned& launch : plan.launches) {
    for (const Launch::Argument& argument : launch.arguments)
      uses[argument.buffer].push_back({&launch, Piece::Of(launch)});
  }

  bool has_changed = false;
  for (const auto& [copy, piece] : copies) {
    Planned* const producer = uses[piece.from][0].launch;
    if (uses[piece.from].size() != 2 || !IsClear(piece, uses[piece.to.buffer], producer, copy) ||
        !Forward(piece, *producer))
      continue;
    copy->kernel = nullptr;
    plan.temporaries[piece.from - first_temporary].bytes = 0;
    has_changed = true;
  }
  return has_changed;
}

}  // namespace keen::compiler
