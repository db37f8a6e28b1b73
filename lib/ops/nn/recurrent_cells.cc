// One step of an LSTM or a GRU as a single op, and the ops of their gradients.
#include "lib/ops/families.h"
#include "lib/ops/nn/lstm.h"

namespace keen::ops {
namespace {

Lstm CheckedLstm(OpContext& op) {
  std::array<DimSpan, kLstmInputCount> shapes;
  for (int i = 0; i < kLstmInputCount; ++i) shapes[i] = op.input(i).shape();
  RequireLstmShapes(shapes, /*rank_of_x=*/2, op.attr<bool>("use_peephole"));
  for (int i = kLstmInputCount; i < op.argument_count(); ++i) RequireSameShape(op, i, kCsPrev);
  return {op, GateOrder::kIcfo, kWci};
}

// `x` and `h` side by side, through a dense layer.
Value Dense(Value x, Value h, Value weights, Value bias) {
  return MatMul(Widen(Concatenate({x, h}, 1)), Widen(weights)) + Widen(bias);
}

void LstmCell(OpContext& op) {
  const Lstm lstm = CheckedLstm(op);
  lstm.ReturnStep(Dense(op.input(kX), op.input(kHPrev), op.input(kW), op.input(kBias)),
                  Widen(op.input(kCsPrev)));
}

void LstmCellGrad(OpContext& op) {
  const Lstm lstm = CheckedLstm(op);
  const auto saved = [&](int index) { return Widen(op.input(kLstmInputCount + index)); };
  const Value cs_prev = Widen(op.input(kCsPrev));
  const Lstm::Gradients gradients = lstm.StepGradients(
      {.i = saved(0), .f = saved(2), .o = saved(3), .ci = saved(4), .co = saved(5)}, cs_prev,
      saved(6), saved(7));
  op.Return(gradients.cs_prev);
  op.Return(gradients.gates);
  lstm.ReturnPeepholeGradients(gradients.gates, cs_prev, saved(1));
}

// The inputs that both ops of a GRU start with. `r` is its reset gate, `u` its update gate and `c`
// its candidate.
struct Gru {
  explicit Gru(const OpContext& op)
      : x(op.input(0)),
        h_prev(op.input(1)),
        w_ru(op.input(2)),
        w_c(op.input(3)),
        b_ru(op.input(4)),
        b_c(op.input(5)) {
    RequireRank("x", x.shape(), 2, 2);
    RequireRank("h_prev", h_prev.shape(), 2, 2);
    const int64_t rows = AddSizes(x.size(1), cells());
    RequireShape("h_prev", h_prev.shape(), {x.size(0), cells()});
    RequireShape("w_ru", w_ru.shape(), {rows, MultiplySizes(2, cells())});
    RequireShape("w_c", w_c.shape(), {rows, cells()});
    RequireShape("b_ru", b_ru.shape(), {2 * cells()});
    RequireShape("b_c", b_c.shape(), {cells()});
    for (int i = 6; i < op.argument_count(); ++i) RequireSameShape(op, i, 1);
  }

  int64_t cells() const { return h_prev.size(1); }
  // The two parts of what stands for `x` and `h_prev` side by side.
  Value OfX(Value both) const { return SliceAxis(both, 1, 0, x.size(1)); }
  Value OfH(Value both) const { return SliceAxis(both, 1, x.size(1), cells()); }

  Value x;
  Value h_prev;
  Value w_ru;
  Value w_c;
  Value b_ru;
  Value b_c;
};

void GruCell(OpContext& op) {
  const Gru gru(op);
  const Value gates = Sigmoid(Dense(gru.x, gru.h_prev, gru.w_ru, gru.b_ru));
  const Value r = SliceAxis(gates, 1, 0, gru.cells());
  const Value u = SliceAxis(gates, 1, gru.cells(), gru.cells());
  const Value c = Tanh(Dense(gru.x, gru.h_prev * r, gru.w_c, gru.b_c));
  for (const Value result : {r, u, c, u * (gru.h_prev - c) + c}) op.Return(result);
}

void GruCellGrad(OpContext& op) {
  const Gru gru(op);
  const Value r = op.input(6);
  const Value u = op.input(7);
  const Value c = op.input(8);
  const Value of_h = op.input(9);
  const Value of_candidate = of_h * (1 - u) * (1 - c * c);
  const Value through_candidate = MatMul(of_candidate, TransposeMatrices(gru.w_c));
  const Value of_gates = Concatenate({gru.OfH(through_candidate) * gru.h_prev * r * (1 - r),
                                      of_h * (gru.h_prev - c) * u * (1 - u)},
                                     1);
  const Value through_gates = MatMul(of_gates, TransposeMatrices(gru.w_ru));
  op.Return(gru.OfX(through_gates) + gru.OfX(through_candidate));
  op.Return(gru.OfH(through_gates) + gru.OfH(through_candidate) * r + of_h * u);
  op.Return(of_candidate);
  op.Return(of_gates);
}

std::string State(absl::string_view name) { return absl::StrCat(name, ": T [batch, cells]"); }

void DefineLstmCells(OpRegistry& registry) {
  const auto taking_inputs = [](OpDefBuilder op) {
    return WithLstmParameters(op.Type("T", {DType::kF16, DType::kF32}).Input("x: T [batch, ?]"));
  };
  OpDefBuilder cell = taking_inputs(registry.Define("LSTMBlockCell")
                                        .Attr("forget_bias", 1.0F)
                                        .Attr("cell_clip", 3.0F)
                                        .Attr("use_peephole", false));
  for (const char* name : {"i", "cs", "f", "o", "ci", "co", "h"}) cell.Output(State(name));
  cell.Expand(LstmCell);

  OpDefBuilder grad = taking_inputs(
      registry.Define("LSTMBlockCellGrad").Attr({.name = "use_peephole", .kind = AttrKind::kBool}));
  for (const char* name : {"i", "cs", "f", "o", "ci", "co", "cs_grad", "h_grad"})
    grad.Input(State(name));
  grad.Output(State("cs_prev_grad"))
      .Output("dicfo: T [batch, 4 * cells]")
      .Output("wci_grad: T [of_i]")
      .Output("wcf_grad: T [of_f]")
      .Output("wco_grad: T [of_o]")
      .NoGradient()
      .Expand(LstmCellGrad);
}

void DefineGruCells(OpRegistry& registry) {
  const auto define = [&](absl::string_view name) {
    return registry.Define(name)
        .Type("T", {DType::kF32})
        .Input("x: T [batch, features]")
        .Input(State("h_prev"))
        .Input("w_ru: T [rows, gates]")
        .Input("w_c: T [rows, cells]")
        .Input("b_ru: T [gates]")
        .Input("b_c: T [cells]");
  };
  OpDefBuilder cell = define("GRUBlockCell");
  for (const char* name : {"r", "u", "c", "h"}) cell.Output(State(name));
  cell.Expand(GruCell);

  OpDefBuilder grad = define("GRUBlockCellGrad");
  for (const char* name : {"r", "u", "c", "d_h"}) grad.Input(State(name));
  grad.Output("d_x: T [batch, features]")
      .Output(State("d_h_prev"))
      .Output(State("d_c_bar"))
      .Output("d_r_bar_u_bar: T [batch, gates]")
      .NoGradient()
      .Expand(GruCellGrad);
}

}  // namespace

void DefineRecurrentCellOps(OpRegistry& registry) {
  DefineLstmCells(registry);
  DefineGruCells(registry);
}

}  // namespace keen::ops
