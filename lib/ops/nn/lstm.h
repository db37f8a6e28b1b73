// One step of a long short-term memory and of its gradient, for the ops on cells and on sequences.
// States are [batch, cells], and gates [batch, 4 * cells].
#ifndef KEEN_LIB_OPS_NN_LSTM_H_
#define KEEN_LIB_OPS_NN_LSTM_H_

#include <array>

#include "lib/ops/op_context.h"
#include "lib/ops/registry.h"

namespace keen::ops {

// Of the input gate, the candidate, the forget gate and the output gate.
enum class GateOrder : uint8_t { kIcfo, kIfco };

// What every op of the family takes first, but for the length of a sequence.
enum LstmInput : uint8_t { kX, kCsPrev, kHPrev, kW, kWci, kWcf, kWco, kBias, kLstmInputCount };

// `shapes` are those of these inputs. A sequence has one more axis in `x`.
void RequireLstmShapes(const std::array<DimSpan, kLstmInputCount>& shapes, int rank_of_x,
                       bool use_peephole);
// Declares them, after `x`.
OpDefBuilder WithLstmParameters(OpDefBuilder op);

class Lstm {
 public:
  // What a step saves for its gradient.
  struct Activations {
    Value i;
    Value f;
    Value o;
    Value ci;
    Value co;
  };
  struct Gradients {
    Value gates;
    Value cs_prev;
  };

  // The inputs of `op` from `peepholes` on are wci, wcf and wco. Its attributes have their names.
  Lstm(OpContext& op, GateOrder order, int peepholes)
      : op_(op), order_(order), peepholes_(peepholes) {}

  // Returns i, cs, f, o, ci, co and h.
  void ReturnStep(Value gates, Value cs_prev) const;
  // As in TensorFlow, this ignores that the cell is clipped.
  Gradients StepGradients(const Activations& step, Value cs_prev, Value cs_grad,
                          Value h_grad) const;
  // Returns those of wci, wcf and wco. The rows may be those of many steps.
  void ReturnPeepholeGradients(Value gates_grad, Value cs_prev, Value cs) const;

 private:
  enum Gate : uint8_t { kInput, kForget, kOutput, kCandidate };

  Value Part(Value gates, Gate gate) const;
  // Adds `x` times the gate's peephole weights, if those are used.
  Value Peep(Value sum, Gate gate, Value x) const;

  OpContext& op_;
  GateOrder order_;
  int peepholes_;
};

}  // namespace keen::ops

#endif  // KEEN_LIB_OPS_NN_LSTM_H_
