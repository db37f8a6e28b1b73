#include "unittests/ops/gradients/finite_differences.h"

#include <cmath>
#include <numeric>
#include <random>

#include "gtest/gtest.h"
#include "lib/ops/gradient_op.h"

namespace keen::ops {
namespace {

using Tensors = std::vector<HostTensor>;

// Each tensor has its own numbers, so that none tie. A table starts over, so it depends on no
// other.
unsigned next_seed = 0;

bool IsInexact(const HostTensor& x) { return IsFloat(x.type.dtype) || IsComplex(x.type.dtype); }

Tensors Joined(Tensors a, const Tensors& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

Tensors InexactOf(Tensors tensors) {
  std::erase_if(tensors, std::not_fn(IsInexact));
  return tensors;
}

Positions InexactPositions(const Tensors& tensors) {
  Positions positions;
  for (int64_t i = 0; i < tensors.size(); ++i) {
    if (!IsInexact(tensors[i])) continue;
    positions.indices.push_back(i);
    positions.dtypes.push_back(tensors[i].type.dtype);
  }
  return positions;
}

std::vector<double> Draw(size_t count, double lowest, double highest, std::mt19937& random) {
  std::vector<double> numbers(count);
  for (double& number : numbers) number = lowest + (highest - lowest) * std::ldexp(random(), -32);
  return numbers;
}

// Eighths, which every dtype holds.
Tensors WeightsFor(const Tensors& outputs) {
  std::mt19937 random(outputs.size());
  Tensors weights;
  for (const HostTensor& output : InexactOf(outputs)) {
    std::vector<double> numbers = Draw(NumbersOf(output).size(), -8, 8, random);
    for (double& number : numbers) number = std::floor(number) / 4 + 0.125;
    weights.push_back(MakeTensor(output.type, numbers));
  }
  return weights;
}

// Every other complex element stays on the real axis, where formulas tend to branch.
Tensors Retyped(Tensors tensors, DType from, DType to) {
  for (HostTensor& tensor : tensors) {
    if (tensor.type.dtype != from) continue;
    std::vector<double> numbers;
    for (double number : NumbersOf(tensor)) {
      numbers.push_back(number);
      if (IsComplex(to)) numbers.push_back(numbers.size() % 4 == 1 ? 0.3 * number - 0.1 : 0);
    }
    tensor = MakeTensor({to, tensor.type.shape}, numbers);
  }
  return tensors;
}

// `pull_back` maps a gradient for each inexact result to one for each inexact argument.
struct Function {
  std::function<Tensors(const Tensors&)> value;
  std::function<Tensors(const Tensors&, const Tensors&)> pull_back;
};

Function FunctionOf(const Call& call, int first_fixed_output) {
  return {[call, first_fixed_output, fixed = call.Run()](const Tensors& x) {
            Tensors outputs = Call{call.op, call.attrs, x}.Run();
            for (size_t i = first_fixed_output; i < fixed.size(); ++i) outputs[i] = fixed[i];
            return outputs;
          },
          [call](const Tensors& x, const Tensors& g) {
            return Call{call.op, call.attrs, x}.Gradient(g).Run();
          }};
}

// The gradient as a function of the inputs and then the outputs' gradients. As on a tape, what
// reaches the outputs goes back through the op once more.
Function GradientFunctionOf(const Call& call) {
  const auto split = [call](const Tensors& x) {
    const auto middle = x.begin() + std::ssize(call.inputs);
    return std::pair(Call{call.op, call.attrs, Tensors(x.begin(), middle)},
                     Tensors(middle, x.end()));
  };
  const auto value = [split](const Tensors& x) {
    const auto [forward, g] = split(x);
    return forward.Gradient(g).Run();
  };
  return {value, [split](const Tensors& x, const Tensors& h) {
            const auto [forward, g] = split(x);
            Tensors all = forward.Gradient(g).Gradient(h).Run();
            const auto of_outputs = all.begin() + std::ssize(h);
            const Tensors again =
                forward.Gradient(Tensors(of_outputs, of_outputs + std::ssize(g))).Run();
            all.erase(of_outputs, of_outputs + std::ssize(g));
            for (size_t i = 0; i < again.size(); ++i) {
              std::vector<double> sum = NumbersOf(all[i]);
              std::ranges::transform(sum, NumbersOf(again[i]), sum.begin(), std::plus());
              all[i] = MakeTensor(all[i].type, sum);
            }
            return all;
          }};
}

void ExpectClose(const HostTensor& got, const std::vector<double>& expected, double tolerance) {
  double scale = 1;
  for (double number : expected) scale = std::max(scale, std::abs(number));
  EXPECT_THAT(NumbersOf(got), testing::Pointwise(testing::DoubleNear(tolerance * scale), expected));
}

void ExpectFiniteDifferences(const Function& function, const Tensors& point, DType dtype,
                             const GradientCase& row) {
  const auto [step, tolerance] = dtype == kF32 ? std::pair(0x1p-8, 5e-3) : std::pair(0x1p-18, 1e-7);
  const Tensors weights = WeightsFor(function.value(point));
  const Tensors gradients = function.pull_back(point, weights);
  const auto objective = [&](int64_t input, size_t element, double shift) {
    Tensors moved = point;
    std::vector<double> numbers = NumbersOf(point[input]);
    numbers[element] += shift;
    moved[input] = MakeTensor(point[input].type, numbers);
    double sum = 0;
    auto weight = weights.begin();
    for (const HostTensor& output : InexactOf(function.value(moved))) {
      const std::vector<double> values = NumbersOf(output);
      sum = std::inner_product(values.begin(), values.end(), NumbersOf(*weight++).begin(), sum);
    }
    return sum;
  };
  auto gradient = gradients.begin();
  for (int64_t input : InexactPositions(point).indices) {
    const HostTensor& got = *gradient++;
    if (input < row.first_input) continue;
    SCOPED_TRACE(absl::StrCat("by input ", input));
    std::vector<double> slopes(NumbersOf(point[input]).size());
    for (size_t i = 0; i < slopes.size() && std::ranges::count(row.detached.inputs, input) == 0;
         ++i) {
      slopes[i] = (objective(input, i, step) - objective(input, i, -step)) / (2 * step);
    }
    ASSERT_EQ(got.type, point[input].type);
    ExpectClose(got, slopes, tolerance);
  }
}

void ExpectTwoOrders(const Call& call, DType dtype, const GradientCase& row) {
  SCOPED_TRACE(Name(dtype));
  ExpectFiniteDifferences(FunctionOf(call, row.detached.first_output), call.inputs, dtype, row);
  SCOPED_TRACE("second derivative");
  ExpectFiniteDifferences(GradientFunctionOf(call), Joined(call.inputs, WeightsFor(call.Run())),
                          dtype, row);
}

void ExpectSameGradients(const Call& narrow, const Call& wide) {
  SCOPED_TRACE("f16");
  const Tensors got = narrow.Gradient(WeightsFor(narrow.Run())).Run();
  const Tensors expected = wide.Gradient(WeightsFor(wide.Run())).Run();
  for (size_t i = 0; i < got.size(); ++i) ExpectClose(got[i], NumbersOf(expected[i]), 5e-3);
}

}  // namespace

HostTensor Floats(Dims shape, double lowest, double highest) {
  std::mt19937 random(next_seed++);
  const std::vector<double> numbers = Draw(ElementCount(shape), lowest, highest, random);
  return Exactly(std::move(shape), numbers);
}

HostTensor Exactly(Dims shape, const std::vector<double>& numbers) {
  return MakeTensor({kF64, std::move(shape)}, numbers);
}
HostTensor Int(int value) { return Ints({}, {static_cast<double>(value)}); }
HostTensor Ints(const std::vector<double>& values) { return Ints({std::ssize(values)}, values); }
HostTensor Ints(Dims shape, const std::vector<double>& values) {
  return MakeTensor({kI32, std::move(shape)}, values);
}
HostTensor Bools(Dims shape, const std::vector<double>& values) {
  return MakeTensor({kBool, std::move(shape)}, values);
}

GradientCases GradientTable::AllRows() {
  GradientCases all;
  for (const GradientTable* table = first; table != nullptr; table = table->next_) {
    next_seed = 0;
    std::ranges::move(table->rows_(), std::back_inserter(all));
  }
  return all;
}

Call Call::Of(const OpDef& op, Tensors inputs, const NamedValues& attrs) {
  Call call{&op, MakeAttrs(op, attrs), std::move(inputs)};
  const int64_t lists = std::ranges::count_if(op.inputs, &ArgDef::is_list);
  const int64_t length =
      (std::ssize(call.inputs) - std::ssize(op.inputs) + lists) / std::max<int64_t>(lists, 1);
  size_t position = 0;
  for (const ArgDef& argument : op.inputs) {
    std::vector<DType> dtypes(argument.is_list() ? length : 1);
    for (DType& dtype : dtypes) dtype = call.inputs.at(position++).type.dtype;
    if (argument.count_attr != kNoAttr) call.attrs[argument.count_attr] = length;
    if (argument.type_attr != kNoAttr) call.attrs[argument.type_attr] = dtypes.at(0);
    if (argument.type_list_attr != kNoAttr) call.attrs[argument.type_list_attr] = dtypes;
  }
  return call;
}

absl::StatusOr<Expansion> Call::Expand() const {
  std::vector<DType> dtypes;
  std::vector<TensorType> types;
  for (const HostTensor& input : inputs) {
    dtypes.push_back(input.type.dtype);
    types.push_back(input.type);
  }
  KEEN_ASSIGN_OR_RETURN(const Signature signature, Bind(*op, attrs, dtypes));
  Tensors constants;
  for (int position : signature.constant_inputs) constants.push_back(inputs[position]);
  return keen::Expand(signature, types, constants);
}

Call Call::Gradient(const Tensors& gradients) const {
  const Tensors outputs = Run();
  return {Unwrap(GradientOpOf(*op)),
          GradientAttrs(attrs, InexactPositions(outputs), InexactPositions(inputs)),
          Joined(Joined(inputs, outputs), gradients)};
}

void ExpectDerivativesHold(const OpDef& op, const GradientCase& row) {
  const auto call_on = [&](Tensors inputs) { return Call::Of(op, std::move(inputs), row.attrs); };
  const auto runs = [](const Call& call) { return call.Expand().ok(); };
  try {
    const bool has_f32 =
        std::ranges::any_of(row.inputs, [](const HostTensor& x) { return x.type.dtype == kF32; });
    const DType real = !has_f32 && runs(call_on(row.inputs)) ? kF64 : kF32;
    ExpectTwoOrders(call_on(Retyped(row.inputs, kF64, real)), real, row);
    const Call complex = call_on(Retyped(row.inputs, kF64, kC128));
    if (row.domain == kAlsoComplex && !has_f32 && runs(complex))
      ExpectTwoOrders(complex, kC128, row);
    const Call half = call_on(Retyped(row.inputs, kF64, kF16));
    if (runs(half)) ExpectSameGradients(half, call_on(Retyped(half.inputs, kF16, real)));
  } catch (const Failure& failure) {
    ADD_FAILURE() << failure.status;
  }
}

}  // namespace keen::ops
