// An LSTM over a whole sequence, and its gradient. The host counts the steps, and each runs the
// same compiled plan. What does not depend on the step before is one matmul for the whole sequence.
#include <cstring>

#include "lib/host_ops/checked_call.h"
#include "lib/host_ops/families.h"
#include "lib/ops/nn/lstm.h"
#include "lib/ops/shapes/shape_context.h"
#include "lib/runtime/eager/inner_op.h"
#include "lib/runtime/trace/trace.h"

namespace keen {
namespace {

using namespace host_ops;
using namespace ops;

// The results of the forward op. The gradient takes them next, and then two gradients.
enum Sequence : uint8_t { kI, kCs, kF, kO, kCi, kCo, kH, kCsGrad, kHGrad, kSequenceCount };
constexpr std::array kSequenceNames = {"i", "cs", "f", "o", "ci", "co", "h", "cs_grad", "h_grad"};

Value Rows(Value sequence) {
  return Reshape(Widen(sequence), {sequence.size(0) * sequence.size(1), sequence.size(2)});
}

// From x, w and b: what the inputs give to the gates of every step.
void Project(OpContext& op, GateOrder /*order*/) {
  const Value x = op.input(0);
  const Value w = op.input(1);
  const Value gates = MatMul(Rows(x), Widen(SliceAxis(w, 0, 0, x.size(2)))) + Widen(op.input(2));
  op.Return(Reshape(gates, {x.size(0), x.size(1), w.size(1)}));
}

// From the peepholes, the recurrent weights, the step's projection, cs_prev and h_prev.
void Step(OpContext& op, GateOrder order) {
  const Value gates = op.input(4) + MatMul(Widen(op.input(6)), Widen(op.input(3)));
  Lstm(op, order, 0).ReturnStep(gates, Widen(op.input(5)));
}

// From the peepholes, the recurrent weights, the step's i, f, o, ci, co, cs_prev, cs_grad and
// h_grad, and what the next step adds to those two: the gradients of the gates, cs_prev and h_prev.
void StepBack(OpContext& op, GateOrder order) {
  const auto in = [&](int argument) { return Widen(op.input(argument)); };
  const Lstm::Gradients gradients = Lstm(op, order, 0)
                                        .StepGradients({in(4), in(5), in(6), in(7), in(8)}, in(9),
                                                       in(10) + in(12), in(11) + in(13));
  op.Return(gradients.gates);
  op.Return(gradients.cs_prev);
  op.Return(MatMul(gradients.gates, TransposeMatrices(in(3))));
}

// From the peepholes, the gradients of the gates of the steps that ran, x, w, cs_prev, cs, h_prev
// and h: the gradients of x, w, the peepholes and b.
void SumSteps(OpContext& op, GateOrder order) {
  const int64_t steps = op.input(3).size(0);
  const auto rows = [&](Value sequence) { return Rows(SliceAxis(sequence, 0, 0, steps)); };
  const auto previous_rows = [&](int argument) {
    return rows(Concatenate({ExpandDims(op.input(argument), 0), op.input(argument + 1)}, 0));
  };
  const Value of_gates = Rows(op.input(3));
  const Value x = op.input(4);
  const Value w = Widen(SliceAxis(op.input(5), 0, 0, x.size(2)));
  const Value of_x = Reshape(MatMul(of_gates, TransposeMatrices(w)), {steps, x.size(1), x.size(2)});
  op.Return(Pad(of_x, op.builder().Constant({of_x.dtype(), {}}, 0), {0, 0, 0},
                {x.size(0) - steps, 0, 0}));
  op.Return(MatMul(TransposeMatrices(Concatenate({rows(x), previous_rows(8)}, 1)), of_gates));
  Lstm(op, order, 0).ReturnPeepholeGradients(of_gates, previous_rows(6), rows(op.input(7)));
  op.Return(Sum(of_gates, 0));
}

// One of the expansions above, as an op. Each letter of `inputs` and `outputs` is an argument: T
// for one of the op's dtype, and f for f32.
class Part {
 public:
  Part(void (*expand)(OpContext&, GateOrder), GateOrder order, absl::string_view inputs,
       absl::string_view outputs)
      : op_([=](OpDef& op) {
          const auto spec = [](char letter) { return letter == 'T' ? "part: T" : "part: f32"; };
          op.inputs.clear();
          op.outputs.clear();
          OpDefBuilder builder(op);
          for (const char letter : inputs) builder.Input(spec(letter));
          for (const char letter : outputs) builder.Output(spec(letter));
          builder.Expand([=](OpContext& context) { expand(context, order); });
        }) {}

  Tensors Run(const HostCall& call, absl::Span<const Tensor> inputs) {
    std::vector<const Tensor*> operands;
    for (const Tensor& input : inputs) operands.push_back(&input);
    Tensors results;
    RequireOk(op_.Unnamed(Dispatch(call.site, call.device, op_.Of(*call.signature.op),
                                   call.signature.attrs, operands, kMaxArgumentCount, results)));
    RequireOk(TraceOf(call.site).Flush());
    return results;
  }

 private:
  InnerOp op_;
};

// The checked inputs of either op.
class Layer {
 public:
  explicit Layer(const HostCall& call) : call_(call), steps_(Unwrap(call.IntegerInput(0))) {
    std::array<DimSpan, kLstmInputCount> shapes;
    for (int i = 0; i < kLstmInputCount; ++i) shapes[i] = call.inputs[1 + i]->type.shape;
    RequireLstmShapes(shapes, /*rank_of_x=*/3, call.signature.attr<bool>("use_peephole"));
    shape_ = Join({{shapes[kX][0]}, shapes[kCsPrev]});
    for (size_t i = kFirstSequence; i < call.inputs.size(); ++i)
      RequireShape(kSequenceNames[i - kFirstSequence], call.inputs[i]->type.shape, shape_);
    Require(steps_ >= 0 && steps_ <= shape_[0], "seq_len_max is ", steps_, "; expected 0 to ",
            shape_[0]);
    if (ProductOfSizes(shapes[kCsPrev]) == 0) steps_ = 0;
  }

  int64_t steps() const { return steps_; }
  // Of a sequence of states.
  const Dims& shape() const { return shape_; }
  const Tensor& operator[](LstmInput input) const { return *call_.inputs[1 + input]; }
  const Tensor& operator[](Sequence input) const { return *call_.inputs[kFirstSequence + input]; }

  // A copy of `count` elements of the first axis.
  Tensor Range(const HostTensor& tensor, int64_t first, int64_t count) const {
    const DimSpan inner = DimSpan(tensor.type.shape).subspan(1);
    HostTensor part = Allocate(tensor.type.dtype, Join({{count}, inner}));
    std::copy_n(tensor.data() + first * ElementCount(inner) * ByteWidth(tensor.type.dtype),
                part.type.byte_size(), part.data());
    return Tensor::FromHost(std::move(part), call_.device);
  }
  Tensor At(const HostTensor& sequence, int64_t step) const {
    Tensor element = Range(sequence, step, 1);
    element.type.shape.erase(element.type.shape.begin());
    return element;
  }
  Tensor RecurrentWeights() const {
    return Range(Unwrap((*this)[kW].Evaluate()), (*this)[kX].type.shape[2], shape_[2]);
  }

 private:
  static constexpr size_t kFirstSequence = 1 + kLstmInputCount;

  const HostCall& call_;
  int64_t steps_;
  Dims shape_;
};

void Store(const Tensor& element, const HostTensor& sequence, int64_t step) {
  const size_t size = element.type.byte_size();
  std::memcpy(sequence.data() + step * size, Unwrap(element.Evaluate()).data(), size);
}

class Forward {
 public:
  explicit Forward(GateOrder order)
      : project_(Project, order, "TTT", "f"), step_(Step, order, "TTTTfTT", "TTTTTTT") {}

  // The results of the steps after seq_len_max are zeros.
  void Run(HostCall& call) {
    const Layer in(call);
    std::array<HostTensor, kH + 1> results;
    for (HostTensor& result : results) result = Zeros(in[kX].type.dtype, in.shape());
    const Tensor x = in.Range(Unwrap(in[kX].Evaluate()), 0, in.steps());
    const HostTensor gates = Unwrap(project_.Run(call, {x, in[kW], in[kBias]})[0].Evaluate());
    const Tensor w = in.RecurrentWeights();
    Tensor cs = in[kCsPrev];
    Tensor h = in[kHPrev];
    for (int64_t t = 0; t < in.steps(); ++t) {
      RequireOk(CheckCancellation(call.site));
      const Tensors step =
          step_.Run(call, {in[kWci], in[kWcf], in[kWco], w, in.At(gates, t), cs, h});
      for (size_t i = 0; i < results.size(); ++i) Store(step[i], results[i], t);
      cs = step[kCs];
      h = step[kH];
    }
    for (HostTensor& result : results) call.Return(std::move(result));
  }

 private:
  Part project_;
  Part step_;
};

class Backward {
 public:
  explicit Backward(GateOrder order)
      : step_(StepBack, order, "TTTTTTTTTTTTTT", "fTT"),
        sum_(SumSteps, order, "TTTfTTTTTT", "TTTTTT") {}

  void Run(HostCall& call) {
    const Layer in(call);
    std::array<HostTensor, kSequenceCount> saved;
    for (int i = 0; i < kSequenceCount; ++i) saved[i] = Unwrap(in[Sequence(i)].Evaluate());
    const HostTensor of_gates =
        Allocate(DType::kF32, {in.steps(), in.shape()[1], 4 * in.shape()[2]});
    const Tensor w = in.RecurrentWeights();
    const TensorType& state = in[kCsPrev].type;
    Tensor of_cs = Tensor::FromHost(Zeros(state.dtype, state.shape), call.device);
    Tensor of_h = of_cs;
    for (int64_t t = in.steps(); t-- > 0;) {
      RequireOk(CheckCancellation(call.site));
      const auto at = [&](Sequence sequence) { return in.At(saved[sequence], t); };
      const Tensors step =
          step_.Run(call, {in[kWci], in[kWcf], in[kWco], w, at(kI), at(kF), at(kO), at(kCi),
                           at(kCo), t == 0 ? in[kCsPrev] : in.At(saved[kCs], t - 1), at(kCsGrad),
                           at(kHGrad), of_cs, of_h});
      Store(step[0], of_gates, t);
      of_cs = step[1];
      of_h = step[2];
    }
    call.outputs =
        sum_.Run(call, {in[kWci], in[kWcf], in[kWco], Tensor::FromHost(of_gates, call.device),
                        in[kX], in[kW], in[kCsPrev], in[kCs], in[kHPrev], in[kH]});
    call.outputs.insert(call.outputs.begin() + 1, {of_cs, of_h});
  }

 private:
  Part step_;
  Part sum_;
};

template <typename Direction>
auto Running(GateOrder order) {
  return Checked(
      [direction = std::make_shared<Direction>(order)](HostCall& call) { direction->Run(call); });
}

// As in TensorFlow, only the gradients of cs and h count.
void Gradient(BackwardCall& call, absl::string_view gradient_op) {
  const GradientOps op(call);
  Handles inputs(call.inputs.begin(), call.inputs.end());
  inputs.insert(inputs.end(), call.outputs.begin(), call.outputs.end());
  inputs.insert(inputs.end(), {op.OutputGradient(kCs), op.OutputGradient(kH)});
  const bool use_peephole =
      Unwrap(BindCall({call.op, call.attrs, call.inputs})).attr<bool>("use_peephole");
  const Handles gradients =
      Unwrap(CallByName(call.site, gradient_op, inputs, {{"use_peephole", use_peephole}}));
  std::ranges::copy(gradients, call.input_gradients.begin() + 1);
}

OpDefBuilder TakingInputs(OpDefBuilder op) {
  return WithLstmParameters(op.Type("T", {DType::kF16, DType::kF32})
                                .Input("seq_len_max: i64 []")
                                .Input("x: T [steps, batch, features]"));
}

}  // namespace

void DefineBlockLstmOps(OpRegistry& registry) {
  const auto sequence = [](int i) {
    return absl::StrCat(kSequenceNames[i], ": T [steps, batch, cells]");
  };
  for (const GateOrder order : {GateOrder::kIcfo, GateOrder::kIfco}) {
    const bool is_v2 = order == GateOrder::kIfco;
    const char* gradient_op = is_v2 ? "BlockLSTMGradV2" : "BlockLSTMGrad";
    OpDefBuilder forward = registry.Define(is_v2 ? "BlockLSTMV2" : "BlockLSTM");
    if (!is_v2) forward.Attr("forget_bias", 1.0F);
    TakingInputs(forward.Attr("cell_clip", is_v2 ? 0.0F : 3.0F).Attr("use_peephole", false));
    for (int i = 0; i <= kH; ++i) forward.Output(sequence(i));
    forward
        .Shapes([](ShapeContext& op) {
          op.ReturnAll(OfSizes({Size(), Size(), op.size(1 + kBias, 0) / 4}));
        })
        .HostGradient(CheckedGradient([=](BackwardCall& call) { Gradient(call, gradient_op); }))
        .RunOnHost(Running<Forward>(order));

    OpDefBuilder backward = TakingInputs(
        registry.Define(gradient_op).Attr({.name = "use_peephole", .kind = AttrKind::kBool}));
    for (int i = 0; i < kSequenceCount; ++i) backward.Input(sequence(i));
    backward.Output("x_grad: T [steps, batch, features]")
        .Output("cs_prev_grad: T [batch, cells]")
        .Output("h_prev_grad: T [batch, cells]")
        .Output("w_grad: T [rows, gates]")
        .Output("wci_grad: T [of_i]")
        .Output("wcf_grad: T [of_f]")
        .Output("wco_grad: T [of_o]")
        .Output("b_grad: T [gates]")
        .NoGradient()
        .RunOnHost(Running<Backward>(order));
  }
}

}  // namespace keen
