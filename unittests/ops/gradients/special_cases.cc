#include "unittests/ops/gradients/finite_differences.h"

namespace keen::ops {
namespace {

// On both sides of the points where the formulas change.
HostTensor Spread() { return Exactly({5}, {0.375, 1, 2.5, 5, 9}); }
HostTensor Signed() { return Exactly({4}, {-3.5, -0.75, 0, 1.25}); }

// The rounding is so fine that it passes for the identity, as the gradient takes it to be.
HostTensor PartlyClipped() { return Exactly({2, 2}, {-1, 0.125, -0.0625, 1}); }
HostTensor Bound(Dims shape, double value) { return Floats(std::move(shape), value, value); }
NamedValues Bits(int64_t count) { return {{"num_bits", count}}; }

GradientCases Cases() {
  GradientCases cases = {
      {"BesselI0", {Signed()}},
      {"BesselI1", {Exactly({2}, {-3.5, 0.5})}},
      {"BesselJ0", {Signed()}},
      {"Dawsn", {Signed()}},
      {"FakeQuantWithMinMaxArgs",
       {PartlyClipped()},
       {{"min", -0.25F}, {"max", 0.25F}, {"num_bits", int64_t{16}}}},
      {"FakeQuantWithMinMaxVars", {PartlyClipped(), Bound({}, -0.25), Bound({}, 0.25)}, Bits(16)},
      {"FakeQuantWithMinMaxVarsPerChannel",
       {PartlyClipped(), Bound({2}, -0.25), Bound({2}, 0.25)},
       Bits(16)},
      {"FresnelCos", {Signed()}},
      {"FresnelSin", {Signed()}},
      {"NextAfter", {Floats({2, 2}), Bound({2}, 5)}},
      {"QuantizeAndDequantizeV2", {Floats({3}), Floats({}), Floats({})}, Bits(60)},
      {"QuantizeAndDequantizeV3", {Floats({3}), Bound({}, -3), Bound({}, 3), Int(60)}},
      {"QuantizeAndDequantizeV4", {Floats({3}), Bound({}, -3), Bound({}, 3)}, Bits(60)},
      {"QuantizeAndDequantizeV4Grad",
       {Floats({2, 2}), PartlyClipped(), Bound({}, -0.25), Bound({}, 0.25)}},
      {"TridiagonalMatMul", {Floats({1, 3}), Floats({1, 3}), Floats({1, 3}), Floats({3, 2})}},
  };
  for (const char* name :
       {"BesselI0e", "BesselI1e", "BesselJ1", "BesselK0", "BesselK0e", "BesselK1", "BesselK1e",
        "BesselY0", "BesselY1", "Dawsn", "Expint", "Spence"}) {
    cases.push_back({name, {Spread()}});
  }
  return cases;
}
const GradientTable kTable(Cases);

}  // namespace
}  // namespace keen::ops
