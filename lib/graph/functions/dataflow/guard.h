// The condition under which a value of TensorFlow 1's control flow is live.
#ifndef KEEN_LIB_GRAPH_FUNCTIONS_DATAFLOW_GUARD_H_
#define KEEN_LIB_GRAPH_FUNCTIONS_DATAFLOW_GUARD_H_

#include <cstdint>
#include <vector>

namespace keen::dataflow {

// The three parts of a loop: what runs whatever its LoopCond says, what runs if that is true, and
// what runs if it is false. All that is outside loops counts as a header.
enum class Side : uint8_t { kHeader, kBody, kExit };

struct Test {
  friend bool operator==(Test, Test) = default;

  int predicate;  // a value of dtype bool
  bool holds;
};

// Counts from the start of the innermost loop's turn.
struct Guard {
  // Appends what this lacks. If that contradicts it, it becomes dead.
  void Require(Test test);
  void Require(Side other);
  void Require(const Guard& other);
  // Drops the tests that `other` lacks, and the side unless that has it too.
  void KeepCommon(const Guard& other);

  bool is_dead = false;
  Side side = Side::kHeader;
  // All of them pass. Each predicate is live if the tests before it do.
  std::vector<Test> tests;
};

// Both guards, with the tests of the longer one first, so that branches nest as they were written.
Guard Both(Guard a, const Guard& b);

}  // namespace keen::dataflow

#endif  // KEEN_LIB_GRAPH_FUNCTIONS_DATAFLOW_GUARD_H_
