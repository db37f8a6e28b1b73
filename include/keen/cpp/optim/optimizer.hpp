// The base of optimizers, which keeps their state and applies their rule to each parameter.
#ifndef KEEN_CPP_OPTIM_OPTIMIZER_HPP_
#define KEEN_CPP_OPTIM_OPTIMIZER_HPP_

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "keen/cpp/nn/gradients.hpp"
#include "keen/cpp/optim/row_sums.hpp"
#include "keen/cpp/optim/schedules.hpp"
#include "keen/cpp/optim/state.hpp"
#include "keen/repeatable.h"
#include "keen/tracing.h"

namespace keen {
inline namespace v1 {
namespace optim {

// Says whether an option applies to the parameter of a name.
using ParameterFilter = std::function<bool(const std::string&, const Variable&)>;

// The state of a parameter in f16 or bf16 is in f32, and includes a master copy of the parameter,
// in which updates add up that are too small for the parameter itself.
class Optimizer {
 public:
  Optimizer(Optimizer&&) = default;
  Optimizer& operator=(Optimizer&&) = default;
  virtual ~Optimizer() = default;

  // Updates the parameters that have a gradient. If a name, a shape or a dtype does not fit, it
  // throws and changes nothing. It also throws in a function that is being traced.
  void Step(const NamedGradients& gradients) {
    if (KEEN_ContextIsTracing(CurrentContext()) != 0) {
      throw Error(TF_FAILED_PRECONDITION,
                  name_ +
                      ": a traced function cannot take a step, since it would not count its "
                      "calls; return the gradients and call Step outside it");
    }
    const double rate = learning_rate();
    detail::CheckRange(name_.c_str(), "the learning rate", rate, 0);
    for (const auto& [name, gradient] : gradients) Check(name, gradient);
    for (const auto& [name, gradient] : gradients) {
      if (!gradient.values.is_null()) Apply(entries_.at(name), gradient, rate);
    }
    numbers_.clear();
    ++steps_;
  }

  // Such as "AdamW".
  const std::string& name() const { return name_; }
  // How many steps are done.
  int64_t steps() const { return steps_; }
  // The rate that the next step takes.
  double learning_rate() const { return schedule_(steps_); }
  void set_learning_rate(Schedule schedule) { schedule_ = std::move(schedule); }

  // What it keeps for each parameter, under names such as "up.weight.exp_avg".
  NamedVariables Variables() const {
    NamedVariables variables;
    for (const auto& [name, entry] : entries_) {
      for (size_t i = 0; i < slot_names_.size(); ++i)
        variables.emplace(name + "." + slot_names_[i], entry.slots[i]);
      if (entry.master) variables.emplace(name + ".master", *entry.master);
    }
    return variables;
  }
  // The values of Variables(), and the int64 counts "steps" and "up.weight.steps".
  NamedTensors State() const {
    NamedTensors state = {{"steps", Tensor(steps_)}};
    for (const auto& [name, entry] : entries_) state[name + ".steps"] = Tensor(entry.steps);
    for (const auto& [name, variable] : Variables()) state[name] = variable;
    return state;
  }
  // Goes on from a State(). If a name, a shape or a dtype differs, it throws and changes nothing.
  void LoadState(const NamedTensors& state) {
    detail::CheckSameTypes(name_ + ": the state does not fit", state, State());
    const auto count = [&](const std::string& name) { return state.at(name).item<int64_t>(); };
    const auto check = [&](const std::string& name) {
      detail::CheckRange(name_.c_str(), name.c_str(), static_cast<double>(count(name)), 0, 1e18);
    };
    check("steps");
    for (const auto& [name, entry] : entries_) check(name + ".steps");
    steps_ = count("steps");
    for (auto& [name, entry] : entries_) entry.steps = count(name + ".steps");
    for (const auto& [name, variable] : Variables()) variable.Assign(state.at(name));
  }

 protected:
  // The scalars of one step, by their places in the rule. Two that happen to be equal stay apart,
  // since merging them would make another trace.
  using Numbers = std::map<std::tuple<int, double, TF_DataType>, Tensor>;

  // One step of one parameter, or of some of its rows. The tensors are all f32 or all f64.
  struct Update {
    // A scalar of that dtype. The parameters share it, which makes it cheaper than a plain number.
    Tensor Number(double value) {
      Tensor& scalar = numbers[{place++, value, weight.dtype()}];
      if (scalar.is_null()) scalar = Scalar(value, weight.dtype());
      return scalar;
    }

    Tensor weight;    // the rule replaces it
    Tensors slots;    // and these
    Tensor gradient;  // may be a scalar 0
    double learning_rate;
    double weight_decay;
    int64_t step;  // of this parameter, from 1
    bool is_sparse;
    Numbers& numbers;
    int place = 0;
  };

  // Each parameter gets a slot of each name, which starts with zeros and is sharded like it.
  Optimizer(std::string name, const NamedVariables& parameters, std::vector<std::string> slot_names,
            Schedule learning_rate, double weight_decay, const ParameterFilter& decays)
      : name_(std::move(name)),
        slot_names_(std::move(slot_names)),
        schedule_(std::move(learning_rate)) {
    detail::CheckRange(name_.c_str(), "the learning rate", schedule_(0), 0);
    detail::CheckRange(name_.c_str(), "weight_decay", weight_decay, 0);
    if (parameters.empty()) Fail("there are no parameters to train");
    for (const auto& [key, parameter] : parameters) {
      const TF_DataType dtype = parameter.dtype();
      if (!IsFloat(dtype)) Fail('"' + key + "\" is " + DTypeName(dtype) + "; expected floats");
      const double decay = !decays || decays(key, parameter) ? weight_decay : 0;
      Entry entry{parameter, dtype, parameter.shape(), decay};
      for (size_t i = 0; i < slot_names_.size(); ++i)
        entry.slots.push_back(detail::NewSlot(parameter));
      if (TF_DataTypeSize(dtype) < sizeof(float)) entry.master = detail::NewSlot(parameter);
      entries_.emplace(key, std::move(entry));
    }
  }

  // The rule, which must treat each element on its own.
  virtual void Compute(Update& update) const = 0;
  // Whether the rows that a sparse gradient leaves out stay as they are, with their state.
  virtual bool SkipsOtherRows(double weight_decay) const = 0;

  [[noreturn]] void Fail(const std::string& message) const {
    throw Error(TF_INVALID_ARGUMENT, name_ + ": " + message);
  }

 private:
  // Otherwise the first steps of a resumed run would be unfused, and differ in their last bits.
  struct Repeatable {
    Repeatable() { KEEN_BeginRepeatable(); }
    Repeatable(const Repeatable&) : Repeatable() {}
    Repeatable& operator=(const Repeatable&) = default;
    ~Repeatable() { KEEN_EndRepeatable(); }
  };

  struct Entry {
    Variable parameter;
    TF_DataType dtype;
    Shape shape;
    double weight_decay;
    std::vector<Variable> slots = {};
    std::optional<Variable> master = {};
    int64_t steps = 0;
  };

  void Check(const std::string& name, const Gradient& gradient) const {
    const auto found = entries_.find(name);
    if (found == entries_.end())
      Fail("got a gradient for \"" + name + "\", which it does not train");
    const Entry& entry = found->second;
    if (entry.parameter.dtype() != entry.dtype)
      Fail('"' + name + "\" has changed its dtype; make the optimizer after To or Quantize");
    if (gradient.values.is_null()) return;
    const TF_DataType dtype = gradient.values.dtype();
    Shape shape = gradient.values.shape();
    if (!gradient.rows.is_null()) {
      if (shape.empty() || gradient.rows.shape() != Shape{shape[0]})
        Fail("the gradient of \"" + name + "\" has " + ToString(shape) + " values for " +
             ToString(gradient.rows.shape()) + " rows; expected one slice for each row");
      shape[0] = gradient.row_count;
    }
    const bool is_widened = entry.master && dtype == TF_FLOAT;
    if (shape != entry.shape || (dtype != entry.dtype && !is_widened))
      Fail("the gradient of \"" + name + "\" is " + detail::TypeText(dtype, shape) + "; expected " +
           detail::TypeText(entry.dtype, entry.shape));
    // This only checks that the rows exist, and is never computed.
    if (!gradient.rows.is_null()) Gather(entry.parameter, gradient.rows);
  }

  // The rows of a sparse gradient are computed apart, and written over a table that took a step
  // with a gradient of 0. So no dense gradient is ever stored.
  void Apply(Entry& entry, const Gradient& gradient, double rate) {
    ++entry.steps;
    const Tensor& rows = gradient.rows;
    if (rows.is_null())
      return Write(entry, Stepped(entry, nn::detail::Widened(gradient.values), rate, {}), {});
    const Tensor sums = detail::RowSums(gradient).OfSlices();
    const Update of_rows = Stepped(entry, sums, rate, rows);
    if (!SkipsOtherRows(entry.weight_decay))
      Write(entry, Stepped(entry, Scalar(0, sums.dtype()), rate, {}), {});
    Write(entry, of_rows, rows);
  }

  // Here and in Write, null `rows` stand for all.
  Update Stepped(const Entry& entry, const Tensor& gradient, double rate, const Tensor& rows) {
    const auto read = [&](const Tensor& all) { return rows.is_null() ? all : Gather(all, rows); };
    Update update{read(entry.parameter), {},          gradient,        rate,
                  entry.weight_decay,    entry.steps, !rows.is_null(), numbers_};
    for (const Variable& slot : entry.slots) update.slots.push_back(read(slot));
    if (entry.master) {
      // The master copy holds only where nobody else has assigned to the parameter.
      const Tensor master = read(*entry.master);
      update.weight =
          Where(Cast(master, entry.dtype) == update.weight, master, Cast(update.weight, TF_FLOAT));
    }
    Compute(update);
    return update;
  }

  static void Write(const Entry& entry, const Update& update, const Tensor& rows) {
    const auto write = [&](const Variable& variable, const Tensor& value) {
      if (rows.is_null()) return variable.Assign(value);
      Op("ResourceScatterUpdate", {variable.resource(), rows, value}).Run();
    };
    write(entry.parameter, Cast(update.weight, entry.dtype));
    for (size_t i = 0; i < entry.slots.size(); ++i) write(entry.slots[i], update.slots[i]);
    if (entry.master) write(*entry.master, update.weight);
  }

  Repeatable repeatable_;
  std::string name_;
  std::vector<std::string> slot_names_;
  Schedule schedule_;
  std::map<std::string, Entry> entries_;
  int64_t steps_ = 0;
  Numbers numbers_;
};

}  // namespace optim
}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_OPTIM_OPTIMIZER_HPP_
