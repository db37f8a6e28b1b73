// Sequences of calls of the eager API. None may crash or fail with INTERNAL, and a compiled op must
// give what the interpreter gives for the same inputs.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <span>

#include "keen/options.h"
#include "keen/statistics.h"
#include "keen/tape.h"
#include "tensorflow/c/eager/c_api_experimental.h"
#include "test/fuzz/op_caller.h"

namespace keen::fuzz {
namespace {

constexpr int kMaxSteps = 12;
constexpr int64_t kMaxKeptElements = 4096;

using Tensor = std::shared_ptr<TF_Tensor>;

// The numbers of a tensor of floats, or of the parts of complex ones. Empty for other dtypes.
std::vector<double> FloatsOf(const TF_Tensor* tensor) {
  const auto as = [&]<typename T>(T) {
    const auto* first = static_cast<const T*>(TF_TensorData(tensor));
    const std::span numbers(first, TF_TensorByteSize(tensor) / sizeof(T));
    return std::vector<double>(numbers.begin(), numbers.end());
  };
  const TF_DataType dtype = TF_TensorType(tensor);
  if (dtype == TF_FLOAT || dtype == TF_COMPLEX64) return as(0.0F);
  if (dtype == TF_DOUBLE || dtype == TF_COMPLEX128) return as(0.0);
  if (dtype == TF_HALF) return as(_Float16{});
  if (dtype != TF_BFLOAT16) return {};
  std::vector<double> numbers = as(uint16_t{});
  for (double& number : numbers) number = std::bit_cast<float>(static_cast<uint32_t>(number) << 16);
  return numbers;
}

// The tiers add in different orders, so an error is measured against the largest number involved.
bool AreClose(const TF_Tensor* actual, const TF_Tensor* expected, double scale) {
  const TF_DataType dtype = TF_TensorType(expected);
  const size_t bytes = TF_TensorByteSize(expected);
  if (TF_TensorType(actual) != dtype || TF_TensorByteSize(actual) != bytes) return false;
  const std::vector<double> numbers = FloatsOf(expected);
  if (numbers.empty())
    return bytes == 0 || dtype == TF_STRING ||
           std::memcmp(TF_TensorData(actual), TF_TensorData(expected), bytes) == 0;
  for (const double number : numbers)
    scale = std::max(scale, std::isfinite(number) ? std::abs(number) : 0);
  const double tolerance = scale * (dtype == TF_HALF || dtype == TF_BFLOAT16 ? 3e-2 : 1e-4);
  return std::ranges::equal(FloatsOf(actual), numbers, [&](double a, double b) {
    return a == b || (std::isnan(a) && std::isnan(b)) || std::abs(a - b) <= tolerance;
  });
}

std::shared_ptr<TFE_Context> NewContext() {
  const auto options = Own(TFE_NewContextOptions(), TFE_DeleteContextOptions);
  auto context = Own(TFE_NewContext(options.get(), nullptr), TFE_DeleteContext);
  TFE_SetLogicalCpuDevices(context.get(), 2, "", nullptr);
  return context;
}

class Sequence {
 public:
  explicit Sequence(FuzzedDataProvider& bytes) : bytes_(bytes), caller_(bytes, context_.get()) {}

  void Run() {
    // Compiling takes as long as hundreds of interpreted sequences.
    const bool compiles = bytes_.ConsumeIntegral<uint8_t>() % 64 == 63;
    KEEN_SetOption("KEEN_JIT", compiles ? "always" : "never", nullptr);
    KEEN_SetOption("KEEN_VERIFY", "1", nullptr);
    for (int step = 0; step < kMaxSteps && bytes_.remaining_bytes() > 0; ++step) {
      Step();
      CheckStatus();
    }
    tape_.reset();
    for (const Handle& value : values_) Read(value);
    if (!compiles) return;
    Expect(KEEN_GetCounter(KEEN_COUNTER_FAILED_COMPILATIONS) == 0, "every trace compiles");
    KEEN_SetOption("KEEN_JIT", "never", nullptr);
    for (const auto& [call, results] : pure_calls_) Compare(call, results);
  }

 private:
  TF_Status* status() const { return status_.get(); }
  void CheckStatus() const {
    const char* message = TF_Message(status());
    // That is TensorFlow's code for it in two ops.
    Expect(
        TF_GetCode(status()) != TF_INTERNAL || std::strstr(message, "division by zero") != nullptr,
        message);
  }

  Tensor Read(const Handle& value) const {
    Tensor tensor = Own(TFE_TensorHandleResolve(value.get(), status()), TF_DeleteTensor);
    CheckStatus();
    return tensor;
  }

  // Large results are dropped unread, which computes nothing.
  bool Keep(const Handle& value) {
    if (!value || TFE_TensorHandleNumElements(value.get(), nullptr) > kMaxKeptElements)
      return false;
    values_.push_back(value);
    return true;
  }

  void RunOp() {
    const Call call = caller_.Next(values_);
    if (std::getenv("FUZZ_SHOW_CALLS") != nullptr) std::cerr << call.Describe() << "\n";
    const std::vector<Handle> results = call.Run(context_.get(), status());
    const auto kept =
        std::ranges::count_if(results, [&](const Handle& result) { return Keep(result); });
    // Results that are not held may be fused away.
    if (kept > 0 && kept == std::ssize(results) && !call.op->is_stateful() &&
        bytes_.ConsumeIntegral<uint8_t>() % 4 != 3)
      pure_calls_.emplace_back(call, results);
  }

  void Step() {
    const int action = bytes_.ConsumeIntegralInRange(0, 15);
    if (action < 10 || values_.empty()) return RunOp();
    const auto chosen =
        values_.begin() + bytes_.ConsumeIntegralInRange<size_t>(0, values_.size() - 1);
    if (action == 10) {
      values_.erase(chosen);
    } else if (action == 11) {
      Read(*chosen);
    } else if (action == 12) {
      Keep(Own(TFE_TensorHandleCopyToDevice(chosen->get(), context_.get(), "CPU:1", status()),
               TFE_DeleteTensorHandle));
    } else if (action == 13) {
      if (!tape_)
        tape_ = Own(KEEN_NewTape(context_.get(), /*persistent=*/true, status()), KEEN_DeleteTape);
      KEEN_TapeWatch(tape_.get(), chosen->get(), status());
    } else {
      TFE_TensorHandle* target = values_.back().get();
      TFE_TensorHandle* source = chosen->get();
      TFE_TensorHandle* gradient = nullptr;
      KEEN_TapeGradient(tape_.get(), &target, 1, nullptr, &source, 1, &gradient, status());
      if (gradient != nullptr) Keep(Own(gradient, TFE_DeleteTensorHandle));
    }
  }

  void Compare(const Call& call, const std::vector<Handle>& compiled) const {
    double scale = 1;
    for (const Handle& input : call.inputs) {
      const Tensor tensor = Read(input);
      if (!tensor) return;
      for (const double number : FloatsOf(tensor.get()))
        scale = std::max(scale, std::isfinite(number) ? std::abs(number) : 0);
    }
    // Whether a sum or a product overflows on its way depends on the order.
    if (scale > 1e4) return;
    const std::vector<Handle> interpreted = call.Run(context_.get(), status());
    Expect(interpreted.size() == compiled.size(), call.op->name() + " runs in both tiers");
    for (size_t i = 0; i < compiled.size(); ++i) {
      const Tensor expected = Read(interpreted[i]);
      const Tensor actual = Read(compiled[i]);
      Expect(expected ? actual && AreClose(actual.get(), expected.get(), scale) : !actual,
             call.op->name() + " gives the same in both tiers");
    }
  }

  FuzzedDataProvider& bytes_;
  const std::shared_ptr<TF_Status> status_ = Own(TF_NewStatus(), TF_DeleteStatus);
  const std::shared_ptr<TFE_Context> context_ = NewContext();
  OpCaller caller_;
  std::shared_ptr<KEEN_Tape> tape_;
  std::vector<Handle> values_;
  std::vector<std::pair<Call, std::vector<Handle>>> pure_calls_;
};

}  // namespace
}  // namespace keen::fuzz

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  FuzzedDataProvider bytes(data, size);
  keen::fuzz::Sequence(bytes).Run();
  return 0;
}
