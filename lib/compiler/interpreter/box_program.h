// Evaluates nodes of a kernel for a box of points at once, one node after the other. Each value is
// a dense array over those axes of the box along which it varies, and is small enough for the L1
// cache.
#ifndef KEEN_LIB_COMPILER_INTERPRETER_BOX_PROGRAM_H_
#define KEEN_LIB_COMPILER_INTERPRETER_BOX_PROGRAM_H_

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/compiler/interpreter/array_loops.h"
#include "lib/compiler/interpreter/strided_copy.h"
#include "lib/compiler/kernel/kernel.h"

namespace keen::compiler {

// The loops that a box spans, and the most steps of each.
struct BoxShape {
  static constexpr int kNoLoop = -1;

  std::array<int, kBoxRank> loops{kNoLoop, kNoLoop, kNoLoop, kNoLoop};
  BoxDims extents{1, 1, 1, 1};
};

// One box of one thread.
struct Box {
  void* const* table;
  char* scratch;
  absl::InlinedVector<int64_t, 8> start;  // for each loop of the kernel
  BoxDims size{1, 1, 1, 1};
  absl::InlinedVector<const char*, 4> given;  // the arrays of the program's given nodes
};

class BoxProgram {
 public:
  using ArrayId = int;

  // The caller computes the `given` nodes. `kernel` must outlive the program.
  BoxProgram(const Kernel& kernel, const BoxShape& shape, absl::Span<const NodeId> given,
             bool has_fma);

  // These make arrays over the whole box, which the caller may read after Run.
  ArrayId Output(NodeId node);
  ArrayId OutputOffsets(const Index& index);
  // Every value is computed before the first is stored, since a result may overwrite an input.
  void AddStores(absl::Span<const Store* const> stores);
  // Takes scratch memory from `offset` on, and returns where that ends.
  size_t LayOut(size_t offset);

  void Run(const Box& box) const;
  const char* Read(const Box& box, ArrayId array) const { return ArraysIn(box)[array]; }
  // A guess at the time of Run.
  double nanoseconds() const;

 private:
  using AxisSet = uint8_t;  // a bit for each axis of the box
  static constexpr AxisSet kAllAxes = (1 << kBoxRank) - 1;
  static constexpr ArrayId kNone = -1;

  // Each step makes the array that has its number, unless it stores.
  struct Step {
    enum Kind : uint8_t { kConstant, kGiven, kIndex, kTerms, kLoad, kBroadcast, kMap, kStore };

    Kind kind;
    AxisSet axes;
    size_t width;
    // Of an index, its terms. Of a load or a store, the sum of those or kNone, and then the value.
    absl::InlinedVector<ArrayId, 3> operands;
    const Index* index = nullptr;
    int argument = 0;  // or which given node
    uint64_t bits = 0;
    ElementLoop loop = nullptr;
    int cost = 1;
    bool must_copy = false;  // A load may not leave its elements where they are.
    bool is_output = false;
    size_t offset = 0;  // of its array
  };

  AxisSet AxesOf(LoopSet loops) const;
  ArrayId Add(Step step);
  ArrayId Evaluate(NodeId id);
  ArrayId Evaluate(NodeId node, AxisSet axes);
  // Its dependencies have arrays.
  ArrayId AddNode(const Node& node);
  ArrayId AddIndex(Step::Kind kind, const Index& index, AxisSet axes);
  ArrayId AddTerms(const Index& index);
  const char** ArraysIn(const Box& box) const {
    return reinterpret_cast<const char**>(box.scratch + arrays_offset_);
  }
  // Returns the array.
  const char* RunStep(const Step& step, const Box& box) const;

  const Kernel* kernel_;
  BoxShape shape_;
  bool has_fma_;
  std::vector<Step> steps_;
  std::vector<ArrayId> array_of_node_;
  absl::flat_hash_map<std::pair<NodeId, AxisSet>, ArrayId> broadcasts_;
  size_t arrays_offset_ = 0;
};

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_INTERPRETER_BOX_PROGRAM_H_
