// Learning rates that change from step to step.
#ifndef KEEN_CPP_OPTIM_SCHEDULES_HPP_
#define KEEN_CPP_OPTIM_SCHEDULES_HPP_

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <limits>
#include <type_traits>
#include <utility>

#include "keen/cpp/error.hpp"

namespace keen {
inline namespace v1 {
namespace optim {

// A learning rate: a constant, or any function of the number of steps that are done.
class Schedule {
 public:
  Schedule(double rate) : rate_([rate](int64_t) { return rate; }) {}
  template <typename Rate, typename = std::enable_if_t<std::is_invocable_v<Rate, int64_t>>>
  Schedule(Rate rate) : rate_(std::move(rate)) {}

  double operator()(int64_t step) const { return rate_(step); }

 private:
  std::function<double(int64_t)> rate_;
};

namespace detail {

// Throws unless least <= value < end.
inline void CheckRange(const char* caller, const char* name, double value, int least,
                       double end = std::numeric_limits<double>::infinity()) {
  if (value >= least && value < end) return;
  char text[160];
  std::snprintf(text, sizeof(text), "%s: %s is %g; expected at least %d and less than %g", caller,
                name, value, least, end);
  throw Error(TF_INVALID_ARGUMENT, text);
}

// How much of `steps` is done, from 0 to 1.
inline double Progress(int64_t step, int64_t steps) {
  return std::min(1.0, static_cast<double>(step) / static_cast<double>(steps));
}

}  // namespace detail

// Goes from `first` to `last` along a line in that many steps, and stays there.
inline Schedule LinearDecay(double first, int64_t steps, double last = 0) {
  detail::CheckRange("LinearDecay", "steps", static_cast<double>(steps), 1);
  return [=](int64_t step) { return last + (first - last) * (1 - detail::Progress(step, steps)); };
}

// The same along half a period of a cosine.
inline Schedule CosineDecay(double first, int64_t steps, double last = 0) {
  detail::CheckRange("CosineDecay", "steps", static_cast<double>(steps), 1);
  return [=](int64_t step) {
    return last + (first - last) * (1 + std::cos(M_PI * detail::Progress(step, steps))) / 2;
  };
}

// Multiplies the rate by `factor` after every `period` steps.
inline Schedule StepDecay(double first, int64_t period, double factor = 0.1) {
  detail::CheckRange("StepDecay", "period", static_cast<double>(period), 1);
  return [=](int64_t step) {
    const int64_t periods = step / period;
    return first * std::pow(factor, periods);
  };
}

// Multiplies the rate by `factor` after every step.
inline Schedule ExponentialDecay(double first, double factor) {
  return StepDecay(first, 1, factor);
}

// Scales the first rates of a schedule by 1/steps, 2/steps and so on. It does not delay the
// schedule.
inline Schedule Warmup(int64_t steps, const Schedule& schedule) {
  detail::CheckRange("Warmup", "steps", static_cast<double>(steps), 0);
  return [=](int64_t step) {
    return schedule(step) * (step < steps ? detail::Progress(step + 1, steps) : 1);
  };
}

}  // namespace optim
}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_OPTIM_SCHEDULES_HPP_
