// The long short-term memory.
#ifndef KEEN_CPP_NN_LSTM_HPP_
#define KEEN_CPP_NN_LSTM_HPP_

#include <string>
#include <utility>

#include "keen/cpp/nn/linear.hpp"

namespace keen {
inline namespace v1 {
namespace nn {

// One layer and one direction. Its gates are in PyTorch's order: input, forget, cell and output.
// "input" holds what PyTorch calls weight_ih and bias_ih, and "hidden" weight_hh and bias_hh.
class LSTM : public Module {
 public:
  // Each is [batch, width].
  struct Memory {
    Tensor hidden, cell;
  };
  struct Result {
    Tensor outputs;  // [batch, length, width]
    Memory memory;   // after the last step
  };

  LSTM(int64_t inputs, int64_t width)
      : input(Add("input", Linear(inputs, 4 * width, true, UniformByFanIn(width)))),
        hidden(Add("hidden", Linear(width, 4 * width))) {}

  // `x` is [batch, length, inputs]. Without a memory, it starts from zeros.
  Result operator()(const Tensor& x, Memory memory = {}) const {
    if (x.rank() != 3 || x.size(1) < 1) {
      throw Error(TF_INVALID_ARGUMENT,
                  "LSTM: the input is " + ToString(x.shape()) +
                      "; expected [batch, length, inputs], with a known length of at least 1");
    }
    if (!memory.hidden.is_null() || !memory.cell.is_null())
      Check(memory, {x.size(0), hidden.weight.size(1)});
    Tensors outputs;
    for (const Tensor& gates : Unstack(input(SwapAxes(x, 0, 1)), 0)) {
      if (memory.hidden.is_null()) memory.cell = memory.hidden = ZerosLike(Split(gates, 4, 1)[0]);
      const Tensors gate = Split(gates + hidden(memory.hidden), 4, 1);
      memory.cell = Sigmoid(gate[1]) * memory.cell + Sigmoid(gate[0]) * Tanh(gate[2]);
      memory.hidden = Sigmoid(gate[3]) * Tanh(memory.cell);
      outputs.push_back(memory.hidden);
    }
    return {Stack(outputs, 1), std::move(memory)};
  }

  Linear input, hidden;

 private:
  static void Check(const Memory& memory, const Shape& expected) {
    for (const Tensor& part : {memory.hidden, memory.cell}) {
      if (!part.is_null() && detail::MayHaveShape(part, expected)) continue;
      throw Error(TF_INVALID_ARGUMENT, "LSTM: the memory has a part that is " +
                                           (part.is_null() ? "null" : ToString(part.shape())) +
                                           "; expected " + ToString(expected));
    }
  }
};

}  // namespace nn
}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_NN_LSTM_HPP_
