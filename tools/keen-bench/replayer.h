#ifndef KEEN_TOOLS_KEEN_BENCH_REPLAYER_H_
#define KEEN_TOOLS_KEEN_BENCH_REPLAYER_H_

#include <array>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "library.h"

namespace keen::bench {

using AttrSetter = std::function<void(TFE_Op*)>;

// Issues a program's ops one by one, as an eager client does. Each named value has a slot.
class Replayer {
 public:
  // Reads the program from standard input, in the form that program.py writes.
  explicit Replayer(const std::string& device);

  // Runs one step to its end. Inputs alternate between two sets. A GPU's result stays there.
  void RunStep(int number);
  // The same, and returns the result, which the caller owns.
  TF_Tensor* RunStepAndRead(int number);

 private:
  struct Op {
    std::string name;
    std::vector<int> outputs, inputs, releases;
    std::vector<AttrSetter> attrs;
  };

  void ReadRecord(const std::string& kind);
  void ReadOp();
  void PlanReleases();
  void IssueStep(int number);
  void Execute(const Op& op);
  int Slot(const std::string& name);
  void Release(int slot);

  const Target target_;
  std::map<std::string, int> slots_;
  std::vector<TFE_TensorHandle*> handles_;
  std::map<int, std::array<TFE_TensorHandle*, 2>> inputs_;
  std::map<int, int> carries_;
  std::vector<Op> ops_;
  int result_ = 0;
};

}  // namespace keen::bench

#endif  // KEEN_TOOLS_KEEN_BENCH_REPLAYER_H_
