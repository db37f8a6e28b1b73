#include "lib/ops/nn/lstm.h"

namespace keen::ops {

void RequireLstmShapes(const std::array<DimSpan, kLstmInputCount>& shapes, int rank_of_x,
                       bool use_peephole) {
  RequireRank("x", shapes[kX], rank_of_x, rank_of_x);
  RequireRank("cs_prev", shapes[kCsPrev], 2, 2);
  const int64_t batch = shapes[kX][rank_of_x - 2];
  const int64_t cells = shapes[kCsPrev][1];
  RequireShape("cs_prev", shapes[kCsPrev], {batch, cells});
  RequireShape("h_prev", shapes[kHPrev], {batch, cells});
  RequireShape("w", shapes[kW], {AddSizes(shapes[kX].back(), cells), MultiplySizes(4, cells)});
  RequireShape("b", shapes[kBias], {4 * cells});
  for (const auto& [name, input] : {std::pair{"wci", kWci}, {"wcf", kWcf}, {"wco", kWco}}) {
    RequireRank(name, shapes[input], 1, 1);
    if (use_peephole) RequireShape(name, shapes[input], {cells});
  }
}

OpDefBuilder WithLstmParameters(OpDefBuilder op) {
  return op.Input("cs_prev: T [batch, cells]")
      .Input("h_prev: T [batch, cells]")
      .Input("w: T [rows, gates]")
      .Input("wci: T [of_i]")
      .Input("wcf: T [of_f]")
      .Input("wco: T [of_o]")
      .Input("b: T [gates]");
}

void Lstm::ReturnStep(Value gates, Value cs_prev) const {
  const auto number = [&](absl::string_view name) {
    return op_.has_attr(name) ? op_.attr<float>(name) : 0.0;
  };
  const Value i = Sigmoid(Peep(Part(gates, kInput), kInput, cs_prev));
  const Value f = Sigmoid(Peep(Part(gates, kForget) + number("forget_bias"), kForget, cs_prev));
  const Value ci = Tanh(Part(gates, kCandidate));
  Value cs = i * ci + f * cs_prev;
  if (const double clip = number("cell_clip"); clip > 0) cs = Maximum(Minimum(cs, clip), -clip);
  const Value o = Sigmoid(Peep(Part(gates, kOutput), kOutput, cs));
  const Value co = Tanh(cs);
  for (const Value result : {i, cs, f, o, ci, co, o * co}) op_.Return(result);
}

Lstm::Gradients Lstm::StepGradients(const Activations& step, Value cs_prev, Value cs_grad,
                                    Value h_grad) const {
  const auto [i, f, o, ci, co] = step;
  const Value of_o = o * (1 - o) * h_grad * co;
  const Value of_cs = Peep((1 - co * co) * h_grad * o + cs_grad, kOutput, of_o);
  const Value of_i = i * (1 - i) * of_cs * ci;
  const Value of_f = f * (1 - f) * of_cs * cs_prev;
  const Value of_ci = (1 - ci * ci) * of_cs * i;
  return {order_ == GateOrder::kIcfo ? Concatenate({of_i, of_ci, of_f, of_o}, 1)
                                     : Concatenate({of_i, of_f, of_ci, of_o}, 1),
          Peep(Peep(of_cs * f, kInput, of_i), kForget, of_f)};
}

void Lstm::ReturnPeepholeGradients(Value gates_grad, Value cs_prev, Value cs) const {
  for (const Gate gate : {kInput, kForget, kOutput}) {
    op_.Return(op_.attr<bool>("use_peephole")
                   ? Sum(Part(gates_grad, gate) * (gate == kOutput ? cs : cs_prev), 0)
                   : FullLike(op_.input(peepholes_ + gate), 0));
  }
}

Value Lstm::Part(Value gates, Gate gate) const {
  const auto places = order_ == GateOrder::kIcfo ? std::array{0, 2, 3, 1} : std::array{0, 1, 3, 2};
  const int64_t cells = gates.size(1) / 4;
  return SliceAxis(gates, 1, places[gate] * cells, cells);
}

Value Lstm::Peep(Value sum, Gate gate, Value x) const {
  return op_.attr<bool>("use_peephole") ? sum + x * Widen(op_.input(peepholes_ + gate)) : sum;
}

}  // namespace keen::ops
