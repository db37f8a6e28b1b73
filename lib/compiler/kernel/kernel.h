// A fusion as loops, index maps and a scalar body. It knows no target: a back end only decides in
// which order, and how many at a time, the points of the loops are visited.
#ifndef KEEN_LIB_COMPILER_KERNEL_KERNEL_H_
#define KEEN_LIB_COMPILER_KERNEL_KERNEL_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "lib/ir/opcode.h"
#include "lib/support/tensor_type.h"

namespace keen::compiler {

using NodeId = int;
using LoopSet = uint64_t;  // a bit for each loop

constexpr LoopSet LoopBit(int loop) { return LoopSet{1} << loop; }

// A generic kernel takes some extents, strides, offsets and scales as arguments. Parameter n stands
// in their place as kFirstParameter + n, which no real size reaches.
inline constexpr int64_t kFirstParameter = int64_t{1} << 61;
constexpr bool IsParameter(int64_t size) { return size >= kFirstParameter; }
// "12", or "p0"
std::string SizeToString(int64_t size);

struct Loop {
  int64_t extent;
  bool is_reduced;
};

// offset + the sum of strides[l] * (counter of loop l) + the sum of scale * (value of node)
struct Index {
  struct Term {
    NodeId node;  // an i64
    int64_t scale;
    friend bool operator==(const Term&, const Term&) = default;
  };

  void AddScaled(const Index& other, int64_t scale);
  std::string ToString() const;
  friend bool operator==(const Index&, const Index&) = default;

  int64_t offset = 0;
  Dims strides;
  absl::InlinedVector<Term, 1> terms;
};

struct Node {
  enum Kind : uint8_t {
    kLoad,       // element `index` of `argument`
    kIndex,      // `index` itself
    kParameter,  // the low bytes of the parameter that `bits` stands for
    kPrimitive,  // a constant, an elementwise primitive, or a reduction, scan or dot over the
                 // reduced loops
  };

  bool Is(Opcode wanted) const { return kind == kPrimitive && opcode == wanted; }
  bool is_reduction() const { return kind == kPrimitive && FamilyOf(opcode) == Family::kReduction; }
  bool is_scan() const { return kind == kPrimitive && FamilyOf(opcode) == Family::kScan; }
  // The operands and the nodes in the index.
  absl::InlinedVector<NodeId, 3> Dependencies() const;
  std::string ToString() const;
  friend bool operator==(const Node&, const Node&) = default;

  Kind kind;
  DType dtype;
  Opcode opcode = Opcode::kConstant;
  absl::InlinedVector<NodeId, 3> operands;
  uint64_t bits = 0;
  bool is_exclusive = false;  // of a scan
  int argument = -1;
  Index index;

  LoopSet loops = 0;  // those that the value varies with
  int sweep = 0;      // how many passes over the reduced loops must be complete to know it
};

struct Store {
  NodeId value;
  int argument;
  Index index;
};

// The last four loops of a kernel with a dot. Those before them count its batches, and its depth is
// runs of steps.
struct DotLoops {
  int rows, columns, runs, steps;
};

// How the points of a kernel fall into slabs, which a pipeline runs a few at a time. A slab has one
// step of each loop before `loop`, `step` steps of that, and all of the later ones.
struct Slicing {
  friend bool operator==(const Slicing&, const Slicing&) = default;

  int loop = -1;          // none
  int64_t step = 1;       // more only for the rows of a dot
  int limited_loop = -1;  // one whose extent the pipeline may shorten
};

struct Kernel {
  // A pointer that the kernel takes: into an input or a result of the fusion. Offsets are left to
  // the caller so that kernels which differ only in them are the same.
  struct Argument {
    bool is_result;
    int position;
    int64_t byte_offset = 0;
  };

  LoopSet ReducedLoops() const;
  LoopSet LoopsOf(const Index& index) const;
  // Counts through the points of these loops, row-major. A loop of one step has no stride.
  Index DenseIndex(LoopSet counted) const;
  // Whether the index moves along `loop` by more than its stride says.
  bool TermsVaryWith(const Index& index, int loop) const;
  // The dot, or -1. Its operands are loads. The left one is evenly spaced along a run, and the
  // right one along the whole depth and the columns. No term of an index mixes the rows with the
  // depth.
  NodeId FindDot() const;
  // Whether the dot's operands are u32 words of several narrow elements, all of whose products it
  // adds: four u8 by four i8 for an i32 result, and two bf16 by two bf16 for an f32 result.
  bool MultipliesWords(const Node& dot) const {
    return nodes[dot.operands[0]].dtype == DType::kU32 && dot.dtype != DType::kU32;
  }
  DotLoops dot_loops() const {
    const int count = static_cast<int>(loops.size());
    return {count - 4, count - 3, count - 2, count - 1};
  }
  // The product that a sum takes in with one rounding, or null if the reduction is no such sum.
  const Node* SummedProduct(const Node& reduction) const {
    const Node& term = nodes[reduction.operands[0]];
    return reduction.Is(Opcode::kReduceSum) && term.Is(Opcode::kMul) ? &term : nullptr;
  }
  // A scatter loads from its result. Its reduced loops are those whose steps may meet in one
  // element, so they must run in order, one step at a time.
  bool LoadsResult(const Node& node) const {
    return node.kind == Node::kLoad && arguments[node.argument].is_result;
  }
  bool IsScatter() const;
  // Whether it scatters or scans, and so takes the steps of its reduced loops one at a time.
  bool IsSequential() const;
  // Whether it only copies its first argument to its second.
  bool IsCopy() const;
  // Equal for two kernels only if they compute the same.
  std::string ToString() const;

  std::vector<Loop> loops;  // outermost first; at least one
  std::vector<Node> nodes;  // each after its dependencies
  std::vector<Store> stores;
  std::vector<Argument> arguments;
};

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_KERNEL_KERNEL_H_
